package roots_test

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gdsh/autodiff"
	"gdsh/internal/base/xslices"
	"gdsh/optim"
	"gdsh/optim/global"
	"gdsh/optim/roots"
)

// parse reads formulas that are separated by " & ".
func parse(t testing.TB, sources string) (functions []*autodiff.Func) {
	for source := range strings.SplitSeq(sources, " & ") {
		if source != "" {
			f, err := autodiff.Parse(source)
			require.NoError(t, err, source)
			functions = append(functions, f)
		}
	}
	return functions
}

func solve(t testing.TB, sources string) *roots.Result {
	r, err := roots.Solve(t.Context(), parse(t, sources), roots.Options{})
	require.NoError(t, err, sources)
	return r
}

// text lists points by their exact forms, or else by six digits.
func text(points []roots.Point) string {
	return strings.Join(xslices.Map(points, func(p roots.Point) string {
		entries := xslices.Map(p.At, func(x float64) string { return fmt.Sprintf("%.6g", x) })
		for i, exact := range p.Exact {
			if exact != nil {
				entries[i] = exact.String()
			}
		}
		return strings.Join(entries, ", ")
	}), "; ")
}

func TestCompleteLists(t *testing.T) {
	for source, want := range map[string]string{
		"x^3 - 2*x":                              "-sqrt(2); 0; sqrt(2)",
		"x^5 - x - 1":                            "1.1673",
		"x^4 - 4*x^3 + 6*x^2 - 4*x + 1":          "1",
		"x^2 + 1e-30":                            "",
		"(x - 1)*(x - 1 - 1e-20)":                "1; 1.00000000000000000001",
		"(x^2 - 1)/(x - 1) == 2":                 "",
		"sin(x)/x == 1":                          "",
		"1/(exp(x) - 3*x) == 0":                  "",
		"sqrt(x + 2) == x":                       "2",
		"sqrt(x) == x":                           "0; 1",
		"log(x) + log(x - 3) == log(10)":         "5",
		"exp(x) == 1 + x":                        "0",
		"sin(x) == x":                            "0",
		"exp(2*x) - 3*exp(x) + 2":                "0; log(2)",
		"2^x == x^2":                             "-0.766665; 2; 4",
		"x^x == 2":                               "1.55961",
		"sinh(x) == 2*x":                         "-2.17732; 0; 2.17732",
		"x*log(x) == x - 1":                      "1",
		"x^2 == 1 & x != 1":                      "-1",
		"log(x + 1) + (x - 1)/(x + 1) == -1":     "0",
		"tanh(x) == 1":                           "",
		"abs(x - 1) + abs(x + 2) == 5":           "-3; 2",
		"where(x > 0, abs(log(x)), -x) == 1":     "-1; exp(-1); e",
		"x^2 == 2 & x > 0":                       "sqrt(2)",
		"x^2 + y^2":                              "0, 0",
		"x + y == 1 & x + y == 2":                "",
		"x + y == 3 & x - y == 1 & x*y == 2":     "2, 1",
		"y == x^2 & y == 2*x - 1":                "1, 1",
		"y == exp(x) & x + y == 2":               "0.442854, 1.55715",
		"x^2 + y^2 == 1 & y == sin(x)":           "-0.739085, -0.673612; 0.739085, 0.673612",
		"f(w[2]) = [[2, 0], [1, 1]]@w == [2, 3]": "1, 2",
	} {
		r := solve(t, source)
		assert.Equal(t, want, text(r.Solutions), source)
		assert.True(t, r.Complete, "%s: %s", source, r.Message)
	}
}

func TestListsThatAreNotAll(t *testing.T) {
	for source, want := range map[string]string{
		"x^2 + y^2 == 1":              "continuum, where x^2 + y^2 == 1",
		"x + y == 1 & 2*x + 2*y == 2": "continuum, where y == 1 - x",
		"abs(x) == x":                 "continuum, where x >= 0",
		"sin(x)^2 + cos(x)^2 == 1":    "x is any number",
		"floor(x) == 2":               "continuum",
		"sin(x) == 1/2":               "repeat every 2*pi in x",
		"tan(3*x) == 1":               "repeat every pi/3 in x",
		"tan(x) == x":                 "too many",
	} {
		r := solve(t, source)
		assert.False(t, r.Complete, source)
		assert.NotEmpty(t, r.Solutions, source)
		assert.Contains(t, r.Message, want, source)
	}
}

func TestIllConditionedRootsHaveAllTheirDigits(t *testing.T) {
	r := solve(t, "exp(x) == 1 + x + 1e-12")
	require.Len(t, r.Solutions, 2)
	u := math.Sqrt(2e-12)
	assert.InEpsilon(t, u-u*u/6+u*u*u/36, r.Solutions[1].At[0], 1e-14)
}

