// Package precise makes small formulas at given numbers right to the digits shown.
//
// The float64 result stands where intervals show it to be good. Elsewhere the formula is evaluated in ball
// arithmetic, with the precision doubled until the error bound settles the answer (Ziv, 1991).
package precise

import (
	"context"
	"math"
	"slices"

	"gdsh/internal/base/xslices"
	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/number"
	"gdsh/internal/ir/op"
	"gdsh/internal/verify/ball"
	"gdsh/internal/verify/enclose"
	"gdsh/internal/verify/interval"
)

// MaxOperations is the size of the largest formula that counts as small, with its arrays written out.
const MaxOperations = 4000

// Tolerance is the relative error up to which a float64 result stands. Ten digits are shown.
const Tolerance = 0x1p-40

const (
	firstPrecision = ball.Precision(128)
	lastPrecision  = ball.Precision(8192) // enough for a fifth derivative of sin(x)/x at the least float64
	maxWork        = 1 << 23              // the cost of a tape times the bits that it may be run with
)

// Formula is a small function, ready to be evaluated with care. It is for one goroutine.
type Formula struct {
	tape          *enclose.Tape
	intervals     *enclose.Evaluator
	rounded       []float64 // the numbers in it that are not exact, which the tape takes after the point
	testsEquality bool      // of rounded numbers, which only float64 can answer
	box           []interval.Interval
}

// Compile returns f as a Formula, or nil if it is not small.
func Compile(f *graph.Function) *Formula {
	if !isSmall(f) {
		return nil
	}
	guards := f.Guards()
	if len(f.Varied()) > 0 {
		guards = graph.Wholly(guards)
	}
	defined, present := graph.Conditions(f.Body().Shape, guards)
	body := graph.Where(graph.And(defined, present), f.Body(), graph.Float(math.NaN()))
	body, standIns, rounded := withoutRounded(body)
	if _, err := graph.Entries(MaxOperations, body); err != nil {
		return nil
	}
	tape, err := enclose.Compile(slices.Concat(f.Params(), standIns), []*graph.Node{body}, nil)
	if err != nil {
		return nil
	}
	return &Formula{
		tape: tape, intervals: tape.NewEvaluator(), rounded: rounded,
		testsEquality: slices.ContainsFunc(graph.Order(f.Body()), isRoundedEquality),
	}
}

// IsSmoothAt reports whether f has all its derivatives at and around point.
func (f *Formula) IsSmoothAt(point []float64) bool {
	box := xslices.Map(slices.Concat(point, f.rounded), interval.Around)
	return !slices.ContainsFunc(f.intervals.Over(box), func(r interval.Range) bool { return r.Grade < interval.Smooth })
}

// Refine returns entries, the float64 value of f at point, corrected where rounding has spoilt them.
//
// Rounded numbers in f and in point may stand for slightly different ones. So an entry that depends on their last
// bits, as the difference of two that are nearly equal does, stays as float64 gave it. So do all if f is nil.
func (f *Formula) Refine(ctx context.Context, point, entries []float64) []float64 {
	if f == nil || f.testsEquality {
		return entries
	}
	point, tape := slices.Concat(point, f.rounded), f.tape
	doubtful := f.doubtfulEntries(point, entries)
	if doubtful == nil {
		return entries
	}
	entries = slices.Clone(entries)
	values := settle(ctx, tape, ball.Floats(point...), doubtful)
	nearby := [][]ball.Ball{values}
	if slices.ContainsFunc(point, isFractional) {
		nearby = [][]ball.Ball{
			settle(ctx, tape, nudged(point, 1), doubtful), settle(ctx, tape, nudged(point, -1), doubtful),
		}
	}
	for _, i := range doubtful {
		differs := func(other []ball.Ball) bool { return !agree(values[i], other[i]) }
		switch {
		case values[i].IsUndefined() && len(point) == 0 && !math.IsInf(entries[i], 0):
			entries[i] = math.NaN()
		case !slices.ContainsFunc(nearby, differs):
			entries[i] = settledValue(values[i])
		}
	}
	return entries
}

// Error bounds how far value is from a scalar f at point. Here and in Value, all numbers are taken to be exact.
func (f *Formula) Error(point []float64, value float64) float64 {
	f.box = f.box[:0]
	for _, numbers := range [...][]float64{point, f.rounded} {
		for _, x := range numbers {
			f.box = append(f.box, interval.Point(x))
		}
	}
	r := f.intervals.Over(f.box)[0]
	if r.Grade < interval.Defined {
		return math.Inf(1)
	}
	return r.Hull(interval.Point(value)).Width()
}

