package vm

import "gdsh/internal/ir/op"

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
		findExtremes(out, x, w.op == op.ArgMax)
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
