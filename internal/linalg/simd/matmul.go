package simd

// A matrix product is cut up as in Goto and van de Geijn (2008), with rows for their columns: a block of B is copied
// into narrow panels that stay in the second-level cache, and a few rows of A at a time, which stay in the first,
// meet each panel in turn. So C is passed over along its rows. Neither is copied unless that pays.

import "sync"

const (
	blockDepth = 256
	blockCols  = 192 // a multiple of every width; with blockDepth it makes 384 KiB
	// stripEntries bounds the rows of A that meet the panels together: 16 KiB.
	stripEntries = 2048
	// nearEntries bounds a block of B that is read as fast where it lies: 128 KiB.
	nearEntries = 16384
	// Entries that lie a multiple of clashingStride apart, 1 KiB, all fall in four sets of the first-level cache.
	clashingStride = 128
)

// panelFunc adds scale*A@B to C, which is rows by cols, or overwrites C. After depth come four strides; C and B have a
// column stride of 1. It may read the rows of B up to the next multiple of the number of lanes. No size may be 0.
type panelFunc func(c, a, b []float64, rows, cols, depth, cRow, aRow, aCol, bRow int, scale float64, overwrite bool)

// An Effect is what a product does to its destination.
type Effect struct {
	Scale     float64
	Overwrite bool // rather than add; the product must then have at least one term
	Upper     bool // it may leave any value below the diagonal, which for a symmetric product spares half the work
}

// A tile is the rows, and the most columns, that a panelFunc keeps in registers.
type tile struct{ height, width int }

// multiplier makes whole products out of a panelFunc.
type multiplier struct {
	*kernels
	panel panelFunc
	lanes int
	tile
	wide tile // for a few columns, of which the usual tiles would leave one vector: too little to keep a core busy
}

type packedBlock [blockDepth * blockCols]float64

var packedBlocks = sync.Pool{New: func() any { return new(packedBlock) }}

func (m multiplier) matMul(dst Matrix, e Effect, a, b Matrix) {
	switch {
	case dst.Rows == 0 || dst.Cols == 0 || a.Cols == 0:
	case dst.RowStride == 1 && dst.Rows > 1 && (dst.ColStride != 1 || dst.Cols == 1):
		e.Upper = false
		m.byBlocks(dst.T(), e, b.T(), a.T())
	case dst.ColStride == 1 || dst.Cols == 1:
		m.byBlocks(dst, e, a, b)
	default:
		e.Upper = false
		for j := range dst.Cols {
			m.byBlocks(dst.Block(0, j, dst.Rows, 1), e, a, b.Block(0, j, b.Rows, 1))
		}
	}
}

// byBlocks needs the entries of each row of dst to be adjacent.
func (m *multiplier) byBlocks(dst Matrix, e Effect, a, b Matrix) {
	if dst.Cols <= 2*m.wide.width && (dst.Cols-1)%m.width < m.lanes {
		m.tile = m.wide
	}
	for k := 0; k < a.Cols; k += blockDepth {
		depth := min(blockDepth, a.Cols-k)
		for j := 0; j < dst.Cols; j += blockCols {
			cols := min(blockCols, dst.Cols-j)
			to, left, right := dst.Block(0, j, dst.Rows, cols), a.Block(0, k, a.Rows, depth), b.Block(k, j, depth, cols)
			top := dst.Rows
			if e.Upper {
				top = j
			}
			if m.readsInPlace(&right, dst.Rows) {
				m.byStrips(&to, e, &left, panels{right.Data, right.RowStride, m.width}, top)
				continue
			}
			packed := packedBlocks.Get().(*packedBlock)
			m.pack(packed[:], right)
			m.byStrips(&to, e, &left, panels{packed[:], m.width, depth * m.width}, top)
			packedBlocks.Put(packed)
		}
		e.Overwrite = false
	}
}

// readsInPlace reports whether b is as good as packed for a product with so many rows.
func (m *multiplier) readsInPlace(b *Matrix, rows int) bool {
	overrun := -b.Cols & (m.lanes - 1) // what the last row is read past its end
	return b.ColStride == 1 && len(b.span(0, 0, b.Rows, b.Cols))+overrun <= cap(b.Data) &&
		(b.RowStride <= m.width || b.Rows*b.RowStride <= nearEntries || rows <= 2*m.height)
}

// panels is a block of B, with the distances between the starts of its rows and between those of its panels.
type panels struct {
	data                   []float64
	rowStride, panelStride int
}

// byStrips is byPanels, on a copy of a if its columns would drive each other out of the cache.
func (m *multiplier) byStrips(dst *Matrix, e Effect, a *Matrix, b panels, top int) {
	if a.RowStride != 1 || a.ColStride%clashingStride != 0 || dst.Cols < clashingStride/2 {
		m.byPanels(dst, e, a, b, top)
		return
	}
	const stride = blockCols - 8 // an odd number of cache lines
	packed := packedBlocks.Get().(*packedBlock)
	for i, most := 0, stride/m.height*m.height; i < min(dst.Rows, top+dst.Cols); i += most {
		rows := min(most, dst.Rows-i)
		to, left := dst.Block(i, 0, rows, dst.Cols), Matrix{packed[:], rows, a.Cols, 1, stride}
		m.copyMatrix(left.T(), a.Block(i, 0, rows, a.Cols).T())
		m.byPanels(&to, e, &left, b, top-i)
	}
	packedBlocks.Put(packed)
}

// byPanels leaves out tiles below the diagonal that starts in the row top.
func (m *multiplier) byPanels(dst *Matrix, e Effect, a *Matrix, b panels, top int) {
	strip := max(1, stripEntries/(a.Cols*m.height)) * m.height
	for i := 0; i < min(dst.Rows, top+dst.Cols); i += strip {
		rows := min(strip, dst.Rows-i)
		left := a.span(i, 0, rows, a.Cols)
		for j, at := 0, 0; j < dst.Cols; j, at = j+m.width, at+b.panelStride {
			cols := min(m.width, dst.Cols-j)
			if rows := min(rows, top+j+cols-i); rows > 0 {
				m.panel(dst.span(i, j, rows, cols), left, b.data[at:],
					rows, cols, a.Cols, dst.RowStride, a.RowStride, a.ColStride, b.rowStride, e.Scale, e.Overwrite)
			}
		}
	}
}

// pack copies b into panels. It zeroes the rest of the last one, where a subnormal number left by an earlier product
// could slow this one down.
func (m *multiplier) pack(dst []float64, b Matrix) {
	for j := 0; j < b.Cols; j += m.width {
		cols, panel := min(m.width, b.Cols-j), ByRows(dst[j*b.Rows:], b.Rows, m.width)
		if cols < m.width {
			clear(panel.Data)
		}
		m.copyMatrix(panel.Block(0, 0, b.Rows, cols), b.Block(0, j, b.Rows, cols))
	}
}
