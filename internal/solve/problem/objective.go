// Package problem prepares a function for numerical work: it checks it, compiles it with its derivatives and
// guards, reads bounds and starts, and says in words why it is undefined at a point.
package problem

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"sync"

	"gdsh/internal/exec/vm"
	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
	"gdsh/internal/sym/derive"
)

// Objective evaluates a function whose value is a number. Each derivative is compiled when first used.
// It serves one goroutine; [Objective.Clone] gives another its own.
//
// Where the function is undefined its value is NaN. So it is if compiling fails, and then Err says why.
type Objective struct {
	// Held has the values of the unknowns that are not parameters. The caller may change them between calls.
	Held []float64
	// Locate, if set, names a row of the data in errors, for data whose rows were picked from others.
	Locate func(row int) string

	ctx      context.Context // of the job, for work that is put off
	f        *graph.Function
	held     []*graph.Node
	n        int
	partials func() ([]*graph.Node, error)
	err      error

	value, gradient, hessian, expansion, product, side Routine
	poles                                              poles
}

// New returns the objective of f, which must have passed [Check] or be made from one that has.
// The body and guards may use the unknowns held, which are not differentiated.
// The context is that of the whole job, since derivatives are only taken when they are needed.
func New(ctx context.Context, f *graph.Function, held ...*graph.Node) *Objective {
	o := &Objective{ctx: ctx, f: f, held: held, n: f.Len(), poles: polesOf(f)}
	o.Held = make([]float64, graph.TotalLen(held))
	params, body, twins := f.Params(), f.Body(), graph.FreshLike(f.Params()...)
	value := Guarded(body, f.Guards())
	o.partials = sync.OnceValues(func() ([]*graph.Node, error) { return derive.Gradient(ctx, body, params) })
	o.value = o.Routine(Formulas(value))
	firstOrder := func() ([]*graph.Node, error) {
		partials, err := o.partials()
		return append(slices.Clone(partials), value), err
	}
	secondOrder := sync.OnceValues(func() ([]*graph.Node, error) {
		hessian, err := derive.Hessian(ctx, body, params)
		if errors.Is(err, derive.ErrJump) {
			partials, err := o.partials()
			if err == nil {
				return []*graph.Node{differenceHessian(partials, params)}, nil
			}
		}
		return []*graph.Node{hessian}, err
	})
	o.gradient, o.hessian = o.Routine(firstOrder), o.Routine(secondOrder)
	o.expansion = o.Routine(func() ([]*graph.Node, error) {
		first, firstErr := firstOrder()
		second, secondErr := secondOrder()
		return append(first, second...), cmp.Or(firstErr, secondErr)
	})
	o.product = o.steadyRoutine(func() ([]*graph.Node, error) { return o.hessianAlong(ctx, twins) },
		slices.Concat(params, held), twins)
	o.side = o.Routine(func() ([]*graph.Node, error) {
		return []*graph.Node{o.poles.sameSide(params, twins)}, nil
	}, twins...)
	return o
}

// Clone returns an objective for another goroutine, which shares the compiled programs.
func (o *Objective) Clone() *Objective {
	c := *o
	c.Held = slices.Clone(o.Held)
	for _, r := range []*Routine{&c.value, &c.gradient, &c.hessian, &c.expansion, &c.product, &c.side} {
		*r = Routine{owner: &c, compile: r.compile}
	}
	return &c
}

// Function returns the function that o evaluates.
func (o *Objective) Function() *graph.Function { return o.f }

// Len returns the number of entries in a point.
func (o *Objective) Len() int { return o.n }

// Err returns the first error met in compiling.
func (o *Objective) Err() error { return o.err }

// Partials returns the formulas of the gradient, one per parameter.
func (o *Objective) Partials() ([]*graph.Node, error) { return o.partials() }

// ValueProgram returns the program behind Value. Its point is the parameters, then the unknowns held.
func (o *Objective) ValueProgram() (*vm.Program, error) { return o.value.compile() }

// GradientProgram returns the program behind Gradient, which gives the gradient and then the value.
func (o *Objective) GradientProgram() (*vm.Program, error) { return o.gradient.compile() }

