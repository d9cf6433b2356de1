package autodiff

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gdsh/internal/exec/vm"
	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/number"
	"gdsh/internal/ir/op"
	"gdsh/internal/sym/derive"
	"gdsh/internal/testkit/formulatest"
)

// upToOrder returns the value at x of the number that source gives, then its gradient, and its Hessian for order 2.
func upToOrder(t *testing.T, order int, source string, x []float64, data ...Data) []float64 {
	t.Helper()
	f, err := Parse(source, data...)
	require.NoError(t, err, source)
	body, params := f.inner().Body(), f.inner().Params()
	outputs, err := derive.Gradient(t.Context(), body, params)
	require.NoError(t, err, source)
	outputs = slices.Insert(outputs, 0, graph.Enforce(body, f.inner().Guards()))
	if order == 2 {
		hessian, err := derive.Hessian(t.Context(), body, params)
		require.NoError(t, err, source)
		outputs = append(outputs, hessian)
	}
	program, err := vm.Compile(t.Context(), params, outputs)
	require.NoError(t, err, source)
	out := make([]float64, graph.TotalLen(outputs))
	program.NewMachine().Run(x, out)
	return out
}

// requireAlike holds the derivatives of source to those of another way to write it, and reports whether it could.
func requireAlike(t *testing.T, order int, want, source string, x []float64, tolerance float64) bool {
	t.Helper()
	expected := upToOrder(t, order, want, x)
	if slices.ContainsFunc(expected, number.NotFinite) {
		return false
	}
	size := max(slices.Max(expected), -slices.Min(expected))
	require.InDeltaSlice(t, expected, upToOrder(t, order, source, x), tolerance*size, "%s\nat %v", source, x)
	return true
}

func TestLoopsHaveTheDerivativesOfTheSameLoopsUnrolled(t *testing.T) {
	gen, compared := formulatest.New(7, 5, append(formulatest.Common(), op.Abs, op.Max, op.Where)...), 0
	for trial := range 150 {
		// Few parameters are differentiated forwards, and a sequence of them backwards.
		params, sequence, count := "p, q", "[0.3, -1.2, 0.8, 2]", 2
		if trial%2 == 1 {
			params, sequence, count = "p, q, u[4]", "u", 6
		}
		steps := 1 + trial/2%4
		head := fmt.Sprintf(`sym p, q, u[4]
			F(x0, x1, x2, x3, x4) = sin(%s) + x1/2
			G(x0, x1, x2, x3, x4) = atan(%s);`, gen.Formula(3), gen.Formula(2))
		unrolled := head + fmt.Sprintf(`a = p; b = 0.7; total = a^2
			for k in range(%d) {
				y = %s[k]; c = F(a, b, p, q, y); b = G(a, b, k + 0.5, p*q, y); a = c; total = total + a^2
			}
			f(%s) = total*b`, steps, sequence, params)
		loop := head + fmt.Sprintf(`r = iterate({a: F(a, b, p, q, %[2]s[step]),
			b: G(a, b, step + 0.5, p*q, %[2]s[step])}, from={a: p, b: 0.7}, steps=%[1]d)
			total = sum(r.a^2)*r.last.b
			f(%[3]s) = total`, steps, sequence, params)
		if requireAlike(t, 2, unrolled, loop, slices.Concat(gen.Point(), gen.Point())[:count], 1e-9) {
			compared++
		}
	}
	assert.Greater(t, compared, 60)
}

func TestLoopsOfArraysHaveTheDerivativesOfTheSameLoopsUnrolled(t *testing.T) {
	for _, n := range []int{1, 3, 20} {
		head := fmt.Sprintf("sym r, v[%d]; X = normal([5, %[1]d], seed=1); A = normal([%[1]d, %[1]d], seed=2)\n", n)
		for _, params := range []string{"r", "r, v"} {
			if params == "r" {
				head += "v = X[4]\n"
			} else {
				head += fmt.Sprintf("sym v[%d]\n", n)
			}
			unrolled := head + `h = v; W = A; total = h[0]
				for k in range(4) { g = tanh(W@h + X[3 - k]); W = W - r*outer(h, X[k]); h = g; total = total + h[0] }
				total = total*sum(W^2); f(` + params + `) = total`
			loop := head + `p = iterate({h: tanh(W@h + X[3 - step]), W: W - r*outer(h, X[step, :])},
					from={h: v, W: A}, steps=4)
				total = sum(p.h[:, 0])*sum(p.last.W^2); f(` + params + `) = total`
			assert.True(t, requireAlike(t, 2, unrolled, loop, slices.Repeat([]float64{0.1}, n+1), 1e-10))
		}
	}
}

