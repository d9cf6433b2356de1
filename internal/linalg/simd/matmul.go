package simd

// A matrix product is cut up as in Goto and van de Geijn (2008): a block of A that stays in the second-level cache
// meets one narrow panel of B after another, each of which stays in the first. A is never copied, and a panel of B
// only when it cannot be read well where it lies.

import "sync"

const (
	blockRows    = 128
	panelEntries = 3072 // 24 KiB
	// nearStride is the longest row of B whose panels are compact enough to be read in place.
	nearStride = 32
)

// panelFunc adds A@B to C, which is rows by cols. The last four arguments are strides, and C and B have a column
// stride of 1. It may read the rows of B up to the next multiple of the number of lanes. No size may be 0.
type panelFunc func(c, a, b []float64, rows, cols, depth, cRow, aRow, aCol, bRow int)

// multiplier makes whole products out of a panelFunc that takes up to width columns.
type multiplier struct {
	panel        panelFunc
	lanes, width int
}

type packedPanel [panelEntries]float64

var packedPanels = sync.Pool{New: func() any { return new(packedPanel) }}

func (m multiplier) matMulAdd(dst, a, b Matrix) {
	switch {
	case dst.Rows == 0 || dst.Cols == 0 || a.Cols == 0:
	case dst.RowStride == 1 && dst.Rows > 1 && (dst.ColStride != 1 || dst.Cols == 1):
		m.byPanels(dst.T(), b.T(), a.T())
	case dst.ColStride == 1 || dst.Cols == 1:
		m.byPanels(dst, a, b)
	default:
		for j := range dst.Cols {
			m.byPanels(dst.column(j), a, b.column(j))
		}
	}
}

// byPanels needs the entries of each row of dst to be adjacent.
func (m multiplier) byPanels(dst, a, b Matrix) {
	packed := packedPanels.Get().(*packedPanel)
	defer packedPanels.Put(packed)
	for k, maxDepth := 0, panelEntries/m.width; k < a.Cols; k += maxDepth {
		depth := min(maxDepth, a.Cols-k)
		for i := 0; i < dst.Rows; i += blockRows {
			rows := min(blockRows, dst.Rows-i)
			block := a.span(i, k, rows, depth)
			for j := 0; j < dst.Cols; j += m.width {
				cols := min(m.width, dst.Cols-j)
				panel, stride := b.span(k, j, depth, cols), b.RowStride
				overrun := -cols & (m.lanes - 1) // what the last row is read past its end
				if b.ColStride != 1 || stride > nearStride || len(panel)+overrun > cap(panel) {
					packed.fill(panel, depth, cols, stride, b.ColStride, m.width)
					panel, stride = packed[:], m.width
				}
				m.panel(dst.span(i, j, rows, cols), block, panel,
					rows, cols, depth, dst.RowStride, a.RowStride, a.ColStride, stride)
			}
		}
	}
}

// fill copies a panel into rows of the given width. It zeroes the rest of each row, where a subnormal number left
// by an earlier product could slow this one down.
func (p *packedPanel) fill(b []float64, rows, cols, rowStride, colStride, width int) {
	if cols < width {
		clear(p[:rows*width])
	}
	for i := range rows {
		to, from := p[i*width:][:cols], b[i*rowStride:]
		if colStride == 1 {
			copy(to, from)
			continue
		}
		for j := range to {
			to[j] = from[j*colStride]
		}
	}
}