// HessianProgram returns the program behind Hessian.
func (o *Objective) HessianProgram() (*vm.Program, error) { return o.hessian.compile() }

// hessianAlong returns the formulas of the Hessian times a direction, which has one formula per parameter.
func (o *Objective) hessianAlong(ctx context.Context, direction []*graph.Node) ([]*graph.Node, error) {
	partials, err := o.partials()
	if err != nil {
		return nil, err
	}
	product, err := derive.HessianTimes(ctx, partials, o.f.Params(), direction)
	if errors.Is(err, derive.ErrJump) {
		return differenceAlong(partials, o.f.Params(), direction), nil
	}
	return product, err
}

// Cost returns the rough number of floating-point operations in one Gradient.
func (o *Objective) Cost() float64 { return o.gradient.Cost() }

// Value returns the function's value at x.
func (o *Objective) Value(x []float64) float64 {
	if out := o.value.Run(x); out != nil {
		return out[0]
	}
	return math.NaN()
}

// Gradient returns the function's value at x, and writes its gradient into g.
func (o *Objective) Gradient(x, g []float64) float64 {
	out := o.gradient.Run(x)
	copy(g, out)
	if out != nil {
		return out[o.n]
	}
	return math.NaN()
}

// Hessian returns the matrix of second derivatives at x by rows, or nil if it cannot be compiled
// or the job is cancelled. The next call overwrites it.
func (o *Objective) Hessian(x []float64) []float64 { return o.hessian.runUnlessCancelled(x) }

// Expansion is Gradient, and also writes the Hessian into h, in one pass that shares their work.
func (o *Objective) Expansion(x, g, h []float64) float64 {
	out := o.expansion.Run(x)
	if out == nil {
		return math.NaN()
	}
	copy(g, out)
	copy(h, out[o.n+1:])
	return out[o.n]
}

// HessianCost returns the rough number of floating-point operations in one Hessian.
func (o *Objective) HessianCost() float64 { return o.hessian.Cost() }

// PrepareExpansion compiles what Expansion runs, and may do so beside other calls. An error waits for Expansion.
func (o *Objective) PrepareExpansion() { _, _ = o.expansion.compile() }

// ProductCost returns the rough number of floating-point operations in one HessianTimes at the point of the last.
func (o *Objective) ProductCost() float64 { return o.product.Cost() }

// HessianTimes writes the Hessian at x times v into dst, at the cost of a few gradients.
func (o *Objective) HessianTimes(dst, x, v []float64) {
	copy(dst, o.product.runUnlessCancelled(x, v...))
}

// Guarded returns the formula that is the number x where all guards hold, and NaN elsewhere.
func Guarded(x *graph.Node, guards []graph.Guard) *graph.Node {
	return graph.Where(Defined(guards), x, graph.Float(math.NaN()))
}

// Defined returns the formula that is 1 where all guards hold and 0 elsewhere.
// It leaves out missing values, which [Check] settles once.
func Defined(guards []graph.Guard) *graph.Node {
	var conditions []*graph.Node
	for _, g := range withoutImplied(guards) {
		if g.Need != graph.NeedPresent || g.When != nil && g.When.HasVar() {
			conditions = append(conditions, g.Holds())
		}
	}
	return all(conditions)
}

// withoutImplied leaves out the guards that what must be positive is not 0.
func withoutImplied(guards []graph.Guard) []graph.Guard {
	positive := map[graph.ID]bool{}
	for _, g := range guards {
		positive[g.Arg.ID] = positive[g.Arg.ID] || g.Need == graph.NeedPositive && g.When == nil
	}
	return slices.DeleteFunc(slices.Clone(guards), func(g graph.Guard) bool {
		return g.Need == graph.NeedNonZero && positive[g.Arg.ID]
	})
}

// all returns the formula that is 1 where every entry of every condition is.
func all(conditions []*graph.Node) *graph.Node {
	each := make([]*graph.Node, len(conditions))
	for i, c := range conditions {
		each[i] = graph.Reduce(op.Smallest, c, graph.All)
	}
	switch len(each) {
	case 0:
		return graph.One
	case 1:
		return each[0]
	}
	return graph.Apply(op.Min, each...)
}
