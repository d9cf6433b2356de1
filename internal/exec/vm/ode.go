package vm

import (
	"context"
	"math"
	"slices"
	"sync"

	"gdsh/internal/exec/ode"
	"gdsh/internal/ir/graph"
	"gdsh/internal/linalg/simd"
	"gdsh/internal/sym/derive"
)

// equation is the routine of an ODE. Its functions take the states, the time and then the inputs.
type equation struct {
	body     *graph.Inner
	rates    *Loop
	horizon  *Loop                 // takes the time, the direction and the inputs; nil if nothing jumps
	events   []*Loop               // as in the body
	jacobian func() (*Loop, error) // compiles on first use, which only a stiff system comes to
}

func compileODE(ctx context.Context, body *graph.Inner) (e *equation, err error) {
	e = &equation{body: body}
	states, vars := body.States(), slices.Concat(body.Own, body.Inputs)
	e.rates, err = compileFunction(ctx, vars, body.Results)
	if err != nil {
		return nil, err
	}
	for _, formula := range body.Events {
		event, err := compileFunction(ctx, vars, []*graph.Node{formula})
		if err != nil {
			return nil, err
		}
		e.events = append(e.events, event)
	}
	e.jacobian = sync.OnceValues(func() (*Loop, error) {
		ctx := context.Background() // the result outlives any one call
		jacobian, err := derive.JacobianOfAll(ctx, body.Results, states)
		if err != nil {
			return nil, err
		}
		return compileFunction(ctx, vars, []*graph.Node{jacobian})
	})
	time, direction := body.Own[len(states)], graph.Fresh("", graph.Shape{})
	horizon, err := derive.Horizon(ctx, body.Results, states, time, direction)
	if horizon != nil {
		vars := slices.Concat([]*graph.Node{time, direction}, body.Inputs)
		e.horizon, err = compileFunction(ctx, vars, []*graph.Node{horizon})
	}
	return e, err
}

func (e *equation) cost(results int) int {
	const usualRates = 1000 // evaluations in a solution
	return usualRates*e.rates.Cost() + results
}

// An odeCall solves an equation.
type odeCall struct {
	*equation
	solver          *ode.Solver
	rate, horizonAt *Runner
	jacobianAt      func(t float64, y []float64) []float64
	initial, times  []float64 // initial ends with the time of the start
}

func (e *equation) newCall() call {
	n := e.rates.stateLen
	c := &odeCall{equation: e, rate: e.rates.NewRunner(), initial: make([]float64, n+1)}
	system := ode.System{
		Rate:     func(t float64, y, rate []float64) { copy(rate, evaluateRate(c.rate, t, y)) },
		Jacobian: c.linearise, Cost: e.rates.Cost(),
	}
	if e.horizon != nil {
		c.horizonAt = e.horizon.NewRunner()
		system.Horizon = func(t, direction float64) float64 {
			c.horizonAt.fixed()[1] = direction
			return c.horizonAt.evaluateAt(t)[0]
		}
	}
	if len(e.events) > 0 {
		system.Events = &ode.Events{Sides: c.function(e.events[0]), Delays: c.function(e.events[1])}
	}
	c.solver = ode.NewSolver(system, n, e.body.Tolerance)
	return c.run
}

func evaluateRate(r *Runner, t float64, y []float64) []float64 {
	point := r.fixed()
	point[copy(point, y)] = t
	return r.evaluate()
}

func (c *odeCall) inputs() []float64 { return c.rate.fixed()[len(c.initial):] }

// function returns a way to evaluate a function that is not needed at every stage.
func (c *odeCall) function(loop *Loop) func(t float64, y []float64) []float64 {
	r := loop.NewRunner()
	return func(t float64, y []float64) []float64 {
		copy(r.fixed()[len(c.initial):], c.inputs())
		return evaluateRate(r, t, y)
	}
}

func (c *odeCall) linearise(t float64, y, jacobian []float64) error {
	if c.jacobianAt == nil {
		loop, err := c.jacobian()
		if err != nil {
			return err
		}
		c.jacobianAt = c.function(loop)
	}
	copy(jacobian, c.jacobianAt(t, y))
	return nil
}

func (c *odeCall) run(ctx context.Context, out []float64, args []window) error {
	own, n := len(c.body.Own), c.rates.stateLen
	c.times = slices.Grow(c.times[:0], args[own].rows)[:args[own].rows]
	pack(c.initial, args[:own])
	pack(c.times, args[own:own+1])
	pack(c.inputs(), args[own+1:])
	c.rate.machine.watch(ctx)
	if c.horizonAt != nil {
		copy(c.horizonAt.fixed()[2:], c.inputs())
	}
	simd.Fill(out, math.NaN())
	return c.solver.Solve(ctx, c.initial[n], c.initial[:n], c.times, func(i int, y []float64) {
		history := out
		for _, state := range args[:own-1] {
			size := state.rows * state.cols
			copy(history[i*size:], y[:size])
			history, y = history[len(c.times)*size:], y[size:]
		}
	})
}
