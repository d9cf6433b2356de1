package eval

import "gdsh/lang"

// join returns the chain e, whose first operand is the text first.
func (s *Scope) join(first Text, e *lang.Chain) (Value, error) {
	for i, operator := range e.Ops {
		operand := e.Operands[i+1]
		v, err := s.Eval(operand)
		text, isText := v.(Text)
		switch {
		case err != nil:
			return nil, err
		case operator.Op != lang.Add:
			return nil, lang.Errorf(operator.Span, "a text has no arithmetic, and joins another with +")
		case !isText:
			return nil, lang.Errorf(operand.Span(), "a text joins only a text, and this is %s", KindOf(v)).
				WithHint("write text(%s)", operand.Span().Brief())
		case len(first)+len(text) > lang.MaxSize:
			return nil, lang.Errorf(e.Span(), "this text is too long: the limit is %d MiB", lang.MaxSize>>20)
		}
		first += text
	}
	return first, nil
}
