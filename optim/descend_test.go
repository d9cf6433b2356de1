package optim

import (
	"context"
	"fmt"
	"math"
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gdsh/autodiff"
	"gdsh/internal/ir/graph"
)

const (
	wavy    = "(w - 0.5)^2 + 2 + sin(4*w)"
	heights = `h = [208,203,196,191,188,183,178,174,171,167,163,159,157,153,148,141,139,135,131,128]
kg = [110,107,94,92,87,85,81,77,78,73,74,68,64,59,56,54,55,45,47,40]
`
	regression = "X = normal([103, 3], seed=1); y = X@[1, 2, 3]\nL(w[3]) = mean((X@w - y)^2)"
)

func formula(t testing.TB, source string) *autodiff.Func {
	t.Helper()
	f, err := autodiff.Parse(source)
	require.NoError(t, err)
	return f
}

func descend(t testing.TB, source string, options DescendOptions) *Descent {
	t.Helper()
	d, err := Descend(t.Context(), formula(t, source), options)
	require.NoError(t, err)
	return d
}

func TestDescendIsTheTextbookLoop(t *testing.T) {
	for _, start := range []float64{0, 3, -2} {
		w, steps := start, 0
		for ; ; steps++ {
			dw := -0.01 * (2*(w-0.5) + 4*math.Cos(4*w))
			if math.Abs(dw) < 1e-4 {
				break
			}
			w += dw
		}
		d := descend(t, wavy, DescendOptions{From: []float64{start}})
		assert.Equal(t, Converged, d.Status)
		assert.Equal(t, steps, d.Steps)
		assert.InDelta(t, w, d.At[0], 1e-13)
		assert.Equal(t, steps+1, d.History.Len())
		assert.Equal(t, d.At, d.History.At(steps))
	}
}

func TestDescentMethodsFollowTheirRules(t *testing.T) {
	const lr, steps = 0.3, 7
	f := func(w float64) float64 { return w * w * w * w }
	gradient := func(w float64) float64 { return 4 * w * w * w }
	var m, v float64
	rules := map[DescentMethod]func(w, t float64) float64{
		Momentum: func(w, _ float64) float64 { m = 0.9*m + gradient(w); return w - lr*m },
		Nesterov: func(w, _ float64) float64 { m = 0.9*m + gradient(w); return w - lr*(gradient(w)+0.9*m) },
		Adam: func(w, t float64) float64 {
			m, v = 0.9*m+0.1*gradient(w), 0.999*v+0.001*gradient(w)*gradient(w)
			return w - lr*m/(1-math.Pow(0.9, t))/(math.Sqrt(v/(1-math.Pow(0.999, t)))+1e-8)
		},
		RMSProp: func(w, _ float64) float64 {
			v = 0.99*v + 0.01*gradient(w)*gradient(w)
			return w - lr*gradient(w)/(math.Sqrt(v)+1e-8)
		},
		AdaGrad: func(w, _ float64) float64 {
			v += gradient(w) * gradient(w)
			return w - lr*gradient(w)/(math.Sqrt(v)+1e-10)
		},
		PlainNewton: func(w, _ float64) float64 { return w - lr*gradient(w)/(12*w*w) },
		Backtracking: func(w, _ float64) float64 {
			rate := lr
			for f(w-rate*gradient(w)) > f(w)-1e-4*rate*gradient(w)*gradient(w) {
				rate /= 2
			}
			return w - rate*gradient(w)
		},
	}
	for method, rule := range rules {
		start := map[bool]float64{false: 0.7, true: 3}[method == Backtracking]
		w := start
		m, v = 0, 0
		for step := range steps {
			w = rule(w, float64(step+1))
		}
		for _, source := range []string{"w^4", "f(w[20]) = sum(w^4)"} {
			options := DescendOptions{
				From: []float64{start}, Method: method, LR: lr, Eps: new(0.0), MaxSteps: new(steps),
			}
			assert.InDelta(t, w, descend(t, source, options).At[0], 1e-12, "%s on %s", method, source)
		}
	}
}

