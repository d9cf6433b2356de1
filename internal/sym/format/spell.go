// Package format writes graphs as text in the language, the way a careful person would. The text parses back.
package format

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	g "gdsh/internal/ir/graph"
	"gdsh/internal/ir/number"
	"gdsh/internal/ir/op"
	"gdsh/lang"
)

// Text returns the text of n. Where repeats would make it long, shared parts come first, as a definition per line.
func Text(n *g.Node) string { return Within(n, math.MaxInt) }

// Within is Text, but an array written entry by entry that is longer than width gets a line for each row.
func Within(n *g.Node, width int) string {
	n = g.ByInverse(n)[0]
	w, definitions := define(n)
	result := w.write(n).text
	if len(result) > width && n.Op == op.Scatter {
		if entries := entriesOf(n); entries != nil {
			result = w.rows(n.Shape, entries)
		}
	}
	return strings.Join(append(definitions, result), "\n")
}

// define returns the definitions of the shared parts of n, and a writer that uses their names.
func define(n *g.Node) (w *writer, definitions []string) {
	order := g.Order(n)
	w = newWriter(order)
	count := 0
	parts, _ := SharedParts(order)
	for _, part := range parts {
		name := ""
		for name == "" || w.taken[name] {
			count++
			name = "t" + strconv.Itoa(count)
		}
		definitions = append(definitions, name+" = "+w.definition(part))
		w.named[part.ID] = name
	}
	return w, definitions
}

// Brief returns the text of n for a message: on one line, with the deepest parts left out if it is long.
func Brief(n *g.Node) string {
	const width = 72
	n = g.ByInverse(n)[0]
	w := newWriter(g.Order(n))
	w.longestList = 6
	brief := "..."
	for w.depth = 1; w.depth <= width; w.depth++ {
		text := w.write(n).text
		if len(text) > width && w.depth > 1 {
			break
		}
		brief = text
	}
	return brief
}

// level is how tightly a text binds.
type level int

const (
	levelOr level = iota
	levelAnd
	levelNot
	levelCompare
	levelSum
	levelProduct
	levelPower
	levelAtom
)

// phrase is the text of a node.
type phrase struct {
	text  string
	level level
}

func atom(text string) phrase { return phrase{text, levelAtom} }

// at returns the text, in brackets if it binds less tightly than least.
func (p phrase) at(least level) string {
	if p.level < least {
		return "(" + p.text + ")"
	}
	return p.text
}

type writer struct {
	taken       map[string]bool   // the names in the formula
	named       map[g.ID]string   // shared parts
	fields      map[g.ID][]string // the names of the states of loops and differential equations
	depth       int               // how much deeper to go
	longestList int
}

func newWriter(order []*g.Node) *writer {
	const unlimited = 1 << 30
	w := &writer{taken: map[string]bool{}, named: map[g.ID]string{}, depth: unlimited, longestList: unlimited}
	w.fields = map[g.ID][]string{}
	for _, n := range order {
		if n.Op.IsLeaf() && n.Detail != nil {
			w.taken[n.Name] = true
		}
	}
	return w
}

func (w *writer) write(n *g.Node) phrase {
	switch name, shared := w.named[n.ID]; {
	case shared && !isSystem(n):
		return atom(name)
	case n.Op.IsLeaf():
		return w.leaf(n)
	case w.depth == 0:
		return atom("...")
	}
	w.depth--
	defer func() { w.depth++ }()
	if n.Op.IsElementwise() {
		return w.elementwise(n)
	}
	if n.Op.HasBody() {
		return w.withBody(n)
	}
	return w.array(n)
}

// standIn returns a node that is written as text.
func (w *writer) standIn(text string, shape g.Shape) *g.Node {
	n := g.Fresh("", shape)
	w.named[n.ID] = text
	return n
}

func (w *writer) leaf(n *g.Node) phrase {
	switch {
	case n.Op == op.Number || n.Op == op.Pi && w.taken["pi"]:
		return constant(n)
	case n.Op == op.Pi:
		return atom("pi")
	case n.Op != op.Data:
		return atom(lang.QuoteName(n.Name))
	case n.Name != "":
		return atom(n.Name)
	case isLongRange(n):
		first := int(n.Array.Data[0])
		return atom(fmt.Sprintf("range(%d, %d)", first, first+n.Array.Rows))
	}
	return w.literal(n.Shape, func(i int) string { return constant(g.Float(n.Array.Data[i])).text })
}

// isLongRange reports whether data is a long run of whole numbers, as the index of a comprehension is.
func isLongRange(n *g.Node) bool {
	const long = 64
	if n.Shape.Rank != 1 || n.Array.Rows < long {
		return false
	}
	first, isWhole := number.Float(n.Array.Data[0]).Int()
	for i, x := range n.Array.Data {
		isWhole = isWhole && x == float64(first+i)
	}
	return isWhole
}

func constant(n *g.Node) phrase {
	if n.Op == op.Pi {
		return atom("acos(-1)")
	}
	text := n.Value.String()
	switch {
	case text == "nan":
		return atom("(0/0)")
	case strings.HasPrefix(text, "-") || strings.Contains(text, "/"):
		return phrase{text, levelProduct}
	}
	return atom(text)
}

// call returns name(args, options).
func (w *writer) call(name string, args []*g.Node, options ...string) phrase {
	texts := w.list(len(args), func(i int) string { return w.write(args[i]).text })
	return atom(name + "(" + strings.Join(append(texts, options...), ", ") + ")")
}

// list returns count items, or only the first and last few where long lists are cut.
func (w *writer) list(count int, item func(i int) string) []string {
	var texts []string
	for i := 0; i < count; i++ {
		if count > w.longestList && i == w.longestList-2 {
			texts, i = append(texts, "..."), count-1
		}
		texts = append(texts, item(i))
	}
	return texts
}
