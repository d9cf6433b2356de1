package table

import (
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gdsh/internal/ir/array"
)

func TestNewChecksItsColumns(t *testing.T) {
	_, err := New()
	require.ErrorContains(t, err, "at least one column")
	_, err = New(Numbers("a", []float64{1}), Texts("b", nil))
	require.EqualError(t, err, `column "b" has 0 rows, but column "a" has 1`)
}

func TestRenderAlignsAndEscapes(t *testing.T) {
	table := mustNew(t,
		Texts("名前", []string{"\x1b[1m", "学习率"}),
		Numbers("x", []float64{1.0 / 3, array.Missing()}))
	assert.Equal(t, `名前                x
\x1b[1m  0.3333333333
学习率             NA
2 rows, 2 columns`, table.Render(80))
}

func TestRenderCutsTheMiddle(t *testing.T) {
	values := make([]float64, 1000)
	for i := range values {
		values[i] = float64(i)
	}
	var columns []*Column
	for j := range 9 {
		columns = append(columns, Numbers("x"+strconv.Itoa(j), values))
	}
	assert.Equal(t, ` x0   x1  …   x8
  0    0  …    0
  1    1  …    1
  2    2  …    2
  3    3  …    3
  4    4  …    4
  …    …  …    …
995  995  …  995
996  996  …  996
997  997  …  997
998  998  …  998
999  999  …  999
1,000 rows, 9 columns`, mustNew(t, columns...).Render(20))
}

func mustNew(t *testing.T, columns ...*Column) *Table {
	t.Helper()
	table, err := New(columns...)
	require.NoError(t, err)
	return table
}
