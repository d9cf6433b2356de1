package builtin

import (
	"math"
	"slices"

	"gdsh/internal/interp/eval"
	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
	"gdsh/lang"
)

func ode(c *eval.Call) (eval.Value, error) {
	const tightest, loosest = 1e-13, 1e-2
	tolerance := c.NumberOption("tol", graph.DefaultTolerance, "from 1e-13 to 0.01",
		func(x float64) bool { return tightest <= x && x <= loosest })
	if c.Err() != nil {
		return nil, c.Err()
	}
	s, err := readSystem(c, op.ODE, "t", 0)
	if err != nil {
		return nil, err
	}
	start, times, err := readTimes(c)
	if err != nil {
		return nil, err
	}
	b := s.Body
	b.Own, b.Tolerance = append(slices.Clip(b.Own), s.clock), tolerance
	b.Given = append(b.Given, s.binder.Outside(start), graph.Flatten(times.Node))
	if err := eval.CheckLen(c.Span, graph.Vector(graph.Fixed(b.Offset(len(b.Results))))); err != nil {
		return nil, err
	}
	solution, err := computed(c, eval.Math{Node: b.Node(), Domain: s.domain()})
	if err != nil {
		return nil, err
	}
	result := &eval.Record{}
	for i, state := range b.States() {
		field := eval.Math{Node: b.History(solution.Node, i), Domain: graph.Intersect(solution.Domain, times.Domain)}
		if times.Node.Shape.IsScalar() {
			field.Node = b.Last(solution.Node, i)
		}
		result.Add(state.Name, field)
	}
	if solution.IsKnown() && !times.Node.Shape.IsScalar() {
		trajectory := &Trajectory{Clock: s.clock.Name, states: b.States(), times: times.Node, record: result}
		trajectory.attach()
	}
	return result, nil
}

func readTimes(c *eval.Call) (start, times eval.Math, err error) {
	at := c.Option("at")
	if at == nil {
		return start, times, lang.Errorf(c.Span, "ode needs at=, the times at which to give the solution").
			WithHint("for example: at=linspace(0, 10, 101)")
	}
	v, err := at.Value()
	if r, isRange := v.(eval.Range); isRange {
		return start, times, at.Errorf("at must be the times themselves, and this is a range").
			WithHint("write at=linspace(%g, %g, 101)", r.Low, r.High)
	}
	if err == nil {
		times, err = at.Math()
	}
	if err != nil {
		return start, times, err
	}
	if shape := times.Node.Shape; shape.Rank == 2 || !shape.Known() {
		return start, times, at.Errorf("at must be a number or a vector of known size, and this is %s", times.Kind())
	}
	start = eval.Int(0)
	if arg := c.Option("start"); arg != nil {
		start, err = arg.Math()
		if err == nil && !start.Node.Shape.IsScalar() {
			err = arg.Errorf("start is the time of the start, so it must be a number, and this is %s", start.Kind())
		}
	}
	if err == nil && times.IsKnown() {
		v, err = c.Force(times, at.Span())
		if err != nil {
			return start, times, err
		}
		times = v.(eval.Math)
		if slices.ContainsFunc(times.Array().Data, func(t float64) bool { return math.IsInf(t, 0) }) {
			err = at.Errorf("a time cannot be infinite")
		}
	}
	return start, times, err
}
