package autodiff_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gdsh/autodiff"
)

func TestALongTypedSumMeansWhatItsTermsDo(t *testing.T) {
	const n = 400
	var source strings.Builder
	fmt.Fprintf(&source, "f(x[%d]) = x[0]^3", n+1)
	x, want := make([]float64, n+1), make([]float64, n+1)
	for i := range x {
		x[i] = 1 + float64(i%7)/4
	}
	value := 1.0
	want[0] = 3
	for i := range n {
		weight := float64(i) / 8
		fmt.Fprintf(&source, " + %v*x[%d]*x[%d] - log(x[%d]) + log(x[%d] + 1) - %d/3", weight, i, i+1, n-i, i, i)
		value += weight*x[i]*x[i+1] - math.Log(x[n-i]) + math.Log(x[i]+1) - float64(i)/3
		want[i] += weight*x[i+1] + 1/(x[i]+1)
		want[i+1] += weight * x[i]
		want[n-i] -= 1 / x[n-i]
	}
	f, err := autodiff.Parse(source.String())
	require.NoError(t, err)
	assert.Less(t, len(f.String()), source.Len()/4, "the terms have become arrays")
	compiled, err := f.Compile(t.Context())
	require.NoError(t, err)
	got := make([]float64, n+1)
	compiled.Gradient(got, x)
	assert.InEpsilon(t, value, compiled.Value(x), 1e-13)
	assert.InDeltaSlice(t, want, got, 1e-12)

	_, err = autodiff.Parse(source.String() + " - log(x[999])")
	assert.ErrorContains(t, err, "index 999 is out of range")
}
