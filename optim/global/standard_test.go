package global_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gdsh/autodiff"
	"gdsh/optim"
	"gdsh/optim/global"
)

// benchmark is a function with its published minimum, to the digits given, and the number of places that reach it.
type benchmark struct {
	name, source string
	over         []optim.Range
	value        float64
	places       int
}

// over returns the ranges with the given ends.
func over(ends ...float64) []optim.Range {
	var ranges []optim.Range
	for i := 0; i < len(ends); i += 2 {
		ranges = append(ranges, optim.Range{Lo: ends[i], Hi: ends[i+1]})
	}
	return ranges
}

func ofVector(n int, lines ...string) string {
	return fmt.Sprintf("n = %d\nf(x[n]) = %s", n, strings.Join(lines, " "))
}

const pi = math.Pi

// These are from Hansen, Jaumard and Lu (1992).
var univariate = []benchmark{
	{"Hansen 1", "x^6/6 - 52/25*x^5 + 39/80*x^4 + 71/10*x^3 - 79/20*x^2 - x + 1/10", over(-1.5, 11), -29763.2333, 1},
	{"Hansen 2", "sin(x) + sin(10*x/3)", over(2.7, 7.5), -1.899599, 1},
	{"Hansen 3", "f(x) = -sum(k*sin((k + 1)*x + k) for k in range(1, 6))", over(-10, 10), -12.03125, 3},
	{"Hansen 4", "-(16*x^2 - 24*x + 5)*exp(-x)", over(1.9, 3.9), -3.85045, 1},
	{"Hansen 5", "(3*x - 1.4)*sin(18*x)", over(0, 1.2), -1.48907, 1},
	{"Hansen 6", "-(x + sin(x))*exp(-x^2)", over(-10, 10), -0.824239, 1},
	{"Hansen 7", "sin(x) + sin(10*x/3) + log(x) - 0.84*x + 3", over(2.7, 7.5), -1.6013, 1},
	{"Hansen 8", "f(x) = -sum(k*cos((k + 1)*x + k) for k in range(1, 6))", over(-10, 10), -14.508, 3},
	{"Hansen 9", "sin(x) + sin(2*x/3)", over(3.1, 20.4), -1.90596, 1},
	{"Hansen 10", "-x*sin(x)", over(0, 10), -7.916727, 1},
	{"Hansen 11", "2*cos(x) + cos(2*x)", over(-pi/2, 2*pi), -1.5, 2},
	{"Hansen 12", "sin(x)^3 + cos(x)^3", over(0, 2*pi), -1, 2},
	{"Hansen 13", "-x^(2/3) - (1 - x^2)^(1/3)", over(0.001, 0.99), -1.5874, 1},
	{"Hansen 14", "-exp(-x)*sin(2*pi*x)", over(0, 4), -0.788685, 1},
	{"Hansen 15", "(x^2 - 5*x + 6)/(x^2 + 1)", over(-5, 5), -0.035534, 1},
	{"Hansen 16", "2*(x - 3)^2 + exp(x^2/2)", over(-3, 3), 7.515924, 1},
	{"Hansen 17", "x^6 - 15*x^4 + 27*x^2 + 250", over(-4, 4), 7, 2},
	{"Hansen 18", "where(x <= 3, (x - 2)^2, 2*log(x - 2) + 1)", over(0, 6), 0, 1},
	{"Hansen 19", "-x + sin(3*x) - 1", over(0, 6.5), -7.81567, 1},
	{"Hansen 20", "-(x - sin(x))*exp(-x^2)", over(-10, 10), -0.0634905, 1},
}

const (
	camel6   = "(4 - 2.1*x^2 + x^4/3)*x^2 + x*y + (4*y^2 - 4)*y^2"
	camel3   = "2*x^2 - 1.05*x^4 + x^6/6 + x*y + y^2"
	hartmann = `A = [[3, 10, 30], [0.1, 10, 35], [3, 10, 30], [0.1, 10, 35]]
P = [[3689, 1170, 2673], [4699, 4387, 7470], [1091, 8732, 5547], [381, 5743, 8828]]/10000
f(x[3]) = -dot([1, 1.2, 3, 3.2], exp(-sum(A*(P - x)^2, axis=1)))`
	shekel = `A = [[4, 4, 4, 4], [1, 1, 1, 1], [8, 8, 8, 8], [6, 6, 6, 6], [3, 7, 3, 7], [2, 9, 2, 9], [5, 5, 3, 3]]
f(x[4]) = -sum(1/(sum((A - x)^2, axis=1) + [0.1, 0.2, 0.2, 0.4, 0.4, 0.6, 0.3]))`
)

