package eval

import (
	"errors"
	"slices"

	"gdsh/internal/ir/array"
	"gdsh/internal/ir/graph"
	"gdsh/lang"
)

// PutIn returns f with values in place of those unknowns, parameters or not, that have their names.
func (s *Scope) PutIn(f *graph.Function, values map[string]*array.Array) (*graph.Function, error) {
	params, args := slices.Clone(f.Params()), map[string]argument{}
	for _, v := range f.Free() {
		if values[v.Name] != nil {
			params = append(params, v)
		}
	}
	for name, value := range values {
		args[name] = argument{value: Numbers(value, lang.QuoteName(name))}
	}
	widened := graph.NewFunction(params, f.Body(), f.Guards()).Derived(f.Body(), f.Varied())
	bound, err := s.bind(&Func{Function: widened}, args)
	if mistake, ok := errors.AsType[*lang.Error](err); ok {
		return nil, errors.New(mistake.Message) // there is no source to point into
	}
	if err != nil {
		return nil, err
	}
	return bound.Function, nil
}
