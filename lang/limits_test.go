package lang_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gdsh/lang"
)

func TestDepthIsLimited(t *testing.T) {
	for _, around := range [][2]string{
		{"(", ")"}, {"[", "]"}, {"{a:", "}"}, {"f(", ")"}, {"v[", "]"},
		{"-", ""}, {"not ", ""}, {"x^", ""}, {"", "'"}, {"", ".T"}, {"", "(1)"},
	} {
		nest := func(depth int) string {
			return strings.Repeat(around[0], depth) + "x" + strings.Repeat(around[1], depth)
		}
		_, err := lang.Parse("", nest(lang.MaxDepth))
		require.NoError(t, err, around)
		for _, depth := range []int{lang.MaxDepth + 1, 20 * lang.MaxDepth} {
			_, err = lang.Parse("", nest(depth))
			require.ErrorContains(t, err, "nested more than 1000 deep", around)
		}
	}
}

func TestDepthOfAllKindsAddsUp(t *testing.T) {
	terms, items := strings.Repeat("y + ", 100), strings.Repeat("y, ", 100)
	for _, inner := range []string{"(-(-x))", "(" + terms + "-(-x) + y)", "[" + items + "-(-x), y]"} {
		_, err := lang.Parse("", strings.Repeat("x^", lang.MaxDepth-4)+inner)
		require.NoError(t, err)
		_, err = lang.Parse("", strings.Repeat("x^", lang.MaxDepth-3)+inner)
		require.ErrorContains(t, err, "nested more than 1000 deep")
	}
}

func TestAMillionSignsAreTooDeep(t *testing.T) {
	for _, source := range []string{strings.Repeat("-", 1_000_001) + "1", "f" + strings.Repeat("'", 1_000_001)} {
		_, err := lang.Parse("", source)
		require.ErrorContains(t, err, "nested more than 1000 deep")
	}
}

func TestSizeIsLimited(t *testing.T) {
	_, err := lang.Parse("big.gd", strings.Repeat(" ", lang.MaxSize+1))
	require.ErrorContains(t, err, "big.gd is larger than the 32 MiB")
	_, err = lang.Parse("", strings.Repeat("x+", lang.MaxTokens)+"x")
	require.ErrorContains(t, err, "a statement may have at most")
}

func longSum() string  { return strings.Repeat("2*x - ", 99_999) + "1" }
func longList() string { return "[" + strings.Repeat("1.5, -20,\n", 500_000) + "]" }

func TestLongRunsStayFlat(t *testing.T) {
	sum, err := lang.ParseExpr("", longSum())
	require.NoError(t, err)
	assert.Len(t, sum.(*lang.Chain).Operands, 100_000)

	list, err := lang.ParseExpr("", longList())
	require.NoError(t, err)
	items := list.(*lang.List).Items
	require.Len(t, items, 1_000_000)
	assert.Equal(t, "-20", items[999_999].Span().Text())
}

func BenchmarkParse(b *testing.B) {
	for _, c := range [][2]string{
		{"line", "f(w) = (w-0.5)^2 + 2 + sin(4*w)"}, {"sum", longSum()}, {"list", longList()},
	} {
		b.Run(c[0], func(b *testing.B) {
			for b.Loop() {
				_, err := lang.Parse("", c[1])
				require.NoError(b, err)
			}
		})
	}
}
