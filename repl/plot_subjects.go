package repl

import (
	"cmp"
	"slices"
	"strings"

	"gdsh/internal/eval"
	"gdsh/internal/figure"
	"gdsh/internal/graph"
	"gdsh/internal/spell"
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
	scope  *eval.Scope // in which the names in over are unknowns
	figure *figure.Figure
	named  []string // in over
	used   []string // those of named that are variables of something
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
		if err != nil || !slices.ContainsFunc(items, func(v eval.Value) bool { return isKnown(v, 0) || isKnown(v, 1) }) {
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
	if n == 1 && len(operands) > 1 && isFormula(operands[1].value) {
		return n, lang.Errorf(operands[0].at, "a lone vector before a function could be its inputs, or values to compare").
			WithHint("write plot(xs, f(xs)) for the first, or plot(plot(ys), f) for the second")
	}
	return n, r.addData(operands[:n])
}

func isFormula(v eval.Value) bool {
	switch v := v.(type) {
	case *eval.Func, *eval.Closure:
		return true
	case eval.Math:
		return !v.IsKnown()
	}
	return false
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
		if result, ok := v.Result.(plotted); ok {
			subject, f, err := result.subject()
			if err != nil {
				return eval.Locate(err, o.at)
			}
			return r.addSubject(subject, variablesOf(f), o.at)
		}
	}
	switch {
	case isFormula(o.value):
		return r.addFunctions(o)
	case isData(o):
		return r.addData([]operand{o})
	case isKnown(o.value, 0):
		level, err := r.Float(o.value, o.at)
		return cmp.Or(err, r.addSubject(figure.Level(level), nil, o.at))
	}
	return lang.Errorf(o.at, "there is no picture of %s", eval.KindOf(o.value)).
		WithHint("plot takes functions, vectors, pictures, and the results of descend, minimize, fit, convex and globalmin")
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

func (r *subjectReader) addFunctions(o operand) error {
	if literal, ok := o.expr.(*lang.List); ok {
		for _, e := range literal.Items {
			item, err := r.evaluate(e)
			if err = cmp.Or(err, r.add(item)); err != nil {
				return err
			}
		}
		return nil
	}
	f, err := r.function(o)
	if err != nil {
		return err
	}
	if free := f.Free(); len(free) > 0 {
		return lang.Errorf(o.at, "this also depends on %s, which has no value", lang.QuoteName(free[0].Name))
	}
	if shape := f.Body().Shape; shape.Rank == 1 && shape.Known() && f.Len() == 1 && shape.Len() <= figure.MaxItems {
		entries := graph.Enforce(f.Body(), f.Guards())
		for i := 0; i < shape.Len() && err == nil; i++ {
			err = r.addFunction(figure.Function{Function: graph.NewFunction(f.Params(), graph.Item(entries, i), nil),
				Formula: spell.Brief(graph.Item(f.Body(), i))}, o.at)
		}
		return err
	}
	return r.addFunction(nameFunction(f, o), o.at)
}

func (r *subjectReader) function(o operand) (*eval.Func, error) {
	if name, ok := o.expr.(*lang.Name); ok && r.Lookup(name.Name) == nil {
		return r.scope.EvalFunction(name) // perhaps a built-in, as in plot(sin)
	}
	return r.scope.Function(o.value, o.at)
}

// nameFunction calls f what the user did.
func nameFunction(f *eval.Func, o operand) figure.Function {
	named := figure.Function{Function: f.Function}
	_, isMath := o.value.(eval.Math)
	_, isName := o.expr.(*lang.Name)
	switch {
	case o.expr == nil:
	case !isMath:
		named.Name = o.at.Brief()
	case !isName:
		named.Formula = o.at.Brief()
	}
	if own, ok := o.value.(*eval.Closure); ok && own.Name() == named.Name {
		body := own.Definition()
		body.Start += strings.Index(body.Text(), "=") + 1
		named.Formula = strings.TrimSpace(body.Brief())
	}
	return named
}

func (r *subjectReader) addFunction(f figure.Function, at lang.Span) error {
	if err := f.Check(r.Context()); err != nil {
		return eval.Locate(err, at)
	}
	return r.addSubject(f, f.Params(), at)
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
	ranges := make([]optim.Range, 1)
	switch v := v.(type) {
	case *eval.Record:
		own := &eval.Record{Fields: slices.DeleteFunc(slices.Clone(v.Fields), func(field eval.Field) bool {
			return f.Param(field.Name) == nil
		})}
		r.used = append(r.used, f.ParamNames()...)
		ranges, err = reader.byName(own, f)
	case eval.List:
		ranges = make([]optim.Range, max(1, f.Len()))
		err = reader.fill(ranges, v, graph.Shape{}, "over")
	default:
		err = reader.fill(ranges, v, graph.Shape{}, "over")
	}
	if err == nil && slices.ContainsFunc(ranges, func(r optim.Range) bool { return !(r.Lo < r.Hi) }) {
		err = arg.Errorf("a picture needs a range with some width")
	}
	return ranges, err
}
