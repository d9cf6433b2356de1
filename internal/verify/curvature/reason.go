package curvature

import (
	"fmt"
	"slices"
	"strings"

	g "gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
	"gdsh/internal/sym/format"
)

// reasonWidth is the length from which a reason takes in no further steps.
const reasonWidth = 170

// saying returns a step that draws a conclusion from s, or nil if s is. Nodes and signs in args are spelt when needed.
func (s *step) saying(format string, args ...any) *step {
	if s == nil {
		return nil
	}
	return &step{parts: []*step{s}, say: func() string {
		spelt := slices.Clone(args)
		for i, arg := range args {
			switch arg := arg.(type) {
			case *g.Node:
				spelt[i] = brief(arg)
			case Sign:
				spelt[i] = arg.Pick("convex", "concave")
			}
		}
		return fmt.Sprintf(format, spelt...)
	}}
}

// fact returns a step that rests on no other.
func fact(format string, args ...any) *step { return (&step{}).saying(format, args...) }

// blunted returns s without its claims of strictness.
func (s *step) blunted() *step {
	if s == nil {
		return nil
	}
	return &step{parts: []*step{s}, blunt: true}
}

// walk visits the distinct steps of a proof from the top, and goes under those for which visit is true.
func (s *step) walk(visit func(*step) bool) {
	seen := map[*step]bool{}
	for stack := []*step{s}; len(stack) > 0; {
		top := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		if !seen[top] && visit(top) {
			for _, part := range slices.Backward(top.parts) {
				stack = append(stack, part)
			}
		}
		seen[top] = true
	}
}

// explain returns the leading lines of a proof as one sentence, or otherwise if it has none.
func explain(top *step, otherwise string) string {
	var lines []string
	var last *step
	length, cut := 0, false
	top.walk(func(s *step) bool {
		if s.say != nil && length >= reasonWidth {
			cut = true
		} else if s.say != nil {
			if line := s.say(); !slices.Contains(lines, line) {
				lines, length, last = append(lines, line), length+len(line), s
			}
		}
		return !cut
	})
	switch {
	case cut:
		lines = append(lines, "and so on")
	case len(lines) == 0:
		return otherwise
	case len(lines) == 1 && last.because != nil: // alone, a known fact would only repeat the claim
		return lines[0] + ", since " + last.because()
	}
	return strings.Join(lines, "; ")
}

// conditions returns the words that open a proof with the ranges and guards that it may rest on, or nothing.
func (p *prover) conditions(params []*g.Node) string {
	const most = 4
	var texts []string
	unknowns := g.Vars(append(slices.Clone(params), p.root)...)
	for _, v := range unknowns {
		if text := p.boundsText(v); text != "" {
			texts = append(texts, text)
		}
	}
	zeros, others := g.Equalities(p.guards)
	for _, zero := range zeros {
		if !isMultiple(zero, g.Vars(zero)[0]) {
			texts = append(texts, brief(zero)+" = 0")
		}
	}
	for _, guard := range others {
		// A guard on a multiple of one unknown is among its bounds.
		vars := g.Vars(guard.Arg)
		if len(vars) > 0 && len(texts) <= most && (guard.Need == g.NeedNonZero || !isMultiple(guard.Arg, vars[0])) {
			texts = append(texts, brief(guard.Arg)+[...]string{" > 0", " ≥ 0", " ≠ 0"}[guard.Need])
		}
	}
	switch {
	case len(texts) == 0:
		return ""
	case len(texts) > most:
		return "on the domain and range given, "
	}
	return "for " + strings.Join(texts, " and ") + ", "
}

// boundsText spells the range of an unknown, or is empty if that is the whole line.
func (p *prover) boundsText(v *g.Node) string {
	if !v.Shape.IsScalar() && v.Shape.Len() > 0 {
		if _, own := p.ends[g.Item(v, 0).ID]; own {
			return brief(v) + " in its ranges"
		}
	}
	s := p.stretchOf(v)
	relation := func(end *g.Node, strict, weak string) string {
		isOpen := end.IsZero() && p.span(v).NonZero || slices.ContainsFunc(p.guards, func(guard g.Guard) bool {
			return guard.Need == g.NeedPositive && isMultiple(guard.Arg, v) &&
				put(guard.Arg, v, g.Broadcast(end, v.Shape)).IsZero()
		})
		if isOpen {
			return strict
		}
		return weak
	}
	switch {
	case s.lo == nil && s.hi == nil:
		return ""
	case s.hi == nil:
		return brief(v) + relation(s.lo, " > ", " ≥ ") + brief(s.lo)
	case s.lo == nil:
		return brief(v) + relation(s.hi, " < ", " ≤ ") + brief(s.hi)
	case s.lo.Same(s.hi):
		return brief(v) + " = " + brief(s.lo)
	}
	return brief(s.lo) + relation(s.lo, " < ", " ≤ ") + brief(v) + relation(s.hi, " < ", " ≤ ") + brief(s.hi)
}

// brief spells n, with the rationals that stand for rounded numbers written as those.
func brief(n *g.Node) string {
	return format.Brief(g.Rewrite([]*g.Node{n}, func(m *g.Node) *g.Node {
		if m.Op == op.Number && m.IsExact() && m.Value.Rat().Num().BitLen() > 44 && !m.Value.IsWhole() {
			return g.Float(m.Value.Float64())
		}
		return m
	})[0])
}

// nameOf returns what a reason calls n.
func (p *prover) nameOf(n *g.Node) any {
	if p.root != nil && n.Same(p.root) {
		return "f"
	}
	return n
}
