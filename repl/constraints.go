package repl

import (
	"slices"

	"gdsh/autodiff"
	"gdsh/internal/interp/eval"
	"gdsh/internal/ir/graph"
	"gdsh/lang"
	"gdsh/optim"
)

// readConstrainedProblem is readProblem with subject_to. Unknowns that only the constraints have are variables too.
func readConstrainedProblem(c *eval.Call) (request, *constraintReader, error) {
	variables, err := namedVariables(c)
	if err != nil {
		return request{}, nil, err
	}
	f, err := readFunction(c, c.Args[0], variables)
	if err != nil {
		return request{}, nil, err
	}
	r := constraintReader{scope: c.Open(), f: f, listed: map[string]bool{}}
	unknowns := slices.Clone(f.Params())
	for _, p := range unknowns {
		r.listed[p.Name] = true
	}
	for _, name := range variables {
		if !r.listed[name] {
			unknowns = append(unknowns, r.scope.Unknown(name))
		}
	}
	r.scope = r.scope.WithUnknowns(unknowns...)
	if arg := c.Option("subject_to"); arg != nil {
		if err := r.scope.EachItem(arg.Expr, r.read); err != nil {
			return request{}, nil, err
		}
	}
	if f, err = r.widened(c.Span); err != nil {
		return request{}, nil, err
	}
	p, err := problemOf(c, f)
	return p, &r, err
}

type constraintReader struct {
	scope       *eval.Scope // in which the variables are unknowns
	f           *eval.Func
	constraints []*autodiff.Func
	names       []string        // of the constraints
	name        string          // of the field of a record that is being read, if any
	extra       []*graph.Node   // unknowns that f lacks
	listed      map[string]bool // the names of those, and of the parameters of f
}

func (r *constraintReader) read(v eval.Value, at lang.Span) error {
	if record, ok := v.(*eval.Record); ok && r.name == "" {
		return r.readRecord(record, at)
	}
	condition, err := r.scope.Function(v, at)
	if err != nil {
		return err
	}
	if err := optim.CheckConstraint(public(condition)); err != nil {
		return eval.Locate(err, at)
	}
	r.constraints, r.names = append(r.constraints, public(condition)), append(r.names, r.name)
	for _, p := range condition.Params() {
		if r.listed[p.Name] {
			continue
		}
		if name := lang.QuoteName(p.Name); r.f.Name != "" && r.scope.Lookup(p.Name) == nil {
			return lang.Errorf(at, "%s has no value and is not a parameter of %s", name, lang.QuoteName(r.f.Name)).
				WithHint("give %s a value, or make it a variable with sym %[1]s", name)
		}
		r.extra, r.listed[p.Name] = append(r.extra, p), true
	}
	return nil
}

func (r *constraintReader) readRecord(record *eval.Record, at lang.Span) error {
	defer func() { r.name = "" }()
	for _, field := range record.Fields {
		v, err := field.Value()
		if err != nil {
			return err
		}
		r.name = field.Name
		if err := eval.EachItem(v, at, r.read); err != nil {
			return err
		}
	}
	return nil
}

// widened returns f with the extra unknowns: in natural order for a formula, and after the parameters of a function.
func (r *constraintReader) widened(at lang.Span) (*eval.Func, error) {
	if len(r.extra) == 0 {
		return r.f, nil
	}
	params, unordered := slices.Concat(r.f.Params(), r.extra), true
	if r.f.Name == "" {
		sums := make([]*graph.Node, len(params))
		for i, p := range params {
			sums[i] = graph.Sum(p)
		}
		all, err := r.scope.Function(eval.Math{Node: graph.Add(sums...)}, at)
		if err != nil {
			return nil, err
		}
		params, unordered = all.Params(), all.Unordered || r.f.Unordered
	}
	return &eval.Func{Function: graph.NewFunction(params, r.f.Body(), r.f.Guards()), Unordered: unordered}, nil
}
