package codegen

import (
	"fmt"
	"strings"

	"gdsh/internal/base/xslices"
	g "gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
)

// formula writes the operations that work entry by entry, which look much the same in every language.
type formula struct {
	*body
	read func(*g.Node) phrase // gives an argument: a whole array in Python, the current entry in Go and C
}

// write returns the text of n, a constant, a size or an elementwise operation.
func (f formula) write(n *g.Node) phrase {
	switch n.Op {
	case op.Pi:
		return name(f.pi)
	case op.Size:
		return name(fmt.Sprintf(f.sizeAsNumber, f.sizeNames[n.Name]))
	case op.Number, op.Mul:
		return f.product(n)
	case op.Pow:
		if g.IsDivisor(n) {
			return f.product(n)
		}
		return f.power(n.Args[0], n.Args[1])
	case op.Add, op.Max, op.Min:
		result := f.value(n.Args[0])
		for _, arg := range n.Args[1:] {
			result = f.combine(n.Op, result, f.value(arg))
		}
		return result
	case op.Where:
		return f.choose(f.condition(n.Args[0]), f.value(n.Args[1]), f.value(n.Args[2]))
	}
	if n.Op.IsCondition() {
		return f.logic(n)
	}
	return f.call(f.functions[n.Op], xslices.Map(n.Args, f.value)...)
}

// value reads n as a number.
func (f formula) value(n *g.Node) phrase { return f.asNumber(f.read(n)) }

// condition reads n as true or false.
func (f formula) condition(n *g.Node) phrase { return asCondition(f.read(n)) }

func asCondition(p phrase) phrase {
	if p.isCondition {
		return p
	}
	return phrase{p.at(levelSum) + " != 0", levelCompare, true}
}

func (b *body) asNumber(p phrase) phrase {
	if p.isCondition {
		return b.choose(p, name("1"), name("0"))
	}
	return p
}

func (b *body) choose(condition, yes, no phrase) phrase {
	if function := b.functions[op.Where]; function != "" {
		return b.call(function, condition, yes.floating(), no.floating())
	}
	parts := b.fit(condition, yes.floating(), no.floating())
	return phrase{text: fmt.Sprintf(b.choice, parts[0].at(levelLogic), parts[1].at(levelSum), parts[2].at(levelSum))}
}

// combine applies Add, Mul, Max or Min to two numbers.
func (b *body) combine(o op.Op, x, y phrase) phrase {
	if o == op.Max || o == op.Min {
		return b.call(b.functions[o], x, y)
	}
	parts := b.fit(x, y)
	if o == op.Add {
		return phrase{text: addTexts(parts[0].at(levelSum), parts[1].at(levelSum)), level: levelSum}
	}
	return phrase{text: parts[0].at(levelProduct) + "*" + parts[1].at(levelProduct), level: levelProduct}
}

func (f formula) product(n *g.Node) phrase {
	parts := asFraction(n, f.isStored)
	above, below := f.literal(parts.numerator), f.literal(parts.denominator)
	for _, factor := range parts.above {
		above = f.multiply(above, f.value(factor))
	}
	for _, power := range parts.below {
		below = f.multiply(below, f.power(power[0], power[1]))
	}
	if above.text == "" {
		above = name("1")
	}
	if len(parts.above) == 0 && len(parts.below) == 0 && below.text != "" {
		above = above.floating()
	}
	if below.text != "" {
		both := f.fit(above, below)
		above = phrase{text: both[0].at(levelProduct) + "/" + both[1].at(levelPower), level: levelProduct}
	}
	if parts.negative {
		return phrase{text: "-" + above.at(levelMatMul), level: levelSum}
	}
	return above
}

func (f formula) literal(text string) phrase {
	switch text {
	case "inf":
		return name(f.inf)
	case "nan":
		return name(f.nan)
	}
	return name(text)
}

// multiply returns x*y, where x may be empty.
func (f formula) multiply(x, y phrase) phrase {
	if x.text == "" {
		return y
	}
	return f.combine(op.Mul, x, y)
}

func (f formula) power(base, exponent *g.Node) phrase {
	x := f.value(base)
	switch {
	case exponent.Is(1):
		return x
	case exponent.Same(g.Half):
		return f.call(f.sqrt, x)
	case f.powerSymbol != "":
		if base.Op == op.Number || base.Op == op.Size { // Python's own power raises errors and gives complex numbers
			return f.call(f.functions[op.Pow], x.floating(), f.value(exponent))
		}
		parts := f.fit(x, f.value(exponent))
		return phrase{text: parts[0].at(levelCall) + f.powerSymbol + parts[1].at(levelCall), level: levelPower}
	case exponent.Is(2) || exponent.Is(3):
		if x.level != levelName {
			x = f.declare(x)
		}
		count, _ := exponent.Value.Int()
		return phrase{text: x.text + strings.Repeat("*"+x.text, count-1), level: levelProduct}
	}
	return f.call(f.functions[op.Pow], x, f.value(exponent))
}

func (f formula) logic(n *g.Node) phrase {
	switch n.Op {
	case op.Not:
		return f.negate(f.condition(n.Args[0]))
	case op.IsNaN:
		return phrase{f.call(f.functions[n.Op], f.value(n.Args[0])).text, levelCall, true}
	case op.And:
		return f.both(f.and, f.logicOperand, f.condition(n.Args[0]), f.condition(n.Args[1]))
	case op.Or:
		return f.both(f.or, f.logicOperand, f.condition(n.Args[0]), f.condition(n.Args[1]))
	}
	symbol, left, right := comparison(n)
	parts := f.fit(f.value(left), f.value(right))
	return phrase{parts[0].at(levelSum) + " " + symbol + " " + parts[1].at(levelSum), levelCompare, true}
}

// comparison returns the sides of n with any constant on the right, and the symbol between them.
func comparison(n *g.Node) (symbol string, left, right *g.Node) {
	if n.Args[0].Op == op.Number {
		return strings.Replace(n.Op.String(), "<", ">", 1), n.Args[1], n.Args[0]
	}
	return n.Op.String(), n.Args[0], n.Args[1]
}

func (s *syntax) negate(condition phrase) phrase {
	text := condition.text
	if !strings.HasSuffix(s.not, ")") {
		text = condition.at(levelCall)
	}
	return phrase{fmt.Sprintf(s.not, text), levelCall, true}
}
