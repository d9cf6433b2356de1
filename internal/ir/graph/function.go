package graph

import (
	"context"
	"slices"
	"sync"

	"gdsh/internal/ir/array"
)

// Function is a formula with ordered parameters and the domain it was typed with.
// Its fields are hidden so that a public type can be defined as it and stay opaque.
type Function struct {
	params []*Node
	body   *Node
	guards []Guard
	varied []*Node
	origin Origin
	byName func() map[string]*Node // nil unless the parameters are many
}

// An Origin can make a function again from other named data.
type Origin interface {
	Rebuild(ctx context.Context, data map[string]*array.Array) (*Function, error)
}

// WithOrigin returns f with the record of how it was made. No function derived from the result inherits it.
func (f *Function) WithOrigin(origin Origin) *Function {
	g := *f
	g.origin = origin
	return &g
}

// Origin returns what WithOrigin recorded, or nil.
func (f *Function) Origin() Origin { return f.origin }

// NewFunction returns the function of params, which are Var nodes, that is body wherever all guards hold.
func NewFunction(params []*Node, body *Node, guards []Guard) *Function {
	const many = 64
	f := &Function{params: params, body: body, guards: guards}
	if len(params) >= many {
		f.byName = sync.OnceValue(func() map[string]*Node {
			byName := make(map[string]*Node, len(params))
			for _, p := range slices.Backward(params) {
				byName[p.Name] = p
			}
			return byName
		})
	}
	return f
}

// Params returns the Var nodes of the parameters. A point holds their entries in this order, matrices by rows.
func (f *Function) Params() []*Node { return f.params }

// ParamNames returns the names of the parameters in order.
func (f *Function) ParamNames() []string {
	names := make([]string, len(f.params))
	for i, p := range f.params {
		names[i] = p.Name
	}
	return names
}

// Param returns the parameter of that name, or nil.
func (f *Function) Param(name string) *Node {
	if f.byName != nil {
		return f.byName()[name]
	}
	if i := slices.IndexFunc(f.params, func(p *Node) bool { return p.Name == name }); i >= 0 {
		return f.params[i]
	}
	return nil
}

// Body returns the formula.
func (f *Function) Body() *Node { return f.body }

// Guards returns the conditions under which f is defined, leaving out those that always hold.
func (f *Function) Guards() []Guard { return f.guards }

// WithBody returns a function with the parameters and domain of f.
func (f *Function) WithBody(body *Node) *Function {
	return &Function{params: f.params, body: body, guards: f.guards, varied: f.varied, byName: f.byName}
}

// Derived is WithBody for a body that is a derivative of f by vars.
func (f *Function) Derived(body *Node, vars []*Node) *Function {
	g := f.WithBody(body)
	g.varied = slices.Concat(f.varied, vars)
	return g
}

// Varied returns the variables that f is a derivative by. A factor free of them that is zero makes its product zero.
func (f *Function) Varied() []*Node { return f.varied }

// Len returns the number of entries in a point. The sizes of the parameters must be known.
func (f *Function) Len() int { return TotalLen(f.params) }

// TotalLen returns the number of entries in all of nodes, whose sizes must be known.
func TotalLen(nodes []*Node) int {
	total := 0
	for _, n := range nodes {
		total += n.Shape.Len()
	}
	return total
}

// Free returns the unknowns in f that are not its parameters.
func (f *Function) Free() []*Node {
	isParam := Dependents(f.params)
	return slices.DeleteFunc(Vars(f.Roots()...), func(v *Node) bool { return isParam[v.ID] })
}
