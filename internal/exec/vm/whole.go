package vm

import (
	"math"

	"gdsh/internal/ir/op"
)

// A whole is an operation that reads its arguments all at once.
type whole struct {
	kind    kind
	op      op.Op
	code    code
	varying bool
	dst     window
	args    []window
	wanted  []int
	places  []place
	routine routine
}

func (m *Machine) runWhole(w *whole) {
	dst := w.dst.in(m.memory)
	if w.kind == scatter {
		dst.scatter(w.args, w.places, m.memory)
		return
	}
	out, x := dst.entries(), w.args[0].in(m.memory)
	switch w.kind {
	case position:
		for i := range out {
			out[i] = float64(extremeOfRow(x, i, w.op == op.ArgMax))
		}
	case nested:
		m.runNested(w, out)
	case factors:
		m.runFactors(w)
	case factored:
		m.runFactored(w, dst)
	case decomposed:
		m.runDecomposed(w, dst)
	case columnwise:
		m.runColumnwise(w, out)
	}
}

// extremeOfRow returns the column of the first NaN in row i, or else of its first largest or smallest entry.
func extremeOfRow(x window, i int, largest bool) int {
	best, extreme := 0, x.at(i, 0)
	for j := range x.cols {
		switch entry := x.at(i, j); {
		case math.IsNaN(entry):
			return j
		case largest && entry > extreme, !largest && entry < extreme:
			best, extreme = j, entry
		}
	}
	return best
}
