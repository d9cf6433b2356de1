package builtin

import (
	"slices"

	"gdsh/internal/exec/vm"
	"gdsh/internal/interp/eval"
	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
	"gdsh/lang"
)

const (
	// maxLoopSteps keeps the count of a loop's work within an int.
	maxLoopSteps = 1 << 40
	// stepsUntil is how long a loop without steps= may wait for until=.
	stepsUntil = 10_000_000
	// smallHistory is the most entries that a loop keeps whether or not they are asked for.
	smallHistory = 1 << 22
)

func iterate(c *eval.Call) (eval.Value, error) {
	until, count := c.Option("until"), c.CountOption("steps", stepsUntil, 0, maxLoopSteps)
	if c.Err() != nil {
		return nil, c.Err()
	}
	if until == nil && c.Option("steps") == nil {
		return nil, lang.Errorf(c.Span, "iterate needs steps= or until=").WithHint("for example: %s", c.Example())
	}
	s, err := readSystem(c, op.Iterate, "step", count)
	if err != nil {
		return nil, err
	}
	if until == nil {
		return s.loopResult(c, s.loop())
	}
	b, err := s.stopped(c, until)
	if err != nil {
		return nil, err
	}
	return s.loopResult(c, b)
}

// loop returns the body with its rows, and with the step as one more state if it or any of also reads that.
func (s *system) loop(also ...*graph.Node) graph.Body {
	b := s.Body
	if slices.ContainsFunc(graph.Vars(slices.Concat(b.Results, also)...), s.clock.Same) {
		b.Own, b.Given = append(slices.Clip(b.Own), s.clock), append(slices.Clip(b.Given), graph.Zero)
		b.Results = append(slices.Clip(b.Results), graph.Add(s.clock, graph.One))
	}
	b.Own, b.Given = slices.Concat(b.Own, s.binder.Rows), slices.Concat(b.Given, s.binder.Sequences)
	b.Kept = make([]bool, len(b.Results))
	return b
}

// stopped returns the loop with as many steps as come before the condition holds.
func (s *system) stopped(c *eval.Call, until *eval.Arg) (graph.Body, error) {
	m, err := s.binder.Formula(until.Expr)
	if err != nil {
		return graph.Body{}, err
	}
	if !m.Bool || !m.Node.Shape.IsScalar() {
		return graph.Body{}, until.Errorf("until must be one condition, and this is %s", m.Kind()).
			WithHint("for example: until=abs(g) < 1e-6, or until=norm(g) < 1e-6 for a vector")
	}
	b := s.loop(m.Node)
	own := graph.Dependents(b.Own)
	for _, v := range graph.Vars(slices.Concat(b.Given, b.Results, []*graph.Node{m.Node})...) {
		if !own[v.ID] {
			return b, until.Errorf("until= needs known values, and %s has none", lang.QuoteName(v.Name)).
				WithHint("give it a value, or give steps= alone")
		}
	}
	taken, err := vm.StepsUntil(c.Context(), b, m.Node)
	if err == nil && taken == b.Steps && c.Option("steps") == nil {
		err = until.Errorf("this did not come to hold in %d steps", taken).
			WithHint("give steps= to see the first steps, or to allow more")
	}
	for i := len(b.Results); i < len(b.Own); i++ {
		b.Given[i] = graph.RowsOf(b.Given[i], graph.Whole(graph.Fixed(taken)))
	}
	b.Steps = taken
	return b, err
}

// loopResult returns the record of the loop b. A long history is a loop of its own, which runs only if it is used.
func (s *system) loopResult(c *eval.Call, b graph.Body) (eval.Value, error) {
	states, domain := s.States(), s.domain()
	isSmall := float64(b.Steps+1)*float64(graph.TotalLen(states)) <= smallHistory
	keeping := func(first, count int) graph.Body {
		kept := b
		kept.Kept = make([]bool, len(b.Results))
		copy(kept.Kept[first:], slices.Repeat([]bool{true}, count))
		return kept
	}
	whole, ends := keeping(0, len(states)), b
	last := eval.Math{Node: ends.Node(), Domain: domain}
	if last.IsKnown() && isSmall {
		ends, last.Node = whole, whole.Node()
	}
	last, err := computed(c, last)
	if err != nil {
		return nil, err
	}
	result, final := &eval.Record{}, &eval.Record{}
	for i, state := range states {
		final.Add(state.Name, eval.Math{Node: ends.Last(last.Node, i), Domain: last.Domain})
		switch {
		case !isSmall:
			result.AddBulky(state.Name, func() (eval.Value, error) {
				one := keeping(i, 1)
				history := eval.Math{Node: one.History(one.Node(), i), Domain: domain}
				return history, eval.CheckLen(c.Span, history.Node.Shape)
			})
		case last.IsKnown():
			result.Add(state.Name, eval.Math{Node: whole.History(last.Node, i)})
		default:
			result.Add(state.Name, eval.Math{Node: whole.History(whole.Node(), i), Domain: domain})
		}
	}
	if last.IsKnown() {
		trajectory := &Trajectory{Clock: s.clock.Name, states: states, steps: b.Steps, record: result}
		trajectory.attach()
	}
	return result.Add("last", final), nil
}