func TestDescendStatuses(t *testing.T) {
	for _, c := range []struct {
		source  string
		from    []float64
		lr      float64
		want    Status
		message string
	}{
		{"(x*y - 1)^2", []float64{2, 0.1}, 0.1, Converged, "minimum"},
		{"(x + y - 1)^2", []float64{2, 0.1}, 0.1, Converged, "minimum"},
		{"x^4", []float64{0.02}, 0, Converged, "minimum"},
		{"abs(x)", nil, 0, Converged, "minimum"},
		{"f(x[500]) = sum((x - 1)^2)", nil, 0.1, Converged, "minimum"},
		{"x^4", []float64{0.1}, 0, Stalled, "still 0.1 away"},
		{"-exp(-(x - 100)^2)", nil, 0, Stalled, "plateau"},
		{"-exp(-x^2)", []float64{30}, 0, Stalled, "plateau"},
		{"1 - exp(-x^2)", []float64{10}, 0, Stalled, "plateau"},
		{heights + "mean((a + b*h - kg)^2)/2", []float64{-90, 0.9}, 5e-5, Stalled, "a = -62.3975"},
		{"(x^2 - 1)^2", nil, 0, Saddle, "saddle"},
		{"(x^2 - 1e-6)^2", nil, 0, Saddle, "saddle"},
		{"x^2 - y^2", []float64{1, 0}, 0, Saddle, "saddle"},
		{"x^3", nil, 0, Saddle, "saddle"},
		{"x*y*z", nil, 0, Saddle, "saddle"},
		{"x^2 - abs(x)", nil, 0, Saddle, "saddle"},
		{"x", nil, 0, Unbounded, "keeps falling"},
		{"-x^2", []float64{1}, 1, Unbounded, "keeps falling"},
		{"-exp(x)", []float64{1}, 1, Unbounded, "keeps falling"},
		{"exp(-x)", []float64{5}, 0, Unbounded, "keeps falling"},
		{"x^2", []float64{1}, 3, Diverged, "try lr=0.5"},
		{"x^2", []float64{1}, 1.001, Diverged, "try lr=0.5"},
		{"cosh(x)", []float64{5}, 1, Diverged, "too large"},
		{"x - log(x)", []float64{3}, 10, Diverged, "log(x) is undefined at x = -3.66667"},
		{"d = [3, 1, 2]\nx^2 - sum(log(x + d))", []float64{2}, 1.1, Diverged, "in row 1 of the data"},
		{"x^2", []float64{1}, 1, StepLimit, "lower lr"},
		{"x^2", []float64{100}, 1e-4, StepLimit, "raise nmax"},
	} {
		d := descend(t, c.source, DescendOptions{From: c.from, LR: c.lr})
		assert.Equal(t, c.want, d.Status, c.source)
		assert.Contains(t, d.Message, c.message, c.source)
		assert.False(t, math.IsNaN(0*d.Value), c.source)
	}
}

func TestMaxLRIsTheEdgeOfStability(t *testing.T) {
	const bowl = "3*x^2 + x*y + y^2"
	for _, method := range []DescentMethod{GradientDescent, Momentum, Nesterov} {
		options := DescendOptions{From: []float64{1}, Method: method, LR: 5, GTol: new(1e-6), MaxSteps: new(100_000)}
		edge := descend(t, bowl, options).MaxLR
		options.LR = 0.99 * edge
		assert.Equal(t, Converged, descend(t, bowl, options).Status, method)
		options.LR = 1.01 * edge
		assert.Equal(t, Diverged, descend(t, bowl, options).Status, method)
	}
}

func TestDescendProjects(t *testing.T) {
	for _, method := range DescentMethods() {
		options := DescendOptions{From: []float64{5}, Over: []Range{{0, 2}}, Method: method, LR: 0.05, GTol: new(1e-8)}
		options.MaxSteps = new(5000)
		d := descend(t, "(x - 3)^2 + (y - 1)^2", options)
		assert.Equal(t, Converged, d.Status, method)
		assert.InDeltaSlice(t, []float64{2, 1}, d.At, 1e-7, method)
		assert.True(t, d.StartMoved)
	}
}

