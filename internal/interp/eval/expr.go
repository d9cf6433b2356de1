package eval

import (
	"math"

	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/number"
	"gdsh/internal/ir/op"
	"gdsh/internal/sym/format"
	"gdsh/lang"
)

// Eval returns the value of e. Work on known arrays may still be pending; Compute finishes it.
func (s *Scope) Eval(e lang.Expr) (Value, error) {
	switch e := e.(type) {
	case *lang.Number:
		if s.lanes != nil && s.lanes.literals[e] != nil {
			return Math{Node: s.lanes.literals[e]}, nil
		}
		return literal(e)
	case *lang.Text:
		return Text(e.Value), nil
	case *lang.Name:
		return s.name(e)
	case *lang.Variant:
		return s.Eval(e.Expand())
	}
	return s.evalWithinLimits(e)
}

func (s *Scope) compound(e lang.Expr) (Value, error) {
	switch e := e.(type) {
	case *lang.Unary:
		return s.unary(e)
	case *lang.Chain:
		return s.chain(e)
	case *lang.Power:
		return s.power(e)
	case *lang.Comparison:
		return s.comparison(e)
	case *lang.Range:
		return s.interval(e)
	case *lang.Call:
		return s.call(e)
	case *lang.Index:
		return s.index(e)
	case *lang.Field:
		return s.field(e)
	case *lang.Prime:
		return s.prime(e)
	case *lang.List:
		return s.list(e)
	case *lang.Record:
		return s.record(e)
	case *lang.Comprehension:
		return s.comprehension(e)
	}
	return nil, lang.Errorf(e.Span(), "a model belongs in fit").WithHint("for example: fit(y ~ a + b*x, table)")
}

// Compute returns the value of e with no work pending.
func (s *Scope) Compute(e lang.Expr) (Value, error) {
	v, err := s.Eval(e)
	if err != nil {
		return nil, err
	}
	return s.Force(v, e.Span())
}

// EvalMath returns the value of e, which must be a number, an array or a formula.
func (s *Scope) EvalMath(e lang.Expr) (Math, error) {
	v, err := s.Eval(e)
	if err != nil {
		return Math{}, err
	}
	return s.Math(v, e.Span())
}

func (s *Scope) evalAll(exprs []lang.Expr) ([]Value, error) {
	values := make([]Value, len(exprs))
	for i, e := range exprs {
		var err error
		if values[i], err = s.Eval(e); err != nil {
			return nil, err
		}
	}
	return values, nil
}

func literal(e *lang.Number) (Value, error) {
	v, ok := number.Parse(e.Literal)
	if !ok {
		return nil, lang.Errorf(e.Span(), "this number is out of range")
	}
	return Math{Node: graph.Num(v)}, nil
}

func (s *Scope) unary(e *lang.Unary) (Value, error) {
	x, err := s.EvalMath(e.X)
	switch {
	case err != nil:
		return nil, err
	case e.Op.Op == lang.Not:
		return s.Apply(op.Not, e.Span(), x)
	case e.Op.Op == lang.Sub:
		x.Node = graph.Neg(x.Node)
	}
	x.Bool = false
	return x, nil
}

func (s *Scope) power(e *lang.Power) (Value, error) {
	base, err := s.EvalMath(e.Base)
	if err != nil {
		return nil, err
	}
	if name, ok := e.Exponent.(*lang.Name); ok && name.Name == "T" && s.Lookup("T") == nil &&
		!base.Node.Shape.IsScalar() {
		return nil, lang.Errorf(e.Op.Span.To(name.Span()), "^T is a power, not the transpose").
			WithHint("write %s.T", e.Base.Span().Brief())
	}
	exponent, err := s.EvalMath(e.Exponent)
	if err != nil {
		return nil, err
	}
	if _, err := joinShapes(base, exponent, e.Op); err != nil {
		return nil, err
	}
	if shape := base.Node.Shape; shape.IsSquare() && shape.Dims[0] != graph.Fixed(1) &&
		exponent.Node.Shape.IsScalar() && graph.IsNegated(exponent.Node) {
		return nil, ambiguousPower(e, graph.Neg(exponent.Node))
	}
	power, err := s.Apply(op.Pow, e.Span(), base, exponent)
	if err == nil && base.Node.IsExact() && exponent.Node.IsExact() && power.Domain == nil &&
		power.Node.Op == op.Number && !power.Node.Value.IsFinite() {
		return nil, lang.Errorf(e.Span(), "this number is too large: the limit for exact numbers is 2^%d",
			number.MaxBits)
	}
	return power, err
}

// ambiguousPower refuses a square matrix to the power -k.
func ambiguousPower(e *lang.Power, k *graph.Node) error {
	matrix := e.Base.Span().Brief()
	divisor := matrix
	if _, isName := e.Base.(*lang.Name); !isName {
		divisor = "(" + matrix + ")"
	}
	err := lang.Errorf(e.Span(), "a square matrix to a negative power can be read in two ways")
	switch {
	case k.Op != op.Number || !k.Value.IsWhole():
		return err.WithHint("write 1/%s^(%s) to take it entry by entry", divisor, format.Brief(k))
	case !k.Is(1):
		divisor += "^" + format.Brief(k)
	}
	return err.WithHint("write inv(%s) for the inverse, or 1/%s entry by entry", matrix, divisor)
}

func (s *Scope) interval(e *lang.Range) (Value, error) {
	var ends [2]float64
	var formulas [2]*graph.Node
	for i, end := range [...]lang.Expr{e.Low, e.High} {
		v, err := s.Eval(end)
		if err != nil {
			return nil, err
		}
		if ends[i], err = s.Float(v, end.Span()); err != nil {
			return nil, err
		}
		if math.IsNaN(ends[i]) {
			return nil, lang.Errorf(end.Span(), "the end of a range cannot be nan")
		}
		if m, ok := v.(Math); ok && !m.Node.HasArray() && !isLarge(m.Node) {
			formulas[i] = m.Node
		}
	}
	if ends[0] > ends[1] {
		return nil, lang.Errorf(e.Span(), "this range is reversed, and so empty").
			WithHint("write %s..%s", e.High.Span().Brief(), e.Low.Span().Brief())
	}
	return Range{ends[0], ends[1], formulas}, nil
}

func (s *Scope) record(e *lang.Record) (Value, error) {
	record := &Record{}
	for _, f := range e.Fields {
		v, err := s.Eval(f.Value)
		if err != nil {
			return nil, err
		}
		record.Add(f.Name.Name, v)
	}
	return record, nil
}

// prime is f', which is diff(f).
func (s *Scope) prime(e *lang.Prime) (Value, error) {
	call := s.newCall(s.in.builtins["diff"], e.Span(), []lang.Expr{e.X})
	if name, isName := e.X.(*lang.Name); isName && s.Lookup(name.Name) == nil && s.in.builtins[name.Name] == nil {
		return nil, s.undefined(name)
	}
	v, err := s.Eval(e.X)
	if err != nil {
		return nil, err
	}
	if m, ok := v.(Math); ok && !m.Node.Shape.IsScalar() {
		return nil, lang.Errorf(e.Span(), "' is the derivative, and this is %s", m.Kind()).
			WithHint("for the transpose, write %s.T", e.X.Span().Brief())
	}
	if _, isMath := v.(Math); isMath {
		return call.run()
	}
	call.Args[0].value = v
	derivative, err := call.run()
	if f, ok := derivative.(*Func); ok {
		f.outer = s.localsAmong(f.Params())
	}
	return derivative, err
}
