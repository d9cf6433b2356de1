package lang

import "strings"

// refuseAmbiguousProduct refuses a product without a sign right after a divisor or an exponent: 1/2x and e^2x.
func (f *folder) refuseAmbiguousProduct(factors []piece, ops []Operator) {
	for i, op := range ops {
		if op.Notation != Implicit || f.err != nil {
			continue
		}
		power, afterDivisor := trailingPower(factors[i]), i > 0 && ops[i-1].Op == Div
		if power == nil && !afterDivisor {
			continue
		}
		end := i + 1
		for end < len(ops) && ops[end].Notation == Implicit {
			end++
		}
		tail, last := joinFactors(factors[i+1:end+1]), factors[end].extent
		if power != nil && power.Op.Notation == Implicit {
			if name, ok := power.Base.(*Name); ok && isTextbookFunction(name.Name) {
				f.fail(powerOfFunction(name, power, factors[i+1]))
			}
			power = nil
		}
		switch {
		case power != nil:
			f.fail(ambiguousExponent(power, factors[i+1], tail, last))
		case afterDivisor:
			dividend, divisor := factors[0].extent.To(factors[i-1].extent), factors[i].extent.Brief()
			f.fail(twoReadings(dividend.To(last),
				dividend.Brief()+"/("+divisor+"*"+tail+")", "("+dividend.Brief()+"/"+divisor+")*"+tail))
		}
	}
}

func ambiguousExponent(power *Power, next piece, tail string, last Span) *Error {
	if name, ok := power.Base.(*Name); ok && isTextbookFunction(name.Name) {
		return powerOfFunction(name, power, next)
	}
	head := Span{last.Source, power.span.Start, power.Op.Span.End}
	exponent := Span{last.Source, head.End, power.span.End}
	return twoReadings(head.To(last), head.Brief()+"("+exponent.Brief()+"*"+tail+")", power.span.Brief()+"*"+tail)
}

// powerOfFunction is the error for sin^2(x) and sin²(x).
func powerOfFunction(name *Name, power *Power, argument piece) *Error {
	exponent := Span{name.span.Source, power.Op.Span.Start, power.span.End}
	return Errorf(power.span.To(argument.extent), "the power of a function's value goes after its argument").
		WithHint("write `%s(%s)%s`", name.Name, argument.Span().Brief(), exponent.Brief())
}

// isTextbookFunction reports whether books write the function without brackets or with a power on its name.
// It only ever chooses between messages, or refuses what has two readings: these names stay free for any use.
func isTextbookFunction(name string) bool {
	switch name {
	case "sin", "cos", "tan", "sinh", "cosh", "tanh", "log", "ln", "exp", "sqrt", "abs", "det":
		return true
	}
	return false
}

// trailingPower returns the power, if any, whose exponent is the last thing in p and is not closed off by brackets.
func trailingPower(p piece) *Power {
	for x := p.Expr; x.Span().End == p.extent.End; {
		switch e := x.(type) {
		case *Unary:
			x = e.X
		case *Power:
			return e
		default:
			return nil
		}
	}
	return nil
}

func joinFactors(factors []piece) string {
	texts := make([]string, len(factors))
	for i, factor := range factors {
		texts[i] = factor.extent.Text()
	}
	return shorten(strings.Join(texts, "*"))
}

func twoReadings(span Span, one, other string) *Error {
	return Errorf(span, "`%s` can be read in two ways", span.Brief()).WithHint("write `%s` or `%s`", one, other)
}

// refuseSignsAsCommas refuses [1 -2], the only item of a list, which elsewhere has two entries.
func (f *folder) refuseSignsAsCommas(item Expr) {
	sum, ok := item.(*Chain)
	if !ok || operators[sum.Ops[0].Op].level != sumLevel || f.err != nil {
		return
	}
	text, start := f.source.Text, sum.span.Start
	if strings.HasSuffix(strings.TrimRight(text[:start], " "), "(") {
		return
	}
	var entries []string
	for _, op := range sum.Ops {
		if text[op.Span.Start-1] != ' ' || text[op.Span.End] == ' ' || isLineBreak(text[op.Span.End]) {
			return
		}
		entries, start = append(entries, text[start:op.Span.Start-1]), op.Span.Start
	}
	entries = append(entries, text[start:sum.span.End])
	several, one := shorten(strings.Join(entries, ", ")), shorten(strings.Join(entries, ""))
	f.fail(twoReadings(sum.span, "["+several+"]", "["+one+"]"))
}

// refuseArrow refuses the statement `x <- 3`, which in R assigns.
func (f *folder) refuseArrow(statement Expr) {
	comparison, ok := statement.(*Comparison)
	if !ok {
		return
	}
	name, ok := comparison.Operands[0].(*Name)
	if value, isArrow := strings.CutPrefix(comparison.Ops[0].Span.To(comparison.span).Text(), "<- "); ok && isArrow {
		value = shorten(value)
		f.fail(twoReadings(comparison.span, name.span.Brief()+" = "+value, name.span.Brief()+" < -"+value))
	}
}