// assertPlanted checks that every listed point is a planted one and that a complete list has them all.
func assertPlanted(t *testing.T, r *roots.Result, planted [][]float64, source string) {
	for _, p := range r.Solutions {
		assert.True(t, slices.ContainsFunc(planted, func(x []float64) bool {
			return slices.EqualFunc(x, p.At, func(a, b float64) bool { return math.Abs(a-b) <= 1e-12*math.Abs(a) })
		}), "%v is no solution of %s", p.At, source)
	}
	if r.Complete {
		assert.Len(t, r.Solutions, len(planted), source)
	}
}

// Products with known roots at many scales are multiplied out, and seen through functions that rise.
func TestPlantedRoots(t *testing.T) {
	random, complete := rand.New(rand.NewPCG(1, 6)), 0
	const trials = 80
	for trial := range trials {
		rising := []string{"x", "(x + x^3)", "sinh(x)", "(x + atan(x))"}[trial%4]
		scale := random.IntN(9) - 6
		if trial%4 < 2 {
			scale = random.IntN(25) - 12
		}
		var planted [][]float64
		factors := []string{fmt.Sprintf("(x^2 + %d)", 1+random.IntN(5))}
		for _, k := range random.Perm(9)[:1+random.IntN(3)] {
			root := fmt.Sprintf("(%de%d)", k-4, min(scale, 1+19*(1-trial%4/2)))
			var x float64
			_, err := fmt.Sscanf(root, "(%g)", &x)
			require.NoError(t, err)
			planted = append(planted, []float64{x})
			factors = append(factors,
				fmt.Sprintf("(%s - %s)^%d", rising, strings.ReplaceAll(rising, "x", root), 1+random.IntN(2)))
		}
		source := "expand(" + strings.Join(factors, "*") + ")"
		r, err := roots.Solve(t.Context(), parse(t, source), roots.Options{Budget: 1e7})
		require.NoError(t, err)
		assertPlanted(t, r, planted, source)
		if r.Complete {
			complete++
		}
	}
	assert.Greater(t, complete, trials*3/4)
}

// The points of a grid, in sheared coordinates and with the equations mixed.
func TestPlantedSystems(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 6))
	for trial := range 40 {
		a, us, vs := 1+random.IntN(3), random.Perm(7)[:2], random.Perm(7)[:2]
		var planted [][]float64
		for _, u := range us {
			for _, v := range vs {
				y := float64(v-u) / float64(a+1)
				planted = append(planted, []float64{float64(u) + y, y})
			}
		}
		p := fmt.Sprintf("(x - y - %d)^%d*(x - y - %d)", us[0], 1+trial%4/2*(1-trial%2), us[1])
		q := fmt.Sprintf("(x + %d*y - %d)*(x + %[1]d*y - %[3]d)", a, vs[0], vs[1])
		source, over := fmt.Sprintf("expand(%s + %s) & expand(%[1]s - 2*%[2]s)", p, q), []optim.Range(nil)
		if trial%2 == 1 {
			source, over = fmt.Sprintf("%s + atan(%s) & atan(%[1]s) - %[2]s", p, q), []optim.Range{{Lo: -9, Hi: 13}}
		}
		r, err := roots.Solve(t.Context(), parse(t, source), roots.Options{Over: over, Unknowns: []string{"x", "y"}})
		require.NoError(t, err)
		assert.True(t, r.Complete, "%s: %s", source, r.Message)
		assertPlanted(t, r, planted, source)
	}
}

func TestKinds(t *testing.T) {
	for _, c := range [][3]string{
		{"x^3 - 3*x + y^2", "", "saddle minimum"},
		{"x^3", "", "saddle"},
		{"-x^6", "", "maximum"},
		{"x^4 + y^4", "", "minimum"},
		{"x^3 - 3*x*y^2", "", "saddle"},
		{"(y - x^2)*(y - 2*x^2)", "", "saddle"},
		{"(y - x^2)^2 - x^6", "", "saddle"},
		{"x^2 + y^4 + x*y^3", "", "saddle minimum saddle"},
		{"1e-20*x^2 + 1e20*y^2", "", "minimum"},
		{"cosh(x) + cos(x)", "", "minimum"},
		{"cosh(x) + cos(x) + y*sinh(y)", "", "minimum"},
		{"x*abs(x) + x + y^2", "", ""},
		{"x*exp(y)", "x^2 + y^2 == 2", "minimum maximum"},
		{"cbrt(x)^2*(x - 5)", "", "maximum minimum"},
		{"abs(x^2 - 4)", "", "minimum maximum minimum"},
		{"x*abs(x) + x", "", ""},
		{"x*sqrt(4 - x^2)", "", "minimum maximum"},
		{"x^2*y", "x^2 + y^2 == 3", "minimum maximum maximum minimum minimum maximum"},
		{"x^2 + 2*y^2", "x^2 + y^2 <= 1", "saddle maximum minimum maximum saddle"},
		{"x + 0*y", "y^2 == x^3", "minimum"},
		{"y + 0*x", "y == x^3", "saddle"},
		{"x + y", "x >= 0 & y >= 0 & x + 2*y <= 2", "minimum maximum"},
		{"2*pi*r^2 + 2*pi*r*h", "pi*r^2*h == 1000", "minimum"},
	} {
		r, err := roots.Critical(t.Context(), parse(t, c[0])[0], roots.Options{SubjectTo: parse(t, c[1])})
		require.NoError(t, err, c[0])
		kinds := xslices.Map(r.Points, func(p roots.CriticalPoint) string { return string(p.Kind) })
		assert.Equal(t, c[2], strings.Join(kinds, " "), c[0])
		assert.True(t, r.Complete, "%s: %s", c[0], r.Message)
	}
}

