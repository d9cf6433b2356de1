package builtin

import (
	"slices"

	"gdsh/internal/interp/eval"
	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
	"gdsh/lang"
)

const stepsGroup = "Steps, differential equations and implicit values"

func steps() []eval.Builtin {
	return []eval.Builtin{{
		Signature: "iterate(next, from=, steps=, until=)", Group: stepsGroup, Run: iterate,
		Doc: "Moves the states in from to their next values, all together, for so many steps or until a condition " +
			"holds. step counts from 0, and may index data. The result has each state's history, and last.",
		Example: "iterate({w: w - 0.1*2*(w - 3)}, from={w: 0}, steps=4)",
	}, {
		Signature: "ode(rates, from=, at=, start=0, tol=1e-8)", Group: stepsGroup, Run: ode,
		Doc: "The solution, at the times at, of the differential equations whose states are from at the time start. " +
			"t is the time. The result has a field for each state.",
		Example: "ode({x: v, v: -x}, from={x: 1, v: 0}, at=[0, 1, pi])",
	}, {
		Signature: "root(equation, x, from=, over=)", Group: stepsGroup, Run: root,
		Doc:     "The x that meets the equation, entry by entry, looking from a start and within a range. nan if none.",
		Example: "root(E - 0.6*sin(E) == [1, 2], E)",
	}, {
		Signature: "integrate(f, x, low, high)", Group: stepsGroup, Run: integrate,
		Doc:     "The definite integral of f by x, to 1e-10. An end may be infinite, or a formula.",
		Example: "integrate(exp(-x^2), x, -inf, inf)",
	}, {
		Signature: "text(x)", Group: stepsGroup, Run: asText,
		Doc:     "x as it prints, as a text. Texts join with +.",
		Example: `for k in [1, 2] { "run" + text(k) + ".csv" }`,
	}}
}

// A system is the states of a loop or of differential equations, and the formulas that move them.
type system struct {
	graph.Body
	binder *eval.Binder
	clock  *graph.Node // step or t
}

// readSystem reads from= and the first argument. Steps are those of a loop.
func readSystem(c *eval.Call, kind op.Op, clock string, steps int) (*system, error) {
	s := &system{Body: graph.Body{Op: kind, Steps: steps}, clock: graph.Fresh(clock, graph.Shape{})}
	starts, err := s.readStarts(c)
	if err != nil {
		return nil, err
	}
	s.binder = c.NewBinder(append(slices.Clip(s.Own), s.clock)...)
	if kind == op.Iterate {
		s.binder.Counting(s.clock, steps)
	}
	for _, start := range starts {
		s.Given = append(s.Given, s.binder.Outside(start))
	}
	return s, s.readFormulas(c)
}

func (s *system) readStarts(c *eval.Call) (starts []eval.Math, err error) {
	from := c.Option("from")
	if from == nil {
		return nil, lang.Errorf(c.Span, "%s needs from=, which names the states and gives their starts", c.Name()).
			WithHint("for example: %s", c.Example())
	}
	v, err := from.Value()
	if err != nil {
		return nil, err
	}
	record, isRecord := v.(*eval.Record)
	if literal, ok := c.Args[0].Expr.(*lang.Record); ok && !isRecord && len(literal.Fields) == 1 {
		record = new(eval.Record).Add(literal.Fields[0].Name.Name, v)
	}
	if record == nil || len(record.Fields) == 0 {
		return nil, from.Errorf("from must be a record with a start for each state").
			WithHint("for example: %s", c.Example())
	}
	for _, field := range record.Fields {
		at := fieldSpan(from, field.Name)
		v, err := field.Value()
		if err != nil {
			return nil, err
		}
		start, err := c.Math(v, at)
		switch {
		case err != nil:
			return nil, err
		case field.Name == s.clock.Name || field.Name == "last" && s.Op == op.Iterate:
			return nil, lang.Errorf(at, "a state cannot be called %s, which %s has a use for", field.Name, c.Name())
		case !start.Node.Shape.Known() || start.Node.Shape.Len() == 0:
			return nil, lang.Errorf(at, "a state needs entries and a known size, and this is %s", start.Kind())
		}
		s.Own, starts = append(s.Own, graph.Fresh(field.Name, start.Node.Shape)), append(starts, start)
	}
	return starts, nil
}

// fieldSpan returns where a field of a record is written, or else the record.
func fieldSpan(record *eval.Arg, name string) lang.Span {
	if literal, ok := record.Expr.(*lang.Record); ok {
		for _, field := range literal.Fields {
			if field.Name.Name == name {
				return field.Name.Span().To(field.Value.Span())
			}
		}
	}
	return record.Span()
}

func (s *system) readFormulas(c *eval.Call) error {
	arg, what := c.Args[0], map[op.Op]string{op.Iterate: "next value", op.ODE: "rate"}[s.Op]
	v, err := s.binder.Eval(arg.Expr)
	if err != nil {
		return err
	}
	record, isRecord := v.(*eval.Record)
	if !isRecord {
		return arg.Errorf("this must be a record with the %s of each state, and it is %s", what, eval.KindOf(v)).
			WithHint("for example: %s", c.Example())
	}
	for _, name := range record.Names() {
		if !slices.ContainsFunc(s.Own, func(state *graph.Node) bool { return state.Name == name }) {
			return lang.Errorf(fieldSpan(arg, name), "%s has no start", lang.QuoteName(name)).
				WithHint("add it to from=")
		}
	}
	for _, state := range s.Own {
		name, at := lang.QuoteName(state.Name), fieldSpan(arg, state.Name)
		field, found := record.Field(state.Name)
		if !found {
			return arg.Errorf("the state %s has no %s", name, what).WithHint("give it one, or take it out of from=")
		}
		v, err := field.Value()
		if err != nil {
			return err
		}
		m, err := s.binder.Math(v, at)
		switch {
		case err != nil:
			return err
		case m.Node.Shape != state.Shape && !m.Node.Shape.IsScalar():
			return lang.Errorf(at, "%s starts as %s, and its %s is %s", name, state.Shape.Kind(), what, m.Kind()).
				WithHint("%s", shapeHint(s.Op))
		case m.Node.HasSymbolicSize():
			return lang.Errorf(at, "%s needs known sizes, and this has a symbolic one", c.Name())
		}
		s.Results = append(s.Results, s.binder.Inside(m))
	}
	return nil
}

func shapeHint(kind op.Op) string {
	if kind == op.Iterate {
		return "give the start that shape, or pick the entry of data for each step, as in y[step]"
	}
	return "give the start that shape"
}

func (s *system) domain() *graph.Domain { return graph.DomainFrom(graph.Wholly(s.binder.Guards())) }

// computed returns m as data if it is known, so that its parts do not each compute it again.
func computed(c *eval.Call, m eval.Math) (eval.Math, error) {
	if !m.IsKnown() {
		return m, nil
	}
	entries, err := c.Array(m, c.Span)
	if err != nil {
		return m, err
	}
	return eval.Math{Node: graph.Data(entries, "")}, nil
}