func TestALongLoopGivesTheBitsOfTheSameLoopInGo(t *testing.T) {
	const steps = 300_001
	y := make([]float64, steps)
	level, trend, total := 1.0, 0.0, 1.0
	for i := range y {
		y[i] = math.Sin(float64(i))
		level, trend = float64(0.5*level)+trend, y[i]-float64(0.25*trend)
		total = max(total, level)
	}
	for _, source := range []string{
		"p = iterate({a: h*a + b, b: y[step] - b/4}, from={a: 1, b: 0}, steps=len(y)); max(p.a) + p.last.b",
		"p = iterate({s: [h*s[0] + s[1], y[step] - s[1]/4]}, from={s: [1, 0]}, steps=len(y));" +
			"max(p.s[:, 0]) + p.last.s[1]",
	} {
		got := upToOrder(t, 1, source, []float64{0.5}, Vector("y", y))
		assert.Equal(t, math.Float64bits(total+trend), math.Float64bits(got[0]), source)
	}
}

func TestSolvedValuesHaveTheDerivativesOfTheirClosedForms(t *testing.T) {
	gen := formulatest.New(3, 4)
	for _, c := range []struct {
		order        int
		want, source string
		tolerance    float64
	}{
		{2, "b*exp(-a*(d + 2 - c))", "ode({y: -a*y}, from={y: b}, at=d + 2, start=c).y", 1e-7},
		{2, "sum(b*cos(a*[c, -d, 3]))", "sum(ode({x: v, v: -a^2*x}, from={x: b, v: 0}, at=[c, -d, 3]).x)", 1e-7},
		{2, "sum([c, d]*exp(-[a, b]*2))", "sum(ode({y: -[a, b]*y}, from={y: [c, d]}, at=[1, 2]).y[1])", 1e-7},
		{2, "b*exp(-a) + d", "ode({x: -a*x, y: 1e9*c*(x + d - y) - a*x}, from={x: b, y: 0}, at=1).y", 1e-6},
		{2, "d*(1 - exp(-c*b))/c*exp(-c*(5 - a - b))",
			"ode({y: where(a <= t < a + b, d, 0) - c*y}, from={y: 0}, at=5).y", 1e-7},
		{2, "b/(1 + a*b*c) - d/(1 + a*d*c)", "sum(ode({v: -a*abs(v)*v}, from={v: [b, -d]}, at=c).v)", 1e-7},
		{2, "1 - a*(9 - log(1 + b)/a)", "ode({y: -a*max(y, 1)}, from={y: 1 + b}, at=9).y", 1e-6},
		{1, "-c*(9 - b/a)", "ode({y: where(y > 0, -a, -c)}, from={y: b}, at=9).y", 1e-6},
		{1, "b*sqrt(a)", "ode({y: where(t^2 < a, b, 0)}, from={y: 0}, at=9).y", 1e-7},
		{1, "(a*c)^2", "ode({y: 2*a*sqrt(y + 1e-300)}, from={y: 1e-30}, at=c).y", 1e-6},
		{2, "sum(log([b, c, d])/a)", "sum(root(exp(a*x) == [b, c, d], x))", 1e-12},
		{2, "sum(sqrt([c, d]/(a + b)))", "sum(root(sum([a, b]*x^2) == [c, d], x, over=0..9))", 1e-12},
		{2, "sum((exp(a*[c, d]) - exp(a*b))/a)", "sum(integrate(exp(a*x), x, b, [c, d]))", 1e-10},
		{2, "gamma(a + 1)/b^(a + 1)", "integrate(x^a*exp(-b*x), x, 0, inf)", 1e-10},
		{2, "log(1 + a) + b/2", "integrate(sum([a/(1 + a*x), b*x]), x, 0, 1)", 1e-10},
		{2, "b*(a^2 + (5 - a)^2)/2 + d*exp(-c)",
			"integrate(b*abs(x - a), x, 0, 5) + integrate(where(x > c, d*exp(-x), 0), x, 0, inf)", 1e-10},
		{2, "log(1 + a*b)/a", "root(integrate(exp(a*u), u, 0, x) == b, x)", 1e-10},
		{2, "sqrt(sqrt(a))*b", "iterate({s: root(x^2 == s, x, from=1)}, from={s: a}, steps=2).last.s*b", 1e-12},
	} {
		for range 5 {
			x := make([]float64, 4)
			for i := range x {
				x[i] = 0.4 + gen.Float64()
			}
			const head = "f(a, b, c, d) = "
			assert.True(t, requireAlike(t, c.order, head+c.want, head+c.source, x, c.tolerance), c.want)
		}
	}
}