func TestClosedFormsMeetTheirEquations(t *testing.T) {
	for source, count := range map[string]int{
		"a*x^2 + b*x - c": 2, "a*exp(-b*x) - c": 1, "a^x - b": 1, "x^4 - a*x^2 - b": 4, "sigmoid(a*x + b) - 1/c": 1,
		"a/x + b/(x - c)": 1, "abs(x - a) - b": 2, "(x - a)^5 + b": 1, "a*x^b - c": 1,
		"sqrt(x/a) - b": 1, "sqrt(a/x) - b": 1, "1/sqrt(a*x) - b": 1, "x + sqrt(x^2 + a) - b": 1,
		"sqrt(x) + sqrt(x + a) - b": 1, "sqrt(x + a) + sqrt(x + b) - c": 1,
	} {
		forms, err := roots.ClosedForms(t.Context(), parse(t, source), roots.Options{Unknowns: []string{"x"}})
		require.NoError(t, err, source)
		assert.True(t, forms.Complete, source)
		require.Len(t, forms.Solutions, count, source)
		const values = "a = 2; b = 3; c = 5; "
		var want []float64
		for _, form := range forms.Solutions {
			f, err := autodiff.Parse(values + "f(unused) = " + form.Values[0].String())
			require.NoError(t, err, source)
			compiled, err := f.Compile(t.Context())
			require.NoError(t, err)
			if x := compiled.Value([]float64{0}); !math.IsNaN(x) {
				want = append(want, x)
			}
		}
		slices.Sort(want)
		got := xslices.Map(solve(t, values+source).Solutions, func(p roots.Point) float64 { return p.At[0] })
		assert.InDeltaSlice(t, want, got, 1e-12, source)
	}
}

func TestCancellation(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := roots.Solve(ctx, parse(t, "tan(x) == x"), roots.Options{})
	assert.ErrorIs(t, err, context.Canceled)
}

func Example() {
	circle, _ := autodiff.Parse("x^2 + y^2 == 4")
	line, _ := autodiff.Parse("y == x")
	r, _ := roots.Solve(context.Background(), []*autodiff.Func{circle, line}, roots.Options{})
	for _, p := range r.Solutions {
		fmt.Printf("%.4f %v\n", p.At, p.Exact)
	}
	fmt.Println(r)
	// Output:
	// [-1.4142 -1.4142] [-sqrt(2) -sqrt(2)]
	// [1.4142 1.4142] [sqrt(2) sqrt(2)]
	// 2 solutions, and proved that there is no other
	//   x = -sqrt(2) ≈ -1.41421, y = -sqrt(2) ≈ -1.41421
	//   x = sqrt(2) ≈ 1.41421, y = sqrt(2) ≈ 1.41421
}

// The two searches share no method for polynomials. Even functions reach their least value in pairs of places.
func TestLowestCriticalPointsAreTheGlobalMinimizers(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 6))
	monomials := []string{"x^2", "x*y", "y^2", "x^4", "x^3*y", "x^2*y^2", "y^4", "x", "y^3"}
	for trial := range 30 {
		source := "f(x, y) = 0"
		for _, i := range random.Perm(len(monomials) - trial%2*2)[:4] {
			source += fmt.Sprintf(" + %d*%s", (1+random.IntN(5))*(1-2*random.IntN(2)), monomials[i])
		}
		f, subjectTo := parse(t, source)[0], parse(t, []string{"x^2 + 2*y^2 <= 3", "x^2 + x*y + y^2 == 2"}[trial/2%2])
		points, err := roots.Critical(t.Context(), f, roots.Options{SubjectTo: subjectTo})
		require.NoError(t, err)
		options := global.Options{SubjectTo: subjectTo, Over: []optim.Range{{Lo: -3, Hi: 3}}}
		r, err := global.Minimize(t.Context(), f, options)
		require.NoError(t, err)
		require.True(t, r.Proved() && points.Complete, source)
		lowest := slices.DeleteFunc(points.Points, func(p roots.CriticalPoint) bool { return p.Value > r.Value+1e-8 })
		require.NotEmpty(t, lowest, source)
		for _, p := range lowest {
			assert.GreaterOrEqual(t, p.Value+1e-14, r.Lower, source)
			assert.Equal(t, roots.Minimum, p.Kind, source)
		}
		if r.Complete {
			assert.Len(t, r.Minimizers, len(lowest), source)
		}
	}
}
