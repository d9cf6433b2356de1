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