func TestLongDescentKeepsAShortHistory(t *testing.T) {
	d := descend(t, "x^2", DescendOptions{From: []float64{1}, LR: 1e-5, GTol: new(1e-3), MaxSteps: new(math.MaxInt)})
	assert.Equal(t, Converged, d.Status)
	assert.Greater(t, d.Steps, 300_000)
	assert.LessOrEqual(t, d.History.Len(), maxHistoryRows)
}

func TestLongDescentIsStillTheTextbookLoop(t *testing.T) {
	const lr, steps = 1e-5, 60_000
	a, b := 3.0, -2.0
	for range steps {
		a, b = a-lr*(2*(a-1)+b), b-lr*(a+6*b)
	}
	options := DescendOptions{LR: lr, Eps: new(0.0), MaxSteps: new(steps)}
	for pairs, source := range map[int]string{
		1: "(a - 1)^2 + a*b + 3*b^2",
		8: "f(a[8], b[8]) = sum((a - 1)^2 + a*b + 3*b^2) + 1e-30*sum((normal([99, 8], seed=1)@a)^2)",
	} {
		options.From = slices.Concat(slices.Repeat([]float64{3}, pairs), slices.Repeat([]float64{-2}, pairs))
		d := descend(t, source, options)
		assert.InDeltaSlice(t, []float64{a, b}, []float64{d.At[0], d.At[pairs]}, 1e-12)
	}
}

// Without a history, steps are taken one by one.
func TestTheCompiledLoopAgreesWithSingleSteps(t *testing.T) {
	const f = "f(x, W[2,2]) = x - log(x) + sum((W - x)^4 + W^2) + W[0, 1]*x"
	for _, method := range DescentMethods() {
		for name, options := range map[string]DescendOptions{
			"steps":    {LR: 1e-5, Eps: new(0.0)},
			"gtol":     {LR: 1e-4, GTol: new(0.5), Over: []Range{{Lo: 0.9, Hi: 3}}},
			"schedule": {Schedule: formula(t, "1e-3/(10 + step/100)"), Eps: new(1e-5)},
		} {
			options.Method, options.MaxSteps = method, new(12_000)
			d, err := newDescent(t.Context(), (*graph.Function)(formula(t, f)), options)
			require.NoError(t, err)
			start, history := []float64{2, 1, 1.5, 2, 2.5}, &History{}
			looped, single := d.walk(t.Context(), start, history, nil)[0], d.walk(t.Context(), start, nil, nil)[0]
			require.Equal(t, single.reason, looped.reason, "%s by %s", method, name)
			require.Equal(t, single.steps, looped.steps, "%s by %s", method, name)
			require.InDeltaSlice(t, single.at, looped.at, 1e-10, "%s by %s", method, name)
			last := history.Len() - 1
			assert.InEpsilon(t, d.objective.Value(history.At(last)), history.Value(last), 1e-13)
		}
	}
}

func TestALongDescentThatLeavesTheDomainEndsInside(t *testing.T) {
	d := descend(t, "sqrt(x)", DescendOptions{From: []float64{3}, LR: 1e-4, Eps: new(0.0), MaxSteps: new(1_000_000)})
	assert.Equal(t, Diverged, d.Status)
	assert.Positive(t, d.At[0])
	assert.Negative(t, d.At[0]-1e-4/(2*math.Sqrt(d.At[0])))
}

func TestAScheduleSetsTheRateOfEachStep(t *testing.T) {
	w := 1.0
	for step := range 9 {
		w -= 0.1 * min(1, float64(step)/4) * 2 * w
	}
	warmUp := formula(t, "0.1*min(1, k/4)")
	d := descend(t, "x^2", DescendOptions{From: []float64{1}, Schedule: warmUp, MaxSteps: new(9)})
	assert.InDelta(t, w, d.At[0], 1e-15, "a warm-up must not meet eps")

	options := DescendOptions{From: []float64{1}, Schedule: formula(t, "0.1 - k/100"), Eps: new(0.0), MaxSteps: new(11)}
	assert.Equal(t, 11, descend(t, "x^2", options).Steps)
	options.MaxSteps = nil
	_, err := Descend(t.Context(), formula(t, "x^2"), options)
	assert.ErrorContains(t, err, "lr is -0.01 at step = 11")
}

