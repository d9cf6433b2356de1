package format

import g "gdsh/internal/ir/graph"

// Line returns all of the text of n on one line, with shared parts repeated. [Symbols] says how long that is.
func Line(n *g.Node) string {
	n = g.ByInverse(n)[0]
	return newWriter(g.Order(n)).write(n).text
}