var multivariate = []benchmark{
	{"six-hump camel", camel6, over(-3, 3, -2, 2), -1.031628, 2},
	{"three-hump camel", camel3, over(-5, 5), 0, 1},
	{"Shubert", "g(t) = sum(k*cos((k + 1)*t + k) for k in range(1, 6))\ng(x)*g(y)", over(-10, 10), -186.7309, 18},
	{"Hartmann 3", hartmann, over(0, 1), -3.86278, 1},
	{"Shekel 7", shekel, over(0, 10), -10.40294, 1},
	{"Beale", "(1.5 - x + x*y)^2 + (2.25 - x + x*y^2)^2 + (2.625 - x + x*y^3)^2", over(-4.5, 4.5), 0, 1},
	{"Himmelblau", "(x^2 + y - 11)^2 + (x + y^2 - 7)^2", over(-5, 5), 0, 4},
	{"drop-wave", "-(1 + cos(12*sqrt(x^2 + y^2)))/(0.5*(x^2 + y^2) + 2)", over(-5.12, 5.12), -1, 1},
	{"Holder table", "-abs(sin(x)*cos(y)*exp(abs(1 - sqrt(x^2 + y^2)/pi)))", over(-10, 10), -19.2085, 4},
	{"cross-in-tray", "-0.0001*(abs(sin(x)*sin(y)*exp(abs(100 - sqrt(x^2 + y^2)/pi))) + 1)^0.1",
		over(-10, 10), -2.06261, 4},
	{"McCormick", "sin(x + y) + (x - y)^2 - 1.5*x + 2.5*y + 1", over(-1.5, 4, -3, 4), -1.913223, 1},
	{"Bukin 6", "100*sqrt(abs(y - 0.01*x^2)) + 0.01*abs(x + 10)", over(-15, -5, -3, 3), 0, 1},
	{"Schaffer 2", "0.5 + (sin(x^2 - y^2)^2 - 0.5)/(1 + 0.001*(x^2 + y^2))^2", over(-100, 100), 0, 1},
	{"Schaffer 4", "0.5 + (cos(sin(abs(x^2 - y^2)))^2 - 0.5)/(1 + 0.001*(x^2 + y^2))^2", over(-100, 100), 0.292579, 4},
	{"Bohachevsky 3", "x^2 + 2*y^2 - 0.3*cos(3*pi*x + 4*pi*y) + 0.3", over(-100, 100), 0, 1},
	{"Levy 13", "sin(3*pi*x)^2 + (x - 1)^2*(1 + sin(3*pi*y)^2) + (y - 1)^2*(1 + sin(2*pi*y)^2)", over(-10, 10), 0, 1},
	{"bird", "sin(x)*exp((1 - cos(y))^2) + cos(y)*exp((1 - sin(x))^2) + (x - y)^2", over(-2*pi, 2*pi), -106.7645, 2},
	{"Powell", "(a + 10*b)^2 + 5*(c - d)^2 + (b - 2*c)^4 + 10*(a - d)^4", over(-4, 5), 0, 1},
	{"Colville", "100*(a^2 - b)^2 + (a - 1)^2 + (c - 1)^2 + 90*(c^2 - d)^2 + 10.1*((b - 1)^2 + (d - 1)^2) + " +
		"19.8*(b - 1)*(d - 1)", over(-10, 10), 0, 1},
	{"Levy 8", "w(t) = 1 + (t - 1)/4\n" + ofVector(8, "sin(pi*w(x[0]))^2 +",
		"sum((w(x[:-1]) - 1)^2*(1 + 10*sin(pi*w(x[:-1]) + 1)^2)) + (w(x[-1]) - 1)^2*(1 + sin(2*pi*w(x[-1]))^2)"),
		over(-10, 10), 0, 1},
	{"Schwefel 10", ofVector(10, "418.9829*n - sum(x*sin(sqrt(abs(x))))"), over(-500, 500), 0.000127, 1},
	{"Michalewicz 10", ofVector(10, "-sum(sin(x)*sin(range(1, n + 1)*x^2/pi)^20)"), over(0, pi), -9.66015, 1},
	{"Rosenbrock 10", ofVector(10, "sum(100*(x[1:] - x[:-1]^2)^2 + (1 - x[:-1])^2)"), over(-5, 10), 0, 1},
	{"Zakharov 10", ofVector(10, "sum(x^2) + (range(1, n + 1)@x/2)^2 + (range(1, n + 1)@x/2)^4"), over(-5, 10), 0, 1},
	{"Dixon-Price 6", ofVector(6, "(x[0] - 1)^2 + sum(range(2, n + 1)*(2*x[1:]^2 - x[:-1])^2)"), over(-10, 10), 0, 2},
	{"Trid 10", ofVector(10, "sum((x - 1)^2) - sum(x[1:]*x[:-1])"), over(-100, 100), -210, 1},
	{"Griewank 10", ofVector(10, "1 + sum(x^2)/4000 - prod(cos(x/sqrt(range(1, n + 1))))"), over(-500, 700), 0, 1},
	{"Ackley 10", ofVector(10, "20 + e - 20*exp(-0.2*sqrt(mean(x^2))) - exp(mean(cos(2*pi*x)))"), over(-15, 30), 0, 1},
	{"Rastrigin 50", ofVector(50, "10*n + sum(x^2 - 10*cos(2*pi*x))"), over(-5.12, 5.12), 0, 1},
	{"Alpine 2", ofVector(4, "-prod(sqrt(x)*sin(x))"), over(0, 10), -62.18270, 1},
}

