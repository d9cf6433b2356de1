package convex

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gdsh/autodiff"
	"gdsh/internal/base/budget"
	"gdsh/internal/exec/vm"
	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/number"
	"gdsh/internal/solve/problem"
	"gdsh/internal/verify/probe"
	"gdsh/optim"
)

// A search looks for a counterexample in float64, and hands what it finds to a judge. It only looks at the
// middles of chords: a function that these formulas can express is convex if it is so at all middles.
type search struct {
	ctx       context.Context
	options   Options
	declared  *graph.Function // as the user sees it
	choice    string
	share     int             // of how many searches it is one, that divide a budget
	f         *graph.Function // of unstructured matrices, and negated in a question of concavity
	box       box
	objective *problem.Objective
	program   *vm.Program // the body, and whether it is defined
	nodes     int
	judge     *judge
	random    *rand.Rand
	centre    []float64      // a point near 0, in the domain if one was found
	work      *budget.Budget // for probing

	chords  int
	witness *Witness
}

// The work of probing, beside a method that proves and one that is meant to be quick.
const thoroughWork, quickWork = 3e9, 2e7

func newSearch(ctx context.Context, p *question, c choice, share int) (*search, error) {
	f, box, options := overAllMatrices(c.f), p.boxOf(c.f), p.options
	f = f.WithBody(p.want.Orient(f.Body()))
	program, err := vm.Compile(ctx, f.Params(), []*graph.Node{f.Body(), problem.Defined(f.Guards())})
	if err != nil {
		return nil, err
	}
	s := &search{
		ctx: ctx, options: options, declared: c.f, choice: c.text, share: share, f: f, box: box, program: program,
		objective: problem.New(ctx, f), judge: newJudge(ctx, f, box, share),
		random: rand.New(rand.NewPCG(options.Seed, 1)),
		centre: make([]float64, f.Len()), work: budget.New(ctx, thoroughWork/share),
	}
	s.nodes = len(graph.Order(f.Roots()...))
	if options.Method == Sample {
		s.work = budget.New(ctx, quickWork+200*program.Cost())
	}
	starts, err := problem.NewStarts[optim.Range](s.objective, box.Box, nil, nil, options.Seed)
	if err != nil {
		return nil, err
	}
	if _, err := starts.Next(ctx, s.centre); err != nil { // the domain may be small, and chords may yet meet it
		clear(s.centre)
		box.Clamp(s.centre)
	}
	return s, nil
}

// spend reports whether the search may go on to do more work, and counts it. A call costs something however small
// the formula, and so does each node however few its entries: the operations are those of whole arrays.
func (s *search) spend(operations float64) bool {
	const perCall, perNode = 2000, 300
	return s.work.Spend(int(operations) + perCall + perNode*s.nodes)
}

// affordsHessian counts the work of deriving the Hessian, whose products grow with the depth of the formula.
func (s *search) affordsHessian() bool {
	const perPair = 150
	depth := float64(s.f.Body().Depth())
	return s.spend(perPair * depth * depth)
}

// A chord joins two points.
type chord struct{ a, b []float64 }

func (c chord) middle() []float64 {
	m := make([]float64, len(c.a))
	for i := range m {
		m[i] = c.a[i]/2 + c.b[i]/2
	}
	return m
}

// excess returns how far a function is above the middle of a chord, from its values at the ends and there, and how
// much of that rounding could explain. An undefined value is NaN.
func excess(a, b, middle float64) (gap, noise float64) {
	const rounding = 1e-14
	if math.IsNaN(middle) && number.IsFinite(a) && number.IsFinite(b) {
		return math.Inf(1), 0
	}
	return middle - (a/2 + b/2), rounding * (math.Abs(a) + math.Abs(b) + math.Abs(middle))
}

func (s *search) excess(c chord) (gap, noise float64) {
	s.spend(3 * float64(s.program.Cost()))
	return excess(s.objective.Value(c.a), s.objective.Value(c.b), s.objective.Value(c.middle()))
}

// rounded returns c with its entries rounded to so many digits of its length, and moved into the box.
func (s *search) rounded(c chord, digits int) chord {
	length := 0.0
	for i := range c.a {
		length = max(length, math.Abs(c.a[i]-c.b[i]))
	}
	places := digits - 1 - int(math.Floor(math.Log10(length)))
	round := func(x []float64) []float64 {
		x = slices.Clone(x)
		s.declared.Symmetrise(x)
		for i := range x {
			x[i] = probe.ToPlaces(x[i], places)
		}
		s.box.Clamp(x)
		return x
	}
	return chord{round(c.a), round(c.b)}
}

// allDigits is as many as a float64 has.
const allDigits = 17

// submit has the judge look at a chord that float64 shows to be a counterexample, in the shortest numbers that keep
// most of its gap.
func (s *search) submit(c chord) bool {
	full, _ := s.excess(c)
	for digits := 1; digits <= 8; digits++ {
		short := s.rounded(c, digits)
		if gap, noise := s.excess(short); gap > noise && gap >= full/2 && math.IsInf(gap, 1) == math.IsInf(full, 1) {
			if s.confirm(short) {
				return true
			}
			break
		}
	}
	return s.confirm(s.rounded(c, allDigits))
}

// confirm makes c the witness if the judge finds it one.
func (s *search) confirm(c chord) bool {
	gap := s.judge.gap(c)
	if gap > 0 {
		if slices.Compare(c.a, c.b) > 0 {
			c.a, c.b = c.b, c.a
		}
		s.witness = &Witness{A: c.a, B: c.b, T: 0.5, Gap: gap, Func: (*autodiff.Func)(s.declared), Choice: s.choice}
	}
	return gap > 0
}
