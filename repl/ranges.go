package repl

import (
	"math"
	"slices"

	"gdsh/autodiff"
	"gdsh/internal/base/xslices"
	"gdsh/internal/interp/eval"
	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/number"
	"gdsh/internal/verify/ranges"
	"gdsh/lang"
	"gdsh/optim"
)

// readRanges reads the option from or over as a range for each entry of a point of f.
// A number in from is the range of just that number, and an entry left out is the whole line.
func readRanges(c *eval.Call, option string, f *eval.Func) ([]optim.Range, error) {
	typed, err := readTypedRanges(c, option, f)
	return roundedRanges(typed), err
}

func roundedRanges(typed []eval.Range) (rounded []optim.Range) {
	for _, r := range typed {
		rounded = append(rounded, optim.Range{Lo: r.Low, Hi: r.High})
	}
	return rounded
}

// readExactRanges reads over for a proof. Where sizes are symbolic it gives a range for each variable.
func readExactRanges(c *eval.Call, f *eval.Func) (exact []optim.ExactRange, err error) {
	if params := slices.Clone(f.Params()); slices.ContainsFunc(params, (*graph.Node).HasSymbolicSize) {
		for i, param := range params {
			params[i] = graph.Var(param.Name, graph.Shape{})
		}
		f = f.With(graph.NewFunction(params, graph.Zero, nil))
	}
	typed, err := readTypedRanges(c, "over", f)
	var side ranges.Exact
	for i, r := range typed {
		if i == 0 || r != typed[i-1] {
			side = ranges.Between(ranges.EndAt(r.Formulas[0], r.Low), ranges.EndAt(r.Formulas[1], r.High))
		}
		exact = append(exact, optim.ExactRange(side))
	}
	return exact, err
}

// readAssumptions reads assume as the Go API takes it.
func readAssumptions(c *eval.Call, f *eval.Func) ([]*autodiff.Func, error) {
	conditions, err := c.Assumptions(f)
	return xslices.Map(conditions, func(fn *graph.Function) *autodiff.Func { return (*autodiff.Func)(fn) }), err
}

func readTypedRanges(c *eval.Call, option string, f *eval.Func) ([]eval.Range, error) {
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
		return []eval.Range{only}, nil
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
	ranges := make([]eval.Range, f.Len())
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

func (r rangeReader) byName(record *eval.Record, f *eval.Func) ([]eval.Range, error) {
	ranges := make([]eval.Range, f.Len())
	for i := range ranges {
		ranges[i] = eval.Range{Low: math.Inf(-1), High: math.Inf(1)}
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
func (r rangeReader) fill(ranges []eval.Range, v eval.Value, shape graph.Shape, what string) error {
	switch v := v.(type) {
	case eval.Range:
		for i := range ranges {
			ranges[i] = v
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

func (r rangeReader) fillNumbers(ranges []eval.Range, v eval.Value, shape graph.Shape, what string) error {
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
		ranges[i] = eval.Range{Low: x, High: x}
	}
	return nil
}