func TestMethodsWithMemoryDoNotStopWhereTheyTurn(t *testing.T) {
	for _, method := range []DescentMethod{Momentum, Nesterov, Adam, RMSProp, AdaGrad} {
		for _, lr := range []float64{3e-4, 1e-3} {
			options := DescendOptions{From: []float64{-1.2, 1}, Method: method, LR: lr, MaxSteps: new(3000)}
			d := descend(t, "f(x, y) = 100*(y - x^2)^2 + (1 - x)^2", options)
			assert.True(t, d.Steps == 3000 || d.Status == Diverged || lr*d.GradientNorm < 1e-4, "%s at %g", method, lr)
		}
	}
}

func TestEpochsThatAreAskedForAreRun(t *testing.T) {
	options := DescendOptions{Batch: 10, Epochs: 4, LR: 1e-9}
	assert.Equal(t, 44, descend(t, regression, options).Steps)
	options.Eps = new(1e-4)
	assert.Zero(t, descend(t, regression, options).Steps)
	assert.Equal(t, Converged, descend(t, regression, DescendOptions{Batch: 10, Epochs: 60, LR: 0.1}).Status)
}

func TestBadConditioningIsTracedToItsCause(t *testing.T) {
	const scaled = "X = normal([500, 4], seed=1)@diag(%s); L(w[4]) = mean((X@w - 1)^2)"
	for source, want := range map[string]string{
		heights + "mean((a + b*h - kg)^2)":      "centre and scale its column, as in (h - 166)/24",
		fmt.Sprintf(scaled, "[1, 1, 300, 1]"):   "X[:, 2]/3",
		fmt.Sprintf(scaled, "[1, 0.002, 1, 1]"): "X[:, 1]/0.002",
		"1e4*(x - 1)^2 + (y - 1)^2":             "write x/100 in its place",
		"1e4*(x - y)^2 + (x + y - 2)^2":         "scaling them will not help",
	} {
		for _, lr := range []float64{1e-9, 10} {
			d := descend(t, source, DescendOptions{From: []float64{3}, LR: lr})
			assert.Contains(t, d.Message, want, lr)
			assert.Greater(t, d.Condition, 9e3, source)
		}
	}
	assert.InEpsilon(t, 1e4, descend(t, "1e4*x^2 + y^2", DescendOptions{From: []float64{1}}).Condition, 1e-9)
	assert.Zero(t, descend(t, "x^2 + 2*y^2 + (x - z)^2*0", DescendOptions{From: []float64{1}, LR: 5}).Condition)
}

func TestInterruptedDescentKeepsItsBestPoint(t *testing.T) {
	for name, options := range map[string]DescendOptions{"one": {}, "many": {Starts: 50}, "batches": {Batch: 2}} {
		ctx, cancel := context.WithCancel(t.Context())
		options.FromRanges, options.LR = []Range{{1, 2}}, 0.37
		options.Eps, options.MaxSteps = new(0.0), new(math.MaxInt)
		options.Progress = func(p Progress) {
			if p.Step > 100 {
				cancel()
			}
		}
		d, err := Descend(ctx, formula(t, "mean(abs(x - [0.1, 0.1, 0.1]))"), options)
		cancel()
		require.NoError(t, err, name)
		assert.Equal(t, Interrupted, d.Status, name)
		assert.Less(t, d.Value, 0.37, name)
		for i := range d.History.Len() {
			require.LessOrEqual(t, d.Value, d.History.Value(i), name)
		}
	}
}

