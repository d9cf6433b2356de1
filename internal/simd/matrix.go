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