var unbounded = []benchmark{
	{"wiggle", "(w - 0.5)^2 + 2 + sin(4*w)", nil, 1.408373, 1},
	{"quartic", "x^4 - 3*x^2 + x", nil, -3.513905, 1},
	{"far valley", "x^4 - 1e6*x^3", nil, -1.0546875e23, 1},
	{"rational", "x/(1 + x^2)", nil, -0.5, 1},
	{"damped", "-(x + sin(x))*exp(-x^2)", nil, -0.824239, 1},
	{"exponential", "exp(x) - x^3", over(0, math.Inf(1)), -10.21610, 1},
	{"barrier", "x - log(x)", nil, 1, 1},
	{"entropy", "x*log(x) + (1 - x)*log(1 - x)", nil, -0.693147, 1},
	{"self power", "x^x", over(0, math.Inf(1)), 0.692201, 1},
	{"poles", "x^2 + 1/x^2", nil, 2, 2},
	{"kinks", "abs(x^2 - 2) + abs(y - x)", nil, 0, 2},
	{"six-hump camel", camel6, nil, -1.031628, 2},
	{"three-hump camel", camel3, nil, 0, 1},
	{"coupled quartic", "x^4 + y^2 - 3*x*y", nil, -1.265625, 2},
	{"quadratic", "x^2 + 4*y^2 - 3.9*x*y + x", nil, -5.063291, 1},
	{"Rosenbrock", "100*(y - x^2)^2 + (1 - x)^2", nil, 0, 1},
	{"Himmelblau", "(x^2 + y - 11)^2 + (x + y^2 - 7)^2", nil, 0, 4},
	{"line", "t = [1, 2, 3, 4]\nf(a, b) = sum((a + b*t - [1.1, 1.9, 3.2, 3.9])^2)", nil, 0.063, 1},
}

func parse(t testing.TB, source string) *autodiff.Func {
	t.Helper()
	f, err := autodiff.Parse(source)
	require.NoError(t, err)
	return f
}

func minimize(t testing.TB, source string, ranges []optim.Range) *global.Result {
	t.Helper()
	r, err := global.Minimize(t.Context(), parse(t, source), global.Options{Over: ranges})
	require.NoError(t, err)
	return r
}

func TestStandardProblems(t *testing.T) {
	for _, set := range [][]benchmark{univariate, multivariate, unbounded} {
		for _, p := range set {
			t.Run(p.name, func(t *testing.T) {
				r := minimize(t, p.source, p.over)
				assert.True(t, r.Proved() && r.Complete, r.Message)
				assert.InDelta(t, p.value, r.Value, 1e-5*max(1, math.Abs(p.value)))
				assert.LessOrEqual(t, r.Lower, r.Value)
				assert.Len(t, r.Minimizers, p.places)
			})
		}
	}
}

func BenchmarkStandardProblems(b *testing.B) {
	for _, p := range multivariate {
		b.Run(p.name, func(b *testing.B) {
			for b.Loop() {
				b.ReportMetric(float64(minimize(b, p.source, p.over).Boxes), "boxes")
			}
		})
	}
}
