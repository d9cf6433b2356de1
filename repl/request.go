package repl

import (
	"slices"

	"gdsh/autodiff"
	"gdsh/internal/interp/eval"
	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/number"
	"gdsh/lang"
	"gdsh/optim"
)

// request is the function that a command works on, with its options from and over.
type request struct {
	f          *eval.Func
	from, over []optim.Range // one for all entries of a point, one for each, or nil if not given
}

// public returns f as the Go API takes it.
func public(f *eval.Func) *autodiff.Func { return (*autodiff.Func)(f.Function) }

// readProblem reads the first argument of a command, and from and over.
func readProblem(c *eval.Call) (request, error) {
	variables, err := namedVariables(c)
	if err != nil {
		return request{}, err
	}
	f, err := readFunction(c, c.Args[0], variables)
	if err != nil {
		return request{}, err
	}
	return problemOf(c, f)
}

// namedVariables returns the names in the records from and over, which are variables whatever their values.
func namedVariables(c *eval.Call) ([]string, error) {
	var names []string
	for _, option := range [...]string{"from", "over"} {
		if arg := c.Option(option); arg != nil {
			v, err := arg.Value()
			if err != nil {
				return nil, err
			}
			if record, ok := v.(*eval.Record); ok {
				names = append(names, record.Names()...)
			}
		}
	}
	return names, nil
}

// readFunction evaluates a function or formula in which the given names are unknowns.
func readFunction(c *eval.Call, arg *eval.Arg, variables []string) (*eval.Func, error) {
	return c.Open().EvalFunction(arg.Expr, variables...)
}

// problemOf reads from and over for f, which must have variables, and no other unknowns.
func problemOf(c *eval.Call, f *eval.Func) (p request, err error) {
	if err := checkUnknowns(c, f); err != nil {
		return p, err
	}
	p.f = f
	if p.from, err = readRanges(c, "from", f); err != nil {
		return p, err
	}
	p.over, err = readRanges(c, "over", f)
	return p, err
}

func checkUnknowns(c *eval.Call, f *eval.Func) error {
	if len(f.Params()) == 0 {
		return c.NoVariables(c.Args[0].Expr)
	}
	if free := f.Free(); len(free) > 0 {
		name := lang.QuoteName(free[0].Name)
		return c.Args[0].Errorf("this also depends on %s, which has no value and is not one of its parameters", name).
			WithHint("give %s a value, or make it a parameter", name)
	}
	return nil
}

// readRanges reads the option from or over as a range for each entry of a point of f.
// A number in from is the range of just that number, and an entry left out is the whole line.
func readRanges(c *eval.Call, option string, f *eval.Func) ([]optim.Range, error) {
	arg := c.Option(option)
	if arg == nil {
		return nil, nil
	}
	v, err := arg.Computed()
	if err != nil {
		return nil, err
	}
	r := rangeReader{call: c, at: arg.Span(), numbers: option == "from"}
	if only, ok := v.(eval.Range); ok {
		return []optim.Range{{Lo: only.Low, Hi: only.High}}, nil
	}
	for _, p := range f.Params() {
		if name := lang.QuoteName(p.Name); !p.Shape.Known() {
			return nil, arg.Errorf("the size of %s is symbolic, and %s= never changes a shape", name, option).
				WithHint("declare it with a number, as in %s[3]", name)
		}
	}
	if record, ok := v.(*eval.Record); ok {
		return r.byName(record, f)
	}
	ranges := make([]optim.Range, f.Len())
	shape := graph.Vector(graph.Fixed(len(ranges)))
	if len(f.Params()) == 1 && !f.Params()[0].Shape.IsScalar() {
		shape = f.Params()[0].Shape
	}
	if m, ok := v.(eval.Math); !ok || !m.Node.Shape.IsScalar() {
		if err := f.CheckOrder(arg.Span(), "{}", ": "); err != nil {
			return nil, err
		}
	}
	return ranges, r.fill(ranges, v, shape, option)
}

type rangeReader struct {
	call    *eval.Call
	at      lang.Span
	numbers bool // a number may stand for a range
}

func (r rangeReader) byName(record *eval.Record, f *eval.Func) ([]optim.Range, error) {
	ranges := make([]optim.Range, f.Len())
	for i := range ranges {
		ranges[i] = optim.Anywhere()
	}
	offsets, offset := map[string]int{}, 0
	params := map[string]*graph.Node{}
	for _, p := range f.Params() {
		offsets[p.Name], params[p.Name], offset = offset, p, offset+p.Shape.Len()
	}
	strays := slices.DeleteFunc(record.Names(), func(name string) bool { return params[name] != nil })
	if len(strays) > 0 && len(record.Fields)-len(strays) < len(params) { // it may be a slip for one left out
		return nil, eval.NoSuch(r.at, "variable", strays[0], f.ParamNames())
	}
	if len(strays) > 0 {
		r.call.WarnAt(r.at, "left out %s, on which the function does not depend", eval.NameList(strays))
	}
	for _, field := range record.Fields {
		p := params[field.Name]
		if p == nil {
			continue
		}
		v, err := field.Value()
		if err == nil {
			err = r.fill(ranges[offsets[p.Name]:][:p.Shape.Len()], v, p.Shape, lang.QuoteName(p.Name))
		}
		if err != nil {
			return nil, err
		}
	}
	return ranges, nil
}

// fill sets ranges, which are the entries of an array of the given shape, from one value for all or one each.
func (r rangeReader) fill(ranges []optim.Range, v eval.Value, shape graph.Shape, what string) error {
	switch v := v.(type) {
	case eval.Range:
		for i := range ranges {
			ranges[i] = optim.Range{Lo: v.Low, Hi: v.High}
		}
		return nil
	case eval.List:
		if len(v) != len(ranges) {
			return lang.Errorf(r.at, "%s needs %d values, and this has %d", what, len(ranges), len(v))
		}
		for i, item := range v {
			if err := r.fill(ranges[i:i+1], item, graph.Shape{}, "each item"); err != nil {
				return err
			}
		}
		return nil
	}
	if !r.numbers {
		return lang.Errorf(r.at, "over takes ranges, and this has %s", eval.KindOf(v)).
			WithHint("write over=-3..3, or over={x: 0..1, y: 0..inf}")
	}
	return r.fillNumbers(ranges, v, shape, what)
}

func (r rangeReader) fillNumbers(ranges []optim.Range, v eval.Value, shape graph.Shape, what string) error {
	a, err := r.call.Array(v, r.at)
	if err != nil {
		return err
	}
	if got := graph.ShapeOf(a); !got.IsScalar() && got != shape {
		mismatch := lang.Errorf(r.at, "%s needs %s, and this is %s", what, shape.Kind(), v.Kind())
		if len(ranges) == 1 {
			return lang.Errorf(r.at, "%s needs a number, and this is %s", what, v.Kind()).
				WithHint("from= never changes a shape: declare a vector as f(x[%d]) = ... or sym x[%[1]d]", len(a.Data))
		}
		return mismatch
	}
	for i := range ranges {
		x := a.Data[min(i, len(a.Data)-1)]
		if !number.IsFinite(x) {
			return lang.Errorf(r.at, "a start must be finite")
		}
		ranges[i] = optim.Exactly(x)
	}
	return nil
}
