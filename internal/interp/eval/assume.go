package eval

import (
	"slices"

	"gdsh/internal/ir/graph"
	"gdsh/lang"
)

// Assumptions reads the option assume: a comparison or a list of them, on the unknowns of f and on names declared
// by sym. [graph.Function.Assuming] accepts the result.
func (c *Call) Assumptions(f *Func) ([]*graph.Function, error) {
	arg := c.Option("assume")
	if arg == nil {
		return nil, nil
	}
	unknowns := graph.Vars(slices.Concat(f.Params(), f.Roots())...)
	r := assumptionReader{scope: c.Open().WithUnknowns(unknowns...), f: f.Function}
	for _, v := range unknowns {
		r.names = append(r.names, v.Name)
	}
	err := r.scope.EachItem(arg.Expr, r.read)
	return r.conditions, err
}

type assumptionReader struct {
	scope      *Scope
	f          *graph.Function
	names      []string // of the unknowns of f
	conditions []*graph.Function
}

func (r *assumptionReader) read(v Value, at lang.Span) error {
	m, err := r.scope.Math(v, at)
	if err != nil {
		return err
	}
	if !m.Bool && !m.Node.IsCondition() {
		return lang.Errorf(at, "an assumption must be a comparison, such as a >= 0")
	}
	if m.IsKnown() {
		return r.checkKnown(m, at)
	}
	condition := formulaFunc(m).Function
	for _, name := range condition.ParamNames() {
		if !slices.Contains(r.names, name) && r.scope.Lookup(name) == nil {
			return NoSuch(at, "unknown", name, r.names)
		}
	}
	r.conditions = append(r.conditions, condition)
	_, err = r.f.Assuming(condition)
	return Locate(err, at)
}

func (r *assumptionReader) checkKnown(m Math, at lang.Span) error {
	truths, err := r.scope.Array(m, at)
	if err == nil && slices.ContainsFunc(truths.Data, func(truth float64) bool { return truth != 1 }) {
		return lang.Errorf(at, "this assumption is false").WithHint("if a name in it has a value, drop that with sym")
	}
	return err
}
