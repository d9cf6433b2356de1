package vm

import (
	"math"

	"gdsh/internal/ir/op"
	"gdsh/internal/linalg/simd"
)

// A window is a matrix within a slice.
type window struct {
	data       []float64 // nil for a machine's memory
	rows, cols int
	layout
}

func denseWindow(entries []float64, cols int) window {
	return window{entries, len(entries) / cols, cols, layout{0, cols, 1}}
}

// in returns w as it lies in a machine with the given memory.
func (w window) in(memory []float64) window {
	if w.data == nil {
		w.data = memory
	}
	return w
}

func (w window) at(i, j int) float64 { return w.data[w.index(i, j)] }

func (w window) isDense() bool { return w.colStride == 1 && w.rowStride == w.cols }

// entries returns the entries of a dense window.
func (w window) entries() []float64 { return w.data[w.offset:][:w.rows*w.cols] }

func (w window) matrix() simd.Matrix {
	return simd.Matrix{Data: w.entries(), Rows: w.rows, Cols: w.cols, RowStride: w.rowStride, ColStride: w.colStride}
}

func (w window) transposed() window {
	return window{w.data, w.cols, w.rows, layout{w.offset, w.colStride, w.rowStride}}
}

// copyRows fills dst with the rows of w from first on.
func (w window) copyRows(dst []float64, first int) {
	at := w.index(first, 0)
	switch {
	case w.isDense():
		copy(dst, w.data[at:])
	case w.cols == 1:
		copyStrided(dst, w.data, at, w.rowStride)
	case w.rowStride == 0:
		copyStrided(dst[:w.cols], w.data, at, w.colStride)
		for done := w.cols; done < len(dst); done *= 2 {
			copy(dst[done:], dst[:done])
		}
	case w.colStride == 0 && w.cols > narrowCols:
		for ; len(dst) > 0; dst, at = dst[w.cols:], at+w.rowStride {
			simd.Fill(dst[:w.cols], w.data[at])
		}
	case w.cols > narrowCols && min(w.rowStride, w.colStride) == 1:
		rows := len(dst) / w.cols
		from := simd.Matrix{Data: w.data[at:], Rows: rows, Cols: w.cols, RowStride: w.rowStride, ColStride: w.colStride}
		simd.Copy(simd.ByRows(dst, rows, w.cols), from)
	default:
		for ; len(dst) > 0; dst, at = dst[w.cols:], at+w.rowStride {
			copyStrided(dst[:w.cols], w.data, at, w.colStride)
		}
	}
}

func copyStrided(dst, src []float64, at, stride int) {
	if stride == 1 && len(dst) > narrowCols {
		copy(dst, src[at:])
		return
	}
	for i := range dst {
		dst[i] = src[at]
		at += stride
	}
}

// gatherRows fills dst with the rows of the part p of w from first on.
func (w window) gatherRows(dst []float64, p *place, first int) {
	_, cols := p.extent()
	if cols == 1 && p.rows.List != nil { // a loop so short has many reads on their way at once
		column := w.index(0, p.cols.Position(0))
		for i, row := range p.rows.List[first:][:len(dst)] {
			dst[i] = w.data[column+row*w.rowStride]
		}
		return
	}
	for i := first; len(dst) > 0; i, dst = i+1, dst[cols:] {
		row := p.rows.Position(i)
		if p.cols.List == nil {
			copyStrided(dst[:cols], w.data, w.index(row, p.cols.Start.N), p.cols.Step*w.colStride)
			continue
		}
		for j, col := range p.cols.List {
			dst[j] = w.at(row, col)
		}
	}
}

// addPiece adds piece to the part p of w. Onto a zero it copies, which keeps the sign of zero and any NaN.
func (w window) addPiece(piece window, p *place) {
	outer, inner := p.rows, p.cols
	if piece.cols == 1 { // so that the inner loop is the long one
		w, piece, outer, inner = w.transposed(), piece.transposed(), inner, outer
	}
	list, step := inner.List, inner.Step
	for i := range piece.rows {
		line, at, next := w.data[w.index(outer.Position(i), 0):], piece.index(i, 0), inner.Start.N
		for j := range piece.cols {
			if list != nil {
				next = list[j]
			}
			to, x := &line[next*w.colStride], piece.data[at]
			if math.Float64bits(*to) != 0 {
				x += *to
			}
			*to, at, next = x, at+piece.colStride, next+step
		}
	}
}

// scatter makes the dense window w zeros, plus each piece at its place.
func (w window) scatter(pieces []window, places []place, memory []float64) {
	all := w.entries()
	clear(all)
	low, high := len(all), 0 // bounds what is written so far
	for k := range pieces {
		piece, p := pieces[k].in(memory), &places[k]
		if !p.rows.IsRun() || !p.cols.IsRun() || piece.cols != w.cols || !piece.isDense() {
			w.addPiece(piece, p)
			low, high = 0, len(all)
			continue
		}
		start := p.rows.Start.N * w.cols
		end := start + piece.rows*w.cols
		if run := all[start:end]; end <= low || start >= high {
			copy(run, piece.entries())
		} else {
			simd.Binary(op.Add)(run, run, piece.entries())
		}
		low, high = min(low, start), max(high, end)
	}
}
