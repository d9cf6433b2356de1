package lang

// A token takes 64 bytes, many times its text. So the scanner has each term of a long sum or product, and each item of
// a long list, folded as soon as it ends, and drops its tokens with the sign or comma before them. What is left is a
// shorter statement with the same mistakes, into whose tree the folder puts back what was set aside.

import (
	"github.com/alecthomas/participle/v2/lexer"

	"gdsh/internal/base/xslices"
)

const (
	longRun    = 32 // terms or items, after which the rest are set aside
	maxNesting = 4  // of the brackets around them
)

// A run is a sum, a product or a list that is being scanned.
type run struct {
	count int
	mark  int // the position among the tokens of its last sign or comma
	forms map[string]*form
}

// runs are those directly within one bracket, or outside all.
type runs struct{ sum, product, list run }

// An aside is terms or items in a row that were set aside.
type aside struct {
	exprs []Expr
	signs []Operator // before each term
	depth int        // of the deepest
}

// followRuns takes note of the last token, and sets aside the term or item that it ends.
func (s *scanner) followRuns() {
	if len(s.open) > maxNesting {
		return
	}
	switch t, here := s.last(), &s.runs[len(s.open)]; t.Type {
	case operatorToken:
		op, notation, _ := operatorFor(t.Value)
		switch level := operators[op].level; {
		case op == Mul && notation != Implicit:
			s.extend(&here.product)
		case level == productLevel: // what stands around it may be ambiguous, and is quoted then
			here.product.count = min(here.product.count, longRun-2)
		case level == sumLevel:
			here.product = run{}
			s.extend(&here.sum)
		case level < sumLevel:
			*here = runs{list: here.list}
		}
	case commaToken:
		*here = runs{list: here.list}
		if lastOf(s.open).Type == listToken {
			s.extend(&here.list)
		}
	case groupToken, callToken, indexToken, listToken, recordToken:
		*here = runs{}
	case keywordToken, equalsToken, colonToken, separatorToken, blockToken, closeBlockToken:
		*here = runs{list: here.list}
	}
}

// extend adds to r what lies between its mark and the last token. The sign or comma that follows a mistake may be where
// it shows, so only what follows a sound term or item is set aside.
func (s *scanner) extend(r *run) {
	last := len(s.tokens) - 1
	r.count++
	switch tokens := s.tokens[min(r.mark+1, last):last]; {
	case r.count > longRun && len(tokens) > 0 && s.setAside(r, s.tokens[r.mark], tokens):
		s.tokens = append(s.tokens[:r.mark], s.tokens[last])
		return
	case r.count > longRun, r.count == longRun && (len(tokens) == 0 || s.expression(tokens) == nil):
		r.count = longRun - 1
	}
	r.mark = last
}

func (s *scanner) setAside(r *run, separator lexer.Token, tokens []lexer.Token) bool {
	isTerm := separator.Type == operatorToken
	var x Expr
	s.deepest = 0
	switch {
	case isTerm && tokens[0].Value == "not": // it would reach past the term
	case isTerm && s.compact && s.lastAside < separator.Pos.Offset && isSimple(tokens):
		x = s.variantOrFirst(r, tokens)
	default:
		x = s.expression(tokens)
	}
	if x == nil {
		return false
	}
	after := endOf(s.tokens[r.mark-1])
	if s.aside[after] == nil {
		s.aside[after] = &aside{}
	}
	a := s.aside[after]
	a.exprs, a.depth = xslices.Push(a.exprs, x), max(a.depth, s.deepest)
	if isTerm {
		a.signs = xslices.Push(a.signs, s.operator(separator))
	}
	s.lastAside = separator.Pos.Offset
	s.asideCount++
	return true
}

// expression returns the tree of tokens, or nil if they have a mistake.
func (f *folder) expression(tokens []lexer.Token) Expr {
	if x, ok := f.attempt(f.reduce(tokens)); ok {
		return x.Expr
	}
	return nil
}

// asideAfter returns what was set aside after the term or item that ends at offset.
func (f *folder) asideAfter(offset int) aside {
	if a := f.aside[offset]; a != nil {
		f.fits(a.depth, a.exprs[0].Span().To(a.exprs[len(a.exprs)-1].Span()))
		return *a
	}
	return aside{}
}

// longChain returns the sum or product of terms and of those that were set aside between them.
func (f *folder) longChain(whole expr, terms []piece, signs []Operator) *Chain {
	count := len(signs)
	for _, term := range terms[:len(signs)] {
		count += len(f.asideAfter(term.extent.End).exprs)
	}
	chain := &Chain{whole, make([]Expr, 0, count+1), make([]Operator, 0, count)}
	for i, sign := range signs {
		a := f.asideAfter(terms[i].extent.End)
		chain.Operands = append(append(chain.Operands, terms[i].Expr), a.exprs...)
		chain.Ops = append(append(chain.Ops, a.signs...), sign)
	}
	chain.Operands = append(chain.Operands, terms[len(signs)].Expr)
	return chain
}
