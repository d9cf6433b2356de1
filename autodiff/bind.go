package autodiff

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"gdsh/internal/interp/eval"
	"gdsh/internal/ir/array"
	"gdsh/internal/ir/graph"
)

// values are numbers and arrays by name.
type values = map[string]*array.Array

// A recipe is how a Func was made, from a syntax tree and data.
type recipe struct {
	data  values
	names *eval.Interpreter // as the source left them; nothing runs in it again
	build func(ctx context.Context, data values) (*Func, error)
}

// Rebuild implements graph.Origin.
func (r *recipe) Rebuild(ctx context.Context, data values) (*graph.Function, error) {
	f, err := r.build(ctx, updated(r.data, data))
	return f.inner(), err
}

// updated returns old with the new value of each name that has one.
func updated(old, latest values) values {
	all := values{}
	for name, value := range old {
		all[name] = cmp.Or(latest[name], value)
	}
	return all
}

// recipe returns that of f. One that the shell made has no data, and can only be what it is.
func (f *Func) recipe() *recipe {
	if r, ok := f.inner().Origin().(*recipe); ok {
		return r
	}
	return &recipe{build: func(context.Context, values) (*Func, error) { return f, nil }}
}

// then returns what step makes of f, with the recipe that takes that step again.
func (f *Func) then(ctx context.Context, step func(context.Context, *Func) (*Func, error)) (*Func, error) {
	next, err := step(ctx, f)
	if err != nil {
		return nil, err
	}
	first := f.recipe()
	return next.made(&recipe{first.data, first.names, func(ctx context.Context, data values) (*Func, error) {
		again, err := first.build(ctx, data)
		if err != nil {
			return nil, err
		}
		return again.then(ctx, step)
	}}), nil
}

func (f *Func) made(r *recipe) *Func { return (*Func)(f.inner().WithOrigin(r)) }

// Bind returns f with new data, without parsing its source again. Each name is either one that Parse had data for,
// whose sizes may now differ, or an unknown of f, which then is one no longer.
func (f *Func) Bind(ctx context.Context, data ...Data) (*Func, error) {
	given, err := byName(data)
	if err != nil {
		return nil, err
	}
	r, unknowns := f.recipe(), values{}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		isNamed := func(v *graph.Node) bool { return v.Name == name }
		switch {
		case slices.ContainsFunc(slices.Concat(f.inner().Params(), f.inner().Free()), isNamed):
			unknowns[name] = given[name]
			delete(given, name)
		case r.data[name] == nil:
			return nil, fmt.Errorf("%q is neither data nor an unknown of the function", name)
		}
	}
	if len(given) > 0 {
		rebuilt, err := r.Rebuild(ctx, given)
		if err != nil {
			return nil, err
		}
		f = (*Func)(rebuilt)
	}
	if len(unknowns) == 0 {
		return f, nil
	}
	return f.then(ctx, func(ctx context.Context, f *Func) (*Func, error) {
		bound, err := eval.New().Scope(ctx).PutIn(f.inner(), unknowns)
		return (*Func)(bound), err
	})
}
