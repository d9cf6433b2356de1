package autodiff_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gdsh/autodiff"
)

func entries(t *testing.T, f *autodiff.Func, count int, x ...float64) []float64 {
	compiled, err := f.Compile(t.Context())
	require.NoError(t, err)
	values := make([]float64, count)
	compiled.Entries(values, x)
	return values
}

func TestBindReachesAllThatWasMadeOfTheData(t *testing.T) {
	f, err := autodiff.Parse("centred = y - mean(y); f(w) = k*mean((w - centred)^2)",
		autodiff.Vector("y", []float64{1, 3}), autodiff.Number("k", 1))
	require.NoError(t, err)
	gradient, err := f.Grad(t.Context())
	require.NoError(t, err)
	longer, err := f.Bind(t.Context(), autodiff.Vector("y", []float64{0, 0, 0, 4}))
	require.NoError(t, err)
	steeper, err := gradient.Bind(t.Context(), autodiff.Number("k", 10))
	require.NoError(t, err)
	assert.Equal(t, []float64{2}, entries(t, f, 1, 1))
	assert.Equal(t, []float64{4}, entries(t, longer, 1, 1))
	assert.Equal(t, []float64{20}, entries(t, steeper, 1, 1))
	_, err = f.Bind(t.Context(), autodiff.Number("z", 1))
	assert.ErrorContains(t, err, "neither data nor an unknown")
}

func TestBindGivesUnknownsTheirValuesAndSizes(t *testing.T) {
	f, err := autodiff.Parse("sym X[m,n]; f(w[n]) = X@w")
	require.NoError(t, err)
	assert.Equal(t, []int{-1}, f.Shape())
	bound, err := f.Bind(t.Context(), autodiff.Matrix("X", 3, 2, []float64{1, 0, 0, 1, 1, 1}))
	require.NoError(t, err)
	assert.Equal(t, [][]int{{2}}, bound.ParamShapes())
	assert.Equal(t, []float64{2, 3, 5}, entries(t, bound, bound.Shape()[0], 2, 3))
	_, err = f.Bind(t.Context(), autodiff.Vector("X", []float64{1}))
	assert.Error(t, err)
}

func TestAConstraintSharesTheDeclarationsOfItsObjective(t *testing.T) {
	f, err := autodiff.Parse("total = 2; f(w[2]) = sum(c*w^2)", autodiff.Vector("c", []float64{1, 2}))
	require.NoError(t, err)
	constraint, err := f.Parse(t.Context(), "c@w <= total + slack", autodiff.Number("slack", 1))
	require.NoError(t, err)
	assert.Equal(t, [][]int{{2}}, constraint.ParamShapes())
	assert.Equal(t, []float64{1}, entries(t, constraint, 1, 1, 1))
	tighter, err := constraint.Bind(t.Context(), autodiff.Vector("c", []float64{2, 2}))
	require.NoError(t, err)
	assert.Equal(t, []float64{0}, entries(t, tighter, 1, 1, 1))
}

func TestCompiledHessian(t *testing.T) {
	f, err := autodiff.Parse("x^3*y + log(y)")
	require.NoError(t, err)
	compiled, err := f.Compile(t.Context())
	require.NoError(t, err)
	hessian := make([]float64, 4)
	compiled.Hessian(hessian, []float64{1, 2})
	assert.Equal(t, []float64{12, 3, 3, -0.25}, hessian)
}
