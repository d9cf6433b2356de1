package lang

import (
	"github.com/alecthomas/participle/v2/lexer"
)

// climber folds a flat run of operands and operators by precedence climbing. Operators of one level are gathered in
// a loop, so only prefixes and powers make it recurse without bound, and those count towards MaxDepth.
type climber struct {
	*folder
	rest      []lexer.Token
	compounds []*compoundRule // those within rest
}

// climb folds as much of the run as binds at least as tightly as loosest.
func (c *climber) climb(loosest precedence) piece {
	left := c.prefixed(loosest)
	for len(c.rest) > 0 && c.err == nil {
		level := c.nextLevel()
		if level < loosest {
			break
		}
		if level == powerLevel {
			op := c.advance()
			exponent := c.nested(op, powerLevel)
			left = bare(&Power{expr{left.extent.To(exponent.extent)}, left.Expr, exponent.Expr, op})
		} else {
			left = bare(c.run(left, level))
		}
	}
	return left
}

func (c *climber) prefixed(loosest precedence) piece {
	if c.rest[0].Type != prefixToken {
		return c.operand()
	}
	op, level := c.advance(), signLevel
	if op.Op == Not {
		level = notLevel
		if loosest > notLevel {
			c.fail(Errorf(op.Span, "`not` needs parentheses here").WithHint("write `(not ...)`"))
		}
	}
	x := c.nested(op, level)
	return bare(&Unary{expr{op.Span.To(x.extent)}, op, x.Expr})
}

// nested folds the operand of op, one level deeper.
func (c *climber) nested(op Operator, loosest precedence) piece {
	if !c.fits(1, op.Span) {
		return bare(&List{expr: expr{op.Span}})
	}
	c.depth++
	x := c.climb(loosest)
	c.depth--
	return x
}

// run folds first and all that follows it with operators of the given level.
func (c *climber) run(first piece, level precedence) Expr {
	var few [4]piece
	pieces, ops := append(few[:0], first), []Operator(nil)
	for len(c.rest) > 0 && c.err == nil && c.nextLevel() == level {
		ops = append(ops, c.advance())
		pieces = append(pieces, c.climb(level+1))
	}
	whole := expr{first.extent.To(pieces[len(ops)].extent)}
	if level == productLevel {
		c.refuseAmbiguousProduct(pieces, ops)
	}
	if level >= sumLevel && len(ops) >= longRun {
		return c.longChain(whole, pieces, ops)
	}
	operands := make([]Expr, len(pieces))
	for i, p := range pieces {
		operands[i] = p.Expr
	}
	switch level {
	case modelLevel:
		c.refuseRepeat(ops, "a model has one `~`", "write `response ~ formula`")
		return &Model{whole, operands[0], operands[1]}
	case rangeLevel:
		c.refuseRepeat(ops, "a range has just two ends", "for evenly spaced numbers, use range or linspace")
		return &Range{whole, operands[0], operands[1]}
	case comparisonLevel:
		return &Comparison{whole, operands, ops}
	}
	return &Chain{whole, operands, ops}
}

func (c *climber) refuseRepeat(ops []Operator, message, hint string) {
	if len(ops) > 1 {
		c.fail(&Error{Span: ops[1].Span, Message: message, Hint: hint})
	}
}

func (c *climber) nextLevel() precedence {
	op, _, _ := operatorFor(c.rest[0].Value)
	return operators[op].level
}

// advance takes the next token, which is an operator.
func (c *climber) advance() Operator {
	t := c.rest[0]
	c.rest = c.rest[1:]
	return c.operator(t)
}

func (f *folder) operator(t lexer.Token) Operator {
	op, notation, _ := operatorFor(t.Value)
	return Operator{op, notation, f.source.span(t)}
}

func (c *climber) operand() piece {
	if t := &c.rest[0]; t.Type == plainToken {
		c.rest = c.rest[1:]
		if t.Pos.Line > 0 {
			x := c.operands[t.Pos.Line-1]
			c.fits(x.depth, x.extent)
			return x.piece
		}
		return bare(c.atom(*t))
	}
	rule := c.compounds[0]
	c.rest, c.compounds = c.rest[len(rule.Tokens):], c.compounds[1:]
	return c.compound(rule)
}