// Value returns a scalar f at point to the last bit, or rough if no precision that is affordable settles it.
func (f *Formula) Value(ctx context.Context, point []float64, rough float64) float64 {
	if f.testsEquality {
		return rough
	}
	value := settle(ctx, f.tape, ball.Floats(slices.Concat(point, f.rounded)...), []int{0})[0]
	if !isSettled(value) {
		return rough
	}
	return settledValue(value)
}

// isSmall is a quick first test that f is within MaxOperations, and made of what ball arithmetic knows.
func isSmall(f *graph.Function) bool {
	const mostVisits = 4 * MaxOperations // a node is met once for each use
	visits := 0
	nodes := graph.OrderWithin(func(n *graph.Node) bool {
		visits += 1 + n.Shape.Len()
		return visits <= mostVisits
	}, f.Roots()...)
	return visits <= mostVisits && !f.Body().HasSymbolicSize() && !slices.ContainsFunc(nodes, isBeyondBalls)
}

func isBeyondBalls(n *graph.Node) bool {
	return n.Op.IsElementwise() && !ball.Knows(n.Op) || n.Op.Traits().Smoothness == op.Opaque
}

// withoutRounded puts an unknown in place of each rounded number and array of data, and returns them and their values.
func withoutRounded(root *graph.Node) (exact *graph.Node, standIns []*graph.Node, values []float64) {
	inexact := graph.OrderWithin(func(n *graph.Node) bool { return !n.IsExact() }, root)
	exact = graph.Transform([]*graph.Node{root}, inexact, func(n *graph.Node, args []*graph.Node) *graph.Node {
		switch {
		case n.Op == op.Data:
			values = append(values, n.Array.Data...)
		case n.Op == op.Number && n.Value.IsFinite():
			values = append(values, n.Value.Float64())
		default:
			return graph.Rebuild(n, args)
		}
		standIns = append(standIns, graph.Fresh("", n.Shape))
		return standIns[len(standIns)-1]
	})[0]
	return exact, standIns, values
}

// doubtfulEntries returns the positions of the entries that intervals do not show to be good, or nil.
func (f *Formula) doubtfulEntries(point, entries []float64) (doubtful []int) {
	for i, r := range f.intervals.Over(xslices.Map(point, interval.Point)) {
		isGood := r.Grade >= interval.Defined && r.Hull(interval.Point(entries[i])).Width() <= Tolerance*r.Mig()
		if r.Grade != interval.Undefined && (!isGood || number.NotFinite(entries[i])) {
			doubtful = append(doubtful, i)
		}
	}
	return doubtful
}

func isRoundedEquality(n *graph.Node) bool {
	return (n.Op == op.Equal || n.Op == op.NotEqual) && (n.HasVar() || !n.IsExact()) &&
		!slices.ContainsFunc(n.Args, (*graph.Node).IsZero)
}

// settle returns the outputs at the first precision that settles the wanted ones, or at the last that is affordable.
func settle(ctx context.Context, tape *enclose.Tape, point []ball.Ball, wanted []int) []ball.Ball {
	for p := firstPrecision; ; p *= 2 {
		values, err := tape.At(ctx, point, p)
		if err != nil {
			return make([]ball.Ball, tape.OutputLen())
		}
		isOpen := func(i int) bool { return !isSettled(values[i]) && !values[i].IsUndefined() }
		if p == lastPrecision || 2*int(p)*tape.Cost() > maxWork || !slices.ContainsFunc(wanted, isOpen) {
			return values
		}
	}
}

// isSettled reports whether x is known to the last bit of float64, or is too small to be told from 0.
func isSettled(x ball.Ball) bool { return x.IsAccurate(55) || underflows(x) }

func underflows(x ball.Ball) bool {
	lo, hi := x.Shift(2).Bounds()
	return max(-lo, hi) <= math.SmallestNonzeroFloat64
}

func settledValue(x ball.Ball) float64 {
	if underflows(x) {
		return 0
	}
	return x.Float64()
}

func agree(x, y ball.Ball) bool {
	return isSettled(x) && isSettled(y) && areClose(x.Float64(), y.Float64())
}

func areClose(a, b float64) bool {
	return a == b || math.Abs(a-b) <= Tolerance*min(math.Abs(a), math.Abs(b))
}

// scattered returns numbers from 1/2 to 1 that stand in no simple ratio.
func scattered(i int) float64 {
	_, part := math.Modf(float64(i+1) * math.Phi)
	return (1 + part) / 2
}

func isFractional(x float64) bool { return x != math.Trunc(x) }

// nudged returns point with each entry that is not whole moved by a different part of a unit in its last place.
func nudged(point []float64, direction float64) []ball.Ball {
	balls := ball.Floats(point...)
	for i, x := range point {
		if isFractional(x) {
			balls[i] = firstPrecision.Add(balls[i], ball.Float(direction*x*scattered(i)).Shift(-52))
		}
	}
	return balls
}