func TestManyStartsAgreeWithSingleRuns(t *testing.T) {
	const himmelblau = "(x^2 + y - 11)^2 + (x + y^2 - 7)^2"
	for _, method := range DescentMethods() {
		options := DescendOptions{
			Method: method, LR: 0.002, Over: []Range{{-5, 3.2}}, MaxSteps: new(60), Eps: new(2e-3),
		}
		d, err := newDescent(t.Context(), (*graph.Function)(formula(t, himmelblau)), options)
		require.NoError(t, err)
		var starts []float64
		for i := range 80 {
			starts = append(starts, 3*math.Sin(float64(i*i)))
		}
		for i, end := range d.walk(t.Context(), starts, nil, nil) {
			alone := d.walk(t.Context(), starts[2*i:2*i+2], nil, nil)[0]
			require.Equal(t, alone.reason, end.reason, method)
			require.Equal(t, alone.steps, end.steps, method)
			require.InDeltaSlice(t, alone.at, end.at, 1e-9, method)
		}
	}
}

func TestManyStartsListTheMinima(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	options := DescendOptions{FromRanges: []Range{{-3, 3}}, Starts: 1000}
	d := descend(t, wavy, options)
	assert.InDelta(t, 1.1017, d.At[0], 1e-3)
	total := 0
	for _, p := range d.Minima {
		total += p.Count
		assert.Equal(t, Converged, p.Status)
	}
	assert.Len(t, d.Minima, 3)
	assert.Equal(t, 1000, total)
	runtime.GOMAXPROCS(3)
	again := descend(t, wavy, options)
	again.f = d.f // which was parsed anew
	assert.Equal(t, d, again)

	// These minima are closer together than the 1% within which a run counts as converged.
	far := descend(t, "cos(x)", DescendOptions{FromRanges: []Range{{1000, 1016}}, Starts: 100, LR: 0.5})
	assert.Len(t, far.Minima, 3)
}

func TestBatchesOfAllRowsAreFullDescent(t *testing.T) {
	for _, method := range DescentMethods() {
		options := DescendOptions{Method: method, MaxSteps: new(20)}
		full := descend(t, regression, options)
		options.Batch = 1000
		assert.InDeltaSlice(t, full.At, descend(t, regression, options).At, 1e-12, method)
	}
}

func TestStochasticDescent(t *testing.T) {
	d := descend(t, regression, DescendOptions{Batch: 10, Epochs: 3})
	assert.Equal(t, StepLimit, d.Status)
	assert.Equal(t, []int{0, 11, 22, 33}, d.History.steps)
	assert.Equal(t, 3, d.Epochs)
	assert.NotEqual(t, d.At, descend(t, regression, DescendOptions{Batch: 10, Epochs: 3, Seed: 1}).At)

	d = descend(t, regression, DescendOptions{Batch: 10, Epochs: 500, GTol: new(1e-8)})
	assert.Equal(t, Converged, d.Status)
	assert.InDeltaSlice(t, []float64{1, 2, 3}, d.At, 1e-7)
	assert.Equal(t, Diverged, descend(t, regression, DescendOptions{Batch: 10, LR: 10}).Status)
}

func TestALazyHistoryComesOutTheSame(t *testing.T) {
	const data = "X = normal([700, 40], seed=1); y = tanh(X@ones(40))\n"
	for name, c := range map[string]struct {
		loss        string
		lr          float64
		epochs      int
		isEstimated bool
	}{
		"falls":     {"mean((tanh(X@A)@b - y)^2)", 0.01, 6, true},
		"overflows": {"mean((X@A@b - y)^2)", 0.12, 6, false},
		"guarded":   {"mean(log(2 + tanh(X@A)@b/99)^2)", 0.01, 6, false},
		"sorted":    {"mean((tanh(X@A)@b - y*where(range(700) < 200, 0.01, 3))^2)", 0.3, 1, false},
	} {
		source := data + "L(A[40, 30], b[30]) = " + c.loss
		options := DescendOptions{FromRanges: []Range{{-0.3, 0.3}}, Batch: 200, Epochs: c.epochs, LR: c.lr}
		eager := descend(t, source, options)
		options.LazyHistory = true
		lazy := descend(t, source, options)
		assert.Equal(t, c.isEstimated, lazy.History.isEstimated, name)
		assert.Equal(t, eager.String(), lazy.String(), name)
		require.NoError(t, lazy.ComputeHistory(t.Context()))
		assert.Equal(t, eager.History.steps, lazy.History.steps, name)
		assert.InEpsilonSlice(t, eager.History.values, lazy.History.values, 1e-12, name)
	}
}

