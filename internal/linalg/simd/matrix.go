package simd

// Matrix is a view of Data in which entry (i, j) is Data[i*RowStride+j*ColStride]. Strides are not negative.
type Matrix struct {
	Data                 []float64
	Rows, Cols           int
	RowStride, ColStride int
}

// ByRows returns the matrix whose entries lie one after another in data, by rows.
func ByRows(data []float64, rows, cols int) Matrix {
	return Matrix{data[:rows*cols], rows, cols, cols, 1}
}

// At returns entry (i, j).
func (m *Matrix) At(i, j int) float64 { return m.Data[m.offset(i, j)] }

// Set sets entry (i, j).
func (m *Matrix) Set(i, j int, x float64) { m.Data[m.offset(i, j)] = x }

// Row returns row i of a matrix whose column stride is 1.
func (m *Matrix) Row(i int) []float64 { return m.Data[i*m.RowStride:][:m.Cols] }

// Block returns the given number of rows and columns from entry (i, j) on, which share the data of m.
func (m Matrix) Block(i, j, rows, cols int) Matrix {
	m.Data, m.Rows, m.Cols = m.Data[min(m.offset(i, j), len(m.Data)):], rows, cols
	return m
}

// T returns the transpose of m, which shares its data.
func (m Matrix) T() Matrix {
	return Matrix{Data: m.Data, Rows: m.Cols, Cols: m.Rows, RowStride: m.ColStride, ColStride: m.RowStride}
}

func (m *Matrix) offset(i, j int) int { return i*m.RowStride + j*m.ColStride }

// span returns the data from the first to the last entry of a block that is not empty.
// Taking it checks that the block lies within the data.
func (m *Matrix) span(i, j, rows, cols int) []float64 {
	return m.Data[m.offset(i, j) : m.offset(i+rows-1, j+cols-1)+1]
}

// stripWidth is the number of columns that are transposed together.
const stripWidth = 4

func (k *kernels) copyMatrix(dst, a Matrix) {
	if dst.ColStride != 1 {
		dst, a = dst.T(), a.T()
	}
	switch {
	case dst.Rows == 0 || dst.Cols == 0:
	case dst.ColStride == 1 && a.ColStride == 1:
		for i := range dst.Rows {
			copy(dst.Row(i), a.Row(i))
		}
	case dst.ColStride == 1 && a.RowStride == 1:
		rows, cols := dst.Rows&^(stripWidth-1), dst.Cols&^(stripWidth-1)
		k.transposeSquares(dst.Block(0, 0, rows, cols), a)
		copyEntries(dst.Block(0, cols, rows, dst.Cols-cols), a.Block(0, cols, rows, dst.Cols-cols))
		copyEntries(dst.Block(rows, 0, dst.Rows-rows, dst.Cols), a.Block(rows, 0, dst.Rows-rows, dst.Cols))
	default:
		copyEntries(dst, a)
	}
}

// transposeSquares is copyMatrix from columns to rows, for sizes that are multiples of stripWidth.
func (k *kernels) transposeSquares(dst, a Matrix) {
	const reach = 128 // so many lines stay in cache until the next strip needs their other halves
	height, width := stripWidth, reach
	if dst.Cols <= 4*stripWidth { // strips along its rows would be short
		height, width = reach, stripWidth
	}
	for j := 0; j < dst.Cols; j += width {
		for i := 0; i < dst.Rows; i += height {
			rows, cols := min(height, dst.Rows-i), min(width, dst.Cols-j)
			dstStep, aStep := stripWidth, stripWidth*a.ColStride
			if rows > cols {
				dstStep, aStep = stripWidth*dst.RowStride, stripWidth
			}
			k.transposeStrip(dst.span(i, j, rows, cols), a.span(i, j, rows, cols),
				max(rows, cols)/stripWidth, dst.RowStride, a.ColStride, dstStep, aStep)
		}
	}
}

func copyEntries(dst, a Matrix) {
	for i := range dst.Rows {
		for j := range dst.Cols {
			dst.Set(i, j, a.At(i, j))
		}
	}
}

// Mirror sets the entries below the diagonal of a square matrix to those above it.
func Mirror(m Matrix) {
	const height = 4 * stripWidth
	for first := 0; first < m.Rows; first += height {
		rows := min(height, m.Rows-first)
		Copy(m.Block(first, 0, rows, first), m.Block(0, first, first, rows).T())
		for i := first; i < first+rows; i++ {
			for j := first; j < i; j++ {
				m.Set(i, j, m.At(j, i))
			}
		}
	}
}