func TestABranchThatIsNeverTakenAddsNothingToTheDerivativesOfABody(t *testing.T) {
	const head = "f(a, b) = "
	for _, undefined := range []string{"sqrt(a - 5)", "b/(a - 1)", "sum(sqrt([a, b] - 5))", "log(a - 1)^2"} {
		for want, source := range map[string]string{
			"a^3*b":     "iterate({x: where(x > 0, a*x, %s)}, from={x: b}, steps=3).last.x",
			"a^2*b^3":   "iterate({x: where(x > 0, [a, b][floor(step/2)]*x, %s)}, from={x: b}, steps=4).last.x",
			"b*exp(a)":  "ode({y: where(t < 9, a*y, %s)}, from={y: b}, at=1).y",
			"a^2*b^2/2": "integrate(where(x < 9, a^2*x, %s), x, 0, b)",
			"3*b/a":     "sum(root(where(x < 9, a*x - [b, 2*b], %s), x))",
			"a*b/2":     "iterate({s: integrate(where(x < 9, a*s*x, %s), x, 0, 1)}, from={s: b}, steps=1).last.s",
			"b*(a + 1)": "iterate({x: where(x > 0, sqrt(a + 1)*x, %s)}, from={x: b}, steps=2).last.x",
		} {
			assert.True(t, requireAlike(t, 2, head+want, head+fmt.Sprintf(source, undefined), []float64{1, 2}, 1e-7))
		}
	}
	taken := upToOrder(t, 1, "iterate({x: where(x < 0, x, sqrt(a - 5))}, from={x: 1}, steps=1).last.x", []float64{1})
	assert.True(t, math.IsNaN(taken[1]))
}

func TestDerivativesOfBodiesParseBack(t *testing.T) {
	for _, source := range []string{
		"sum(iterate({s: sin(a*s) + [1, 2, 3][step]}, from={s: a}, steps=3).s^2)",
		"sum(iterate({s: sqrt(a + s^2)}, from={s: [a, 1]}, steps=3).s[1:]^2)",
		"iterate({a2: a2*a + da2, da2: [a, 1][step]}, from={a2: 1, da2: 0}, steps=2).last.a2",
		"sum(ode({x: v, v: -a*x + t}, from={x: 1, v: a}, at=[1, a]).x)",
		"root(x^3 + x == a, x)*integrate(exp(a*x^2), x, 0, a)",
	} {
		f, err := Parse(source)
		require.NoError(t, err)
		want := upToOrder(t, 2, source, []float64{0.7})
		for _, expected := range want {
			lines := strings.Split(f.String(), "\n")
			require.InEpsilon(t, expected, upToOrder(t, 1, strings.Join(lines, "; "), []float64{0.7})[0], 1e-7, f)
			f, err = f.Diff(t.Context())
			require.NoError(t, err)
		}
	}
}

func BenchmarkGradientThroughAMillionSteps(b *testing.B) {
	for name, source := range map[string]string{
		"forwards":  "iterate({w: w - r*w^3}, from={w: 1}, steps=1e6).last.w",
		"backwards": "sym r[8]; iterate({w: w - sum(r*w^[1, 2, 3, 4, 5, 6, 7, 8])}, from={w: 1}, steps=1e6).last.w",
	} {
		f, err := Parse(source)
		require.NoError(b, err)
		compiled, err := f.Compile(b.Context())
		require.NoError(b, err)
		x, gradient := slices.Repeat([]float64{0.01}, f.inner().Len()), make([]float64, f.inner().Len())
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				compiled.Gradient(gradient, x)
			}
		})
	}
}
