package problem

import (
	"errors"
	"fmt"
	"slices"

	"gdsh/internal/ir/graph"
	"gdsh/internal/sym/format"
)

// Join returns f with the guards of constraints added, and after its own parameters those that only they have.
func Join(f *graph.Function, constraints []*graph.Function) (*graph.Function, error) {
	if f == nil || len(constraints) == 0 {
		return f, nil
	}
	params, guards := slices.Clone(f.Params()), slices.Clone(f.Guards())
	shapes := map[string]graph.Shape{}
	for _, p := range params {
		shapes[p.Name] = p.Shape
	}
	for _, c := range constraints {
		if c == nil || c.Body() == nil {
			return nil, errors.New("a constraint is nil")
		}
		for _, p := range c.Params() {
			if shape, known := shapes[p.Name]; !known {
				params, shapes[p.Name] = append(params, p), p.Shape
			} else if shape != p.Shape {
				return nil, fmt.Errorf("%s has the shape %v in the function but %v in a constraint",
					format.Text(p), shape, p.Shape)
			}
		}
		if c.Body().HasSymbolicSize() {
			return nil, fmt.Errorf("the constraint %s has a size with no value", ShortText(c.Body()))
		}
		guards = append(guards, c.Guards()...)
	}
	return graph.NewFunction(params, f.Body(), guards), nil
}
