package repl

import (
	"cmp"
	"slices"

	"gdsh/internal/interp/builtin"
	"gdsh/internal/interp/eval"
	"gdsh/internal/ir/graph"
	"gdsh/internal/viz/figure"
	"gdsh/lang"
	"gdsh/optim"
)

// plotted is a result that has a picture.
type plotted interface {
	// subject returns what to draw, and the function whose variables over= may name.
	subject() (figure.Subject, *eval.Func, error)
}

// An operand is an argument of plot, or an item of one.
type operand struct {
	value eval.Value
	expr  lang.Expr // nil if it was not written out
	at    lang.Span
}

// A subjectReader turns the arguments of plot into the items of a figure.
type subjectReader struct {
	*eval.Call
	scope    *eval.Scope // in which the names in over are unknowns
	figure   *figure.Figure
	operands []operand
	named    []string // in over
	used     []string // those of named that are variables of something
}

func readSubjects(c *eval.Call, fig *figure.Figure) error {
	named, err := namedVariables(c)
	if err != nil {
		return err
	}
	r := &subjectReader{Call: c, scope: c.Open(), figure: fig, named: named}
	operands := make([]operand, len(c.Args))
	for i, arg := range c.Args {
		if operands[i], err = r.evaluate(arg.Expr); err != nil {
			return err
		}
	}
	if len(operands) == 1 && isKnown(operands[0].value, 0) {
		return c.NoVariables(c.Args[0].Expr)
	}
	r.operands = operands
	for len(operands) > 0 && err == nil {
		var taken int
		taken, err = r.addFirst(operands)
		operands = operands[taken:]
	}
	for _, name := range named {
		if err == nil && !slices.Contains(r.used, name) {
			err = eval.NoSuch(c.Option("over").Span(), "variable", name, r.used)
		}
	}
	return err
}

func (r *subjectReader) evaluate(e lang.Expr) (operand, error) {
	scope := r.scope
	for _, name := range r.named {
		// A vector that is named in over is still data.
		if isKnown(scope.Lookup(name), 0) {
			scope = scope.WithUnknowns(scope.Unknown(name))
		}
	}
	if each, ok := e.(*lang.Comprehension); ok {
		items, err := scope.Generate(each)
		if err != nil || len(items) == 0 || slices.ContainsFunc(items, eval.IsFormula) {
			return operand{eval.List(items), e, e.Span()}, err // formulas that are not stacked keep their own domains
		}
		v, err := scope.Collect(items, e.Span())
		return operand{v, e, e.Span()}, err
	}
	v, err := scope.Eval(e)
	return operand{v, e, e.Span()}, err
}

// isKnown reports whether v is known numbers of that rank.
func isKnown(v eval.Value, rank int) bool {
	m, ok := v.(eval.Math)
	return ok && m.IsKnown() && m.Node.Shape.Rank == rank
}

func isData(o operand) bool {
	_, isText := o.value.(eval.Column)
	return isText || isKnown(o.value, 1) || isKnown(o.value, 2)
}

// addFirst adds the first operand, or all the data that they begin with, and returns how many it took.
func (r *subjectReader) addFirst(operands []operand) (int, error) {
	n := 0
	for n < len(operands) && isData(operands[n]) {
		n++
	}
	if n == 0 {
		return 1, r.add(operands[0])
	}
	if n == 1 && len(operands) > 1 && eval.IsFormula(operands[1].value) {
		return n, lang.Errorf(operands[0].at, "a lone vector before a function could be inputs, or values to compare").
			WithHint("write plot(xs, f(xs)) for the first, or plot(plot(ys), f) for the second")
	}
	return n, r.addData(operands[:n])
}

func (r *subjectReader) add(o operand) error {
	switch v := o.value.(type) {
	case *picture:
		return r.addPicture(v)
	case eval.List:
		return r.addList(v, o)
	case eval.Table:
		return r.addTable(v, o.at)
	case *eval.Record:
		if trajectory, ok := v.Result.(*builtin.Trajectory); ok {
			return r.addTrajectory(trajectory, o)
		}
		if result, ok := v.Result.(plotted); ok {
			subject, f, err := result.subject()
			if err != nil {
				return eval.Locate(err, o.at)
			}
			return r.addSubject(subject, variablesOf(f), o.at)
		}
	}
	switch {
	case eval.IsFormula(o.value):
		return r.addFunctions(o)
	case isData(o):
		return r.addData([]operand{o})
	case isKnown(o.value, 0):
		level, err := r.Float(o.value, o.at)
		return cmp.Or(err, r.addSubject(figure.Level(level), nil, o.at))
	}
	return lang.Errorf(o.at, "there is no picture of %s", eval.KindOf(o.value)).
		WithHint("plot takes functions, vectors, pictures, runs, fits, and the results of convex and globalmin")
}

func (r *subjectReader) addList(items eval.List, whole operand) error {
	literal, _ := whole.expr.(*lang.List)
	for i, item := range items {
		o := operand{value: item, at: whole.at}
		if literal != nil {
			o.expr, o.at = literal.Items[i], literal.Items[i].Span()
		}
		if err := r.add(o); err != nil {
			return err
		}
	}
	return nil
}

// addPicture adds the items of another picture, which keep their ranges unless this one gives its own.
func (r *subjectReader) addPicture(p *picture) error {
	settings := p.figure
	settings.Items = nil
	r.figure.Include(settings)
	for _, item := range p.figure.Items {
		if err := r.addItem(item, r.Span); err != nil {
			return err
		}
	}
	return nil
}

func variablesOf(f *eval.Func) []*graph.Node {
	if f == nil {
		return nil
	}
	return f.Params()
}

func (r *subjectReader) addSubject(s figure.Subject, variables []*graph.Node, at lang.Span) error {
	return r.addItem(figure.Item{Subject: s, Variables: variables}, at)
}

func (r *subjectReader) addItem(item figure.Item, at lang.Span) (err error) {
	if len(r.figure.Items) == figure.MaxItems {
		return lang.Errorf(at, "this is too much for one picture: the limit is %d things", figure.MaxItems)
	}
	if r.Option("over") != nil {
		item.Over, err = r.readOver(item.Variables)
	}
	r.figure.Items = append(r.figure.Items, item)
	return cmp.Or(err, r.Context().Err())
}

// readOver reads the option over for one item. A record may also name the variables of other items.
func (r *subjectReader) readOver(variables []*graph.Node) ([]optim.Range, error) {
	arg := r.Option("over")
	v, err := arg.Computed()
	if err != nil {
		return nil, err
	}
	f := &eval.Func{Function: graph.NewFunction(variables, graph.Zero, nil)}
	reader := rangeReader{call: r.Call, at: arg.Span()}
	ranges := make([]eval.Range, 1)
	switch v := v.(type) {
	case *eval.Record:
		own := &eval.Record{Fields: slices.DeleteFunc(slices.Clone(v.Fields), func(field eval.Field) bool {
			return f.Param(field.Name) == nil
		})}
		r.used = append(r.used, f.ParamNames()...)
		ranges, err = reader.byName(own, f)
	case eval.List:
		ranges = make([]eval.Range, max(1, f.Len()))
		err = reader.fill(ranges, v, graph.Shape{}, "over")
	default:
		err = reader.fill(ranges, v, graph.Shape{}, "over")
	}
	if err == nil && slices.ContainsFunc(ranges, func(r eval.Range) bool { return !(r.Low < r.High) }) {
		err = arg.Errorf("a picture needs a range with some width")
	}
	return roundedRanges(ranges), err
}
