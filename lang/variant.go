package lang

import (
	"encoding/binary"

	"github.com/alecthomas/participle/v2/lexer"
)

// Variant is a term of a long sum or product that is spelt like an earlier one but for its numbers, as sin(x[8]*y)
// is like sin(x[7]*y). It takes a small fraction of the memory of its tree. Only [ParseCompact] gives any.
type Variant struct {
	expr
	form *form
}

// A form is what variants have in common.
type form struct {
	first       Expr
	lead, trail int   // the bytes of the parentheses around it
	gaps        []int // the bytes before each number, since the last
}

// Like returns the earlier term, which is no Variant.
func (v *Variant) Like() Expr { return v.form.first }

// AppendLiterals appends the Literal of each Number in v, in the order they are written.
func (v *Variant) AppendLiterals(literals []string) []string {
	text := v.span.Text()
	for _, gap := range v.form.gaps {
		length := numberLength(text[gap:])
		literals, text = append(literals, normalNumber(text[gap:][:length])), text[gap+length:]
	}
	return literals
}

// Expand returns the tree that v stands for, anew at each call.
func (v *Variant) Expand() Expr {
	s := scannerOf(v.span.Source)
	defer s.release()
	s.offset, s.open = v.span.Start, append(s.open, lexer.Token{Type: groupToken}) // so that lines do not matter
	for s.skipSpace(); s.offset < v.span.End; s.skipSpace() {
		t := s.token()
		s.offset = endOf(t)
		s.add(t)
	}
	return s.expression(s.tokens)
}

// variantOrFirst returns a term of r as a Variant, or else its tree, or nil if it has a mistake.
func (s *scanner) variantOrFirst(r *run, tokens []lexer.Token) Expr {
	whole := s.cover(tokens)
	s.spelling = binary.AppendUvarint(s.spelling[:0], uint64(len(tokens))) // 0x1 lacks the product that 2x1 has
	at := whole.Start
	for i := range tokens {
		if t := &tokens[i]; t.Type == numberToken {
			s.spelling, at = append(append(s.spelling, s.source.Text[at:t.Pos.Offset]...), 0), endOf(*t)
		}
	}
	s.spelling = append(s.spelling, s.source.Text[at:whole.End]...)
	if known := r.forms[string(s.spelling)]; known != nil {
		return &Variant{expr{Span{s.source, whole.Start + known.lead, whole.End - known.trail}}, known}
	}
	x := s.expression(tokens)
	if x == nil {
		return nil
	}
	at = x.Span().Start
	made := &form{first: x, lead: at - whole.Start, trail: whole.End - x.Span().End}
	for _, t := range tokens {
		if t.Type == numberToken {
			made.gaps, at = append(made.gaps, t.Pos.Offset-at), endOf(t)
		}
	}
	if r.forms == nil {
		r.forms = map[string]*form{}
	}
	r.forms[string(s.spelling)] = made
	return x
}
