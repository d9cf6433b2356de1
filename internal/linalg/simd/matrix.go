package simd

// Matrix is a view of Data in which entry (i, j) is Data[i*RowStride+j*ColStride]. Strides are not negative.
type Matrix struct {
	Data                 []float64
	Rows, Cols           int
	RowStride, ColStride int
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

func (m Matrix) column(j int) Matrix {
	m.Data, m.Cols = m.Data[m.offset(0, j):], 1
	return m
}
