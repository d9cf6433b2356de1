// Package lang reads the gd language: it turns text into a syntax tree, and reports mistakes with a caret.
//
// [Parse] reads a script and [ParseExpr] one expression. Every [Node] has a [Span], which gives its text as typed,
// and [Errorf] makes an [Error] that points at one. Parsing settles all that the text alone can settle: precedence,
// products written without a sign, and the typeset forms of names and operators. It knows nothing of values.
//
// A tree is never deeper than a small multiple of [MaxDepth], however long its sums and lists are, so it is safe to
// walk by recursion.
package lang
