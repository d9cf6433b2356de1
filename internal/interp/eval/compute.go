package eval

import (
	"cmp"
	"slices"
	"sync"

	"gdsh/internal/exec/vm"
	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
	"gdsh/internal/sym/stabilize"
	"gdsh/internal/verify/precise"
	"gdsh/lang"
)

// compute calls f on known numbers by running it. That spares rebuilding a large graph with them in, and keeps
// rounded ones from being folded into a small one, where nothing could repair what they lose.
// It declines whatever needs more than that: formulas, symbolic sizes, arrays for numbers, missing values.
func (s *Scope) compute(f *Func, args map[string]argument) (result Math, done bool, err error) {
	staysExact := f.Body().Shape.IsScalar()
	for _, p := range f.Params() {
		m, isMath := args[p.Name].value.(Math)
		if !isMath || !m.IsKnown() || m.Node.Shape != p.Shape {
			return result, false, nil
		}
		staysExact = staysExact && m.Node.IsExact()
	}
	c := s.compiledForm(f)
	if len(args) == 0 || !c.runs || !c.large && (staysExact || c.precise() == nil) {
		return result, false, nil
	}
	var x []float64
	for _, p := range f.Params() {
		entries, err := s.Array(args[p.Name].value, args[p.Name].at)
		if err != nil || entries.HasMissing() {
			return result, false, err
		}
		x = append(x, entries.Data...)
	}
	program, err := c.program()
	if err != nil {
		return result, false, Locate(err, args[f.Params()[0].Name].at)
	}
	entries := make([]float64, f.Body().Shape.Len())
	machine := program.NewMachine()
	err = machine.RunContext(s.ctx, x, entries)
	err = cmp.Or(err, machine.Failure(entries))
	entries = c.precise().Refine(s.ctx, x, entries)
	result = Numbers(f.Body().Shape.Array(entries), "")
	s.warnIfSingular(machine.MetSingular(), entries, args[f.Params()[0].Name].at)
	result.Bool = f.isBool
	return result, true, err
}

// lossyAsCalled returns c as a formula if, at these rounded numbers, its body would lose digits as it is worked out.
func (s *Scope) lossyAsCalled(c *Closure, args map[string]argument, at lang.Span) *Func {
	values, anyRounded := map[string]float64{}, false
	for name, arg := range args {
		m, isMath := arg.value.(Math)
		if !isMath || m.Node.Op != op.Number || m.Domain != nil {
			return nil
		}
		values[name], anyRounded = m.Node.Value.Float64(), anyRounded || !m.Node.IsExact()
	}
	if !anyRounded || !s.isArithmetic(c, map[*Closure]bool{}) {
		return nil
	}
	f, err := s.lower(c, at)
	if err != nil || f.Body().HasArray() || len(f.Free()) > 0 || isTrusted(graph.EstimateAt(f.Body(), values)) {
		return nil
	}
	return f
}

// isArithmetic reports whether c calls only functions that work entry by entry, and so means the same on unknowns.
func (s *Scope) isArithmetic(c *Closure, seen map[*Closure]bool) bool {
	only := true
	seen[c] = true
	inspectNames(c.def.Body, func(n lang.Node) bool {
		if call, isCall := n.(*lang.Call); isCall && only {
			name, isName := call.Func.(*lang.Name)
			if !isName {
				only = false
			} else if inner, isClosure := s.in.globals[name.Name].(*Closure); isClosure {
				only = seen[inner] || s.isArithmetic(inner, seen)
			} else {
				only = s.in.builtins[name.Name] != nil && s.in.builtins[name.Name].Group == Elementary
			}
		}
		return only
	})
	return only
}

// compiled is what a statement keeps of a function that it calls, since it may call it often.
type compiled struct {
	runs, large bool
	program     func() (*vm.Program, error)
	precise     func() *precise.Formula
}

func (t *task) compiledForm(f *Func) *compiled {
	if c := t.compiled[f.Function]; c != nil {
		return c
	}
	if len(t.compiled) == mostCompiled || t.compiled == nil {
		t.compiled = map[*graph.Function]*compiled{}
	}
	hasGaps := slices.ContainsFunc(f.Guards(), func(g graph.Guard) bool { return g.Need == graph.NeedPresent })
	t.compiled[f.Function] = &compiled{
		runs:  !f.Body().HasSymbolicSize() && len(f.Free()) == 0 && !hasGaps,
		large: isLarge(f.Body()),
		program: sync.OnceValues(func() (*vm.Program, error) {
			return vm.Compile(t.ctx, f.Params(), []*graph.Node{stabilize.Strict(f.Function)})
		}),
		precise: sync.OnceValue(func() *precise.Formula { return precise.Compile(f.Function) }),
	}
	return t.compiled[f.Function]
}

const mostCompiled = 16

// isLarge reports whether n has more operations than a constant may have and stay exact.
func isLarge(n *graph.Node) bool {
	visits := 0
	return len(graph.OrderWithin(func(*graph.Node) bool {
		visits++
		return visits < 100*maxExactSize
	}, n)) > maxExactSize
}
