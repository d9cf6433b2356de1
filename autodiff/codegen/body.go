package codegen

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"gdsh/internal/base/xslices"
	g "gdsh/internal/ir/graph"
)

// lineWidth is how long an expression may grow before a part of it gets a name.
const lineWidth = 84

// body collects the statements of one routine.
type body struct {
	*module
	ctx    context.Context
	locals scope
	lines  []string
	depth  int
	uses   map[g.ID]int
	stored map[g.ID]phrase // the variables that hold nodes
}

// draft is a routine's code, before a language puts its frame around it.
type draft struct {
	checks  []string // the statements that find out whether the function is defined
	defined phrase   // the condition that it is; empty if it always is
	work    []string // the statements that follow
	value   string
}

func newBody(ctx context.Context, m *module, r routine) *body {
	b := &body{module: m, ctx: ctx, locals: m.scope.inner(), uses: map[g.ID]int{}, stored: map[g.ID]phrase{}}
	for id, argument := range m.names {
		b.stored[id] = name(argument)
	}
	roots := slices.Concat(r.guards, r.outputs())
	for _, root := range roots {
		b.uses[root.ID]++
	}
	for _, n := range g.Order(roots...) {
		for _, arg := range n.Args {
			b.uses[arg.ID]++
		}
	}
	return b
}

func (b *body) isStored(n *g.Node) bool {
	_, ok := b.stored[n.ID]
	return ok
}

// prepare calls visit on the nodes under roots that are in no variable yet, arguments first.
func (b *body) prepare(roots []*g.Node, visit func(*g.Node)) {
	for _, n := range g.OrderWithin(func(n *g.Node) bool { return !b.isStored(n) }, roots...) {
		if b.ctx.Err() == nil {
			visit(n)
		}
	}
}

func (b *body) line(format string, args ...any) {
	b.lines = append(b.lines, strings.Repeat(b.indent, b.depth)+fmt.Sprintf(format, args...))
}

func (b *body) statement(format string, args ...any) { b.line(format+b.end, args...) }

// take returns the lines so far, and starts afresh.
func (b *body) take() []string {
	lines := b.lines
	b.lines = nil
	return lines
}

// declare puts p in a new variable.
func (b *body) declare(p phrase) phrase {
	variable, format := b.locals.next("t"), b.number
	if p.isCondition {
		format = b.flag
	}
	b.statement(format, variable, p.floating().text)
	return phrase{variable, levelName, p.isCondition}
}

// fit moves the longest of parts into variables until all fit on one line. Besides reading better, this keeps
// expressions within what compilers can nest.
func (b *body) fit(parts ...phrase) []phrase {
	for {
		width, longest := 0, 0
		for i, p := range parts {
			width += len(p.text)
			if parts[longest].level == levelName ||
				p.level != levelName && len(p.text) > len(parts[longest].text) {
				longest = i
			}
		}
		if width <= lineWidth || parts[longest].level == levelName {
			return parts
		}
		parts[longest] = b.declare(parts[longest])
	}
}

func (b *body) call(function string, args ...phrase) phrase {
	return phrase{text: function + "(" + joinTexts(b.fit(args...)) + ")", level: levelCall}
}

func joinTexts(phrases []phrase) string {
	return commas(phrases, func(p phrase) string { return p.text })
}

func commas[T any](items []T, text func(T) string) string {
	return strings.Join(xslices.Map(items, text), ", ")
}

// both joins two conditions with symbol. The first may be empty.
func (b *body) both(symbol string, operand level, x, y phrase) phrase {
	if x.text == "" {
		return y
	}
	parts := b.fit(x, y)
	left := parts[0].at(operand)
	if parts[0].level == levelLogic && symbol != b.or && !strings.Contains(parts[0].text, b.or) {
		left = parts[0].text
	}
	return phrase{left + symbol + parts[1].at(operand), levelLogic, true}
}

// table returns items separated by commas: on one line if they fit, and otherwise on indented lines of their own.
func (b *body) table(items []string) string {
	if text := strings.Join(items, ", "); len(text) <= lineWidth {
		return text
	}
	var text strings.Builder
	margin, width := "\n"+strings.Repeat(b.indent, b.depth), lineWidth
	for _, item := range items {
		width += len(item) + 2
		if width > lineWidth {
			text.WriteString(margin + b.indent + item + ",")
			width = len(item)
		} else {
			text.WriteString(" " + item + ",")
		}
	}
	return text.String() + margin
}

func (b *body) numberTable(numbers []float64) string {
	items := make([]string, len(numbers))
	for i, x := range numbers {
		items[i] = formula{body: b}.write(g.Float(x)).text
	}
	return b.table(items)
}

func (b *body) positionTable(positions []int) string {
	return b.table(strings.Fields(strings.Trim(fmt.Sprint(positions), "[]")))
}

// isScalarLeaf reports whether n is a number that needs no variable.
func isScalarLeaf(n *g.Node) bool { return n.Op.IsLeaf() && n.Shape.IsScalar() }

// block returns lines one level deeper, each ended by a line break.
func (s *syntax) block(lines ...string) string {
	if len(lines) == 0 {
		return ""
	}
	return s.indent + strings.ReplaceAll(strings.Join(lines, "\n"), "\n", "\n"+s.indent) + "\n"
}