func TestALazyHistoryEstimatesByWholeBatches(t *testing.T) {
	const source = "X = normal([350, 40], seed=1); L(A[40, 6], b[6]) = mean((tanh(X@A)@b - tanh(X@ones(40)))^2)"
	var estimates []float64
	run := descend(t, source, DescendOptions{
		FromRanges: []Range{{-0.3, 0.3}}, Batch: 200, Epochs: 4, LazyHistory: true,
		Progress: func(p Progress) { estimates = append(estimates, p.Value) },
	})
	require.NoError(t, run.ComputeHistory(t.Context()))
	assert.InEpsilonSlice(t, run.History.values[1:], estimates, 0.15)
}

func TestALazyHistoryRefusesAStartThatFailsOnALaterRow(t *testing.T) {
	f := formula(t, "X = normal([700, 40], seed=1); y = where(range(700) == 650, 1e200, 1)\n"+
		"L(A[40, 30], b[30]) = mean((tanh(X@A)@b - y)^2)")
	options := DescendOptions{FromRanges: []Range{{-0.3, 0.3}}, Batch: 200, Epochs: 3, LazyHistory: true}
	_, err := Descend(t.Context(), f, options)
	assert.ErrorContains(t, err, "row 650")
}

func TestDescendRefuses(t *testing.T) {
	for want, options := range map[string]DescendOptions{
		"lr is -1":             {LR: -1},
		"eps is nan":           {Eps: new(math.NaN())},
		"beta is 1":            {Method: Momentum, Beta: new(1.0)},
		"has no beta;":         {Beta: new(0.5)},
		"has no beta2":         {Method: Momentum, Beta2: new(0.5)},
		"give one of them":     {Eps: new(1.0), GTol: new(1.0)},
		"no method":            {Method: "simplex"},
		"add batch=":           {Epochs: 2},
		"sum or mean":          {Batch: 2},
		"would be the same":    {From: []float64{1}, Starts: 2},
		"sqrt(x) is undefined": {From: []float64{-1}},
		"derivative by x":      {From: []float64{0}},
	} {
		_, err := Descend(t.Context(), formula(t, "sqrt(x)"), options)
		require.ErrorContains(t, err, want)
	}
}

func BenchmarkDescend(b *testing.B) {
	for _, c := range []struct {
		name, source string
		options      DescendOptions
	}{
		{"line", heights + "mean((a + b*h - kg)^2)/2",
			DescendOptions{From: []float64{-90, 0.9}, LR: 5e-5, GTol: new(1e-3), MaxSteps: new(1_000_000)}},
		{"many starts", wavy, DescendOptions{FromRanges: []Range{{-3, 3}}, Starts: 10_000, Eps: new(0.0)}},
		{"batches", "X = normal([100000, 20], seed=1); y = X@ones(20)\nL(w[20]) = mean((X@w - y)^2)",
			DescendOptions{Batch: 32, Epochs: 2, Eps: new(0.0)}},
	} {
		b.Run(c.name, func(b *testing.B) {
			f := formula(b, c.source)
			for b.Loop() {
				_, err := Descend(b.Context(), f, c.options)
				require.NoError(b, err)
			}
		})
	}
}

func TestBatchesDivergeAtARateThatAllRowsBear(t *testing.T) {
	const loss = "X = normal([200, 20], seed=0); L(w[20]) = mean((X@w - X@ones(20))^2)"
	assert.Equal(t, Diverged, descend(t, loss, DescendOptions{Batch: 2, Epochs: 5, LR: 0.2}).Status)
	const noisy = "X = normal([2000, 3], seed=1); L(w[3]) = mean((X@w - 1e5*normal(2000, seed=11))^2)"
	for seed := range uint64(5) {
		assert.Equal(t, StepLimit, descend(t, noisy, DescendOptions{Batch: 8, Epochs: 20, Seed: seed}).Status)
	}
}
