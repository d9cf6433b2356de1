package eval

import (
	"maps"
	"slices"

	"gdsh/internal/ir/graph"
	"gdsh/lang"
)

// maxSteps bounds the operations that one statement may spell out, by comprehensions and calls.
// An operation on a whole array is one step.
const maxSteps = 10_000_000

// These limits keep every recursion, here and in the passes over a graph, well inside the stack.
const (
	maxNesting      = 10_000  // expressions within one another, through all calls
	maxFormulaDepth = 250_000 // operations within one another, however the formula was put together
)

// step counts one operation, and now and then looks for an interrupt.
func (t *task) step(at lang.Node) error {
	t.steps++
	switch {
	case t.steps > maxSteps:
		return tooManySteps(at.Span())
	case t.steps%256 == 0:
		return t.ctx.Err()
	}
	return nil
}

// spendOnBinding counts the work of putting formulas into f, by which a few statements can double a graph many times.
func (t *task) spendOnBinding(f *Func, b graph.Binding, at lang.Span) error {
	const passes = 4 // over the graph, to find its unknowns and sizes and to rebuild it
	if slices.ContainsFunc(slices.Collect(maps.Values(b.Values)), (*graph.Node).HasVar) {
		t.steps += passes * len(graph.Order(f.Body()))
	}
	if t.steps > maxSteps {
		return tooManySteps(at)
	}
	return nil
}

func tooManySteps(at lang.Span) error {
	return lang.Errorf(at, "this spells out more than %d operations", maxSteps).
		WithHint("work on whole vectors instead, as in sum(x^2): that is one operation at any size")
}

// evalWithinLimits returns the value of e, which has parts.
func (s *Scope) evalWithinLimits(e lang.Expr) (Value, error) {
	if err := s.step(e); err != nil {
		return nil, err
	}
	if s.nesting >= maxNesting {
		return nil, lang.Errorf(e.Span(), "with the calls that lead here, this is nested more than %d deep", maxNesting)
	}
	s.nesting++
	v, err := s.compound(e)
	s.nesting--
	if err == nil && depthOf(v) > maxFormulaDepth {
		return nil, lang.Errorf(e.Span(), "this formula has more than %d operations within one another",
			maxFormulaDepth)
	}
	return v, err
}

func depthOf(v Value) int {
	switch v := v.(type) {
	case Math:
		return v.Node.Depth()
	case *Func:
		return v.Body().Depth()
	}
	return 0
}

// room is what a value may still hold of lists and records, which assignments can nest and double without end.
type room struct{ items, levels int }

func (r *room) enter(items int, at lang.Span) error {
	r.items, r.levels = r.items-items, r.levels-1
	switch {
	case r.levels < 0:
		return lang.Errorf(at, "this has lists or records nested more than %d deep", lang.MaxDepth)
	case r.items < 0:
		return lang.Errorf(at, "this has more than %d items in its lists and records", maxSteps)
	}
	return nil
}

func (r *room) leave() { r.levels++ }
