// Package fitting fits a formula to data.
//
// It reads from the formula which parameters are linear, compiles it for the methods of package leastsq, and runs those
// from a start that is given or searched for, on a sample if the data is long.
package fitting

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gdsh/internal/base/xslices"
	"gdsh/internal/exec/vm"
	"gdsh/internal/ir/graph"
	"gdsh/internal/linalg/simd"
	"gdsh/internal/solve/diagnose"
	"gdsh/internal/solve/problem"
)

// Problem is a fit to be made. A point holds the entries of the model's parameters in order.
type Problem struct {
	Model    *graph.Function // one value for each row, or one for all
	Response *graph.Node     // a vector of finite numbers
	Sigma    *graph.Node     // positive numbers, one or one per row; or nil
	Box      problem.Box
	From     problem.Box // one number where the start is given, a finite range where drawn, else the whole line
	MaxSteps int
	Seed     uint64
	Observe  func(step int, rss, gradientNorm float64) // optional
	Locate   func(row int) string                      // names a row in errors
}

// Solution is the end of a fit.
type Solution struct {
	X, Gradient []float64
	Norm        float64 // the norm of the weighted residual
	Spread      float64 // the same for the best constant
	Outcome     diagnose.Verdict
	Origin      Origin
	Tries       int    // how many starts the search tried
	Path        []Step // from the start on; the last step may not be exactly at X

	Linear, Free int // how many entries are linear, and how many the bounds leave free
	Rank         int // of the Jacobian

	// Root has a row for each entry, and the products of two rows are the inverse of JᵀJ. A row is nil if the data
	// does not determine its entry, and zeros if the bounds fix it.
	Root      [][]float64
	Residuals []float64 // without weights; nil after an interrupt
}

// Step is a point on the way.
type Step struct {
	X   []float64
	RSS float64
}

// Origin says where the start of a solution came from.
type Origin uint8

// The origins.
const (
	Given    Origin = iota // it was given, or none was needed
	Found                  // by search, in whole or in part
	Replaced               // by search, after the given one led to a worse fit or none
)

type solver struct {
	*Problem
	whole, sample *system // the same unless the data is long
	from          problem.Box
	like          []float64 // the given start, and NaN where there is none
	spread        float64
	unit          float64 // the weights are divided by it, so that no square of a residual leaves the range of float64
	tries         int     // of the search
	random        *rand.Rand
}

// Solve makes a fit. If ctx is cancelled once it has a point, it returns that with the outcome Interrupted.
func Solve(ctx context.Context, p *Problem) (*Solution, error) {
	s, err := newSolver(ctx, p)
	if err != nil {
		return nil, err
	}
	var e *end
	origin := Given
	if s.whole.linear == len(s.whole.params) {
		e, err = s.solveLinear(ctx, s.start())
	} else {
		e, origin, err = s.solveNonlinear(ctx)
	}
	if e == nil {
		return nil, cmp.Or(ctx.Err(), err)
	}
	var residuals []float64
	if err == nil {
		residuals, err = s.plainResiduals(ctx, e.X)
	}
	if ctx.Err() != nil {
		e.outcome, residuals = diagnose.Interrupted, nil
	} else if err != nil {
		return nil, err
	}
	e.idle = append(e.idle, s.onSteepEdge(ctx, e)...)
	solution := s.solution(e, origin)
	solution.Residuals = residuals
	return solution, nil
}

func newSolver(ctx context.Context, p *Problem) (*solver, error) {
	m, err := newModel(ctx, p)
	if err != nil {
		return nil, err
	}
	s := &solver{Problem: p, random: rand.New(rand.NewPCG(p.Seed, 0xf17))}
	s.from = problem.Box{Lo: xslices.Pick(p.From.Lo, m.entries), Hi: xslices.Pick(p.From.Hi, m.entries)}
	for j := range m.params {
		s.like = append(s.like, s.from.Lo[j]/2+s.from.Hi[j]/2)
	}
	size, spread, err := m.measureResponse(ctx)
	if err != nil {
		return nil, err
	}
	s.unit = 1
	if size > 1e50 || 1e-300 < size && size < 1e-50 {
		s.unit = math.Ldexp(1, math.Ilogb(size))
		m.weight = graph.Mul(graph.Float(1/s.unit), m.weight)
	}
	s.spread = spread / s.unit
	s.whole, err = newSystem(ctx, m, size/s.unit)
	return s, err
}

// start returns the given start within the bounds, with 0 for what it lacks.
func (s *solver) start() []float64 {
	x := slices.Clone(s.like)
	for j := range x {
		if math.IsNaN(x[j]) {
			x[j] = 0
		}
	}
	s.whole.box.Clamp(x)
	return x
}

// point returns x in the caller's order, with the fixed entries put back.
func (s *solver) point(x []float64) []float64 {
	point := slices.Clone(s.Box.Lo)
	for j, entry := range s.whole.entries {
		point[entry] = x[j]
	}
	return point
}

func (s *solver) solution(e *end, origin Origin) *Solution {
	solution := &Solution{
		X: s.point(e.X), Norm: e.Norm * s.unit, Spread: s.spread * s.unit,
		Outcome: e.outcome, Origin: origin, Tries: s.tries,
		Linear: s.whole.linear, Free: len(e.X), Rank: e.Rank(), Gradient: make([]float64, len(s.Box.Lo)),
		Root: slices.Repeat([][]float64{make([]float64, e.Rank())}, len(s.Box.Lo)),
	}
	root := make([][]float64, len(e.X))
	if e.outcome != diagnose.Interrupted { // else the factor may be that of an earlier point
		root = e.Factor.Inverse()
	}
	for _, j := range e.idle {
		root[j] = nil
	}
	for j, entry := range s.whole.entries {
		simd.Affine(root[j], root[j], 1/s.unit, 0)
		solution.Gradient[entry], solution.Root[entry] = e.Gradient[j]*s.unit*s.unit, root[j]
	}
	for _, step := range e.path {
		solution.Path = append(solution.Path, Step{s.point(step.X), step.RSS * s.unit * s.unit})
	}
	return solution
}

// plainResiduals returns the response less the curve at x.
func (s *solver) plainResiduals(ctx context.Context, x []float64) ([]float64, error) {
	m := s.whole.model
	stream, err := vm.CompileStream(ctx, m.params, m.rows, []*graph.Node{m.response, m.curve})
	if err != nil {
		return nil, err
	}
	residuals := make([]float64, m.rows)
	return residuals, stream.Run(ctx, x, func(b vm.Block) {
		simd.Sub(residuals[b.First:][:len(b.Columns[0])], b.Columns[0], b.Columns[1])
	})
}

// explain says why the model or a derivative of it is not finite at x.
func (s *solver) explain(ctx context.Context, x []float64) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	o := problem.New(ctx, s.Model.WithBody(graph.Sum(s.Model.Body())))
	o.Locate = s.Locate
	return o.Explain(ctx, s.point(x))
}
