package builtin

import (
	"slices"
	"strings"

	"gdsh/internal/base/prose"
	"gdsh/internal/exec/vm"
	"gdsh/internal/interp/eval"
	"gdsh/internal/ir/graph"
	"gdsh/internal/sym/calculus"
	"gdsh/lang"
)

// mostOrder bounds the order that is read. Package derive has a lower limit, for formulas that reach it.
const mostOrder = 1000

// orderedTarget is target for diff, where a whole number after a variable says how often it is taken.
func orderedTarget(c *eval.Call) (*eval.Func, []*graph.Node, error) {
	var listed []*eval.Arg
	var orders []int
	for i, arg := range c.Args[1:] {
		if i == 0 || !isOrder(c, arg) {
			listed, orders = append(listed, arg), append(orders, 1)
			continue
		}
		order, err := arg.Int()
		if err != nil {
			return nil, nil, err
		}
		if _, isName := c.Args[i].Expr.(*lang.Name); !isName || listed[len(listed)-1] != c.Args[i] {
			return nil, nil, arg.Errorf("an order must follow the name of one variable, as in diff(f, x, 3)")
		}
		if order < 0 || order > mostOrder {
			return nil, nil, arg.Errorf("the order of a derivative must be from 0 to %d", mostOrder)
		}
		orders[len(orders)-1] = order
	}
	f, vars, err := targetBy(c, listed)
	if err != nil || len(listed) == 0 {
		return f, vars, err
	}
	var repeated []*graph.Node
	for i, arg := range listed {
		count := 1
		if list, ok := arg.Expr.(*lang.List); ok {
			count = len(list.Items)
		}
		repeated, vars = append(repeated, slices.Repeat(vars[:count], orders[i])...), vars[count:]
	}
	return f, repeated, nil
}

// isOrder reports whether an argument of diff is no variable: a name is one unless it stands for a number
// and the function has no unknown of that name.
func isOrder(c *eval.Call, arg *eval.Arg) bool {
	name, isName := arg.Expr.(*lang.Name)
	if _, isList := arg.Expr.(*lang.List); !isName {
		return !isList
	}
	m, isMath := c.Lookup(name.Name).(eval.Math)
	if !isMath || !m.IsKnown() || !m.Node.Shape.IsScalar() || !m.Node.Value.IsWhole() {
		return false
	}
	f, err := c.Args[0].Function(name.Name)
	if err != nil || f.Param(name.Name) == nil {
		return err == nil
	}
	if first, ok := c.Args[1].Expr.(*lang.Name); ok && c.Lookup(first.Name) == nil && f.Name == "" {
		c.WarnAt(arg.Span(), "%s is taken as a variable here; for an order, write %[1]s + 0", name.Span().Text())
	}
	return false
}

// working is the result of diff with steps.
type working []calculus.Step

func workingOf(c *eval.Call, f, derivative *eval.Func, vars []*graph.Node) (eval.Value, error) {
	steps, err := calculus.Working(c.Context(), f.Function, vars)
	if err != nil {
		return nil, err
	}
	rows := make([]eval.Value, len(steps))
	for i, s := range steps {
		rows[i] = new(eval.Record).Add("rule", eval.Text(s.Rule)).Add("equation", eval.Text(s.Equation))
	}
	table, err := c.Collect(rows, c.Span)
	return (&eval.Record{Result: working(steps)}).Add("derivative", derivative).Add("steps", table), err
}

// Report implements eval.Result.
func (w working) Report() string {
	width := 0
	for _, s := range w {
		width = max(width, len(s.Rule))
	}
	var report strings.Builder
	for _, s := range w {
		report.WriteString(s.Rule + strings.Repeat(" ", width-len(s.Rule)+2+2*s.Depth) + prose.Plain(s.Equation) + "\n")
	}
	return report.String()
}

// Warning implements eval.Result.
func (working) Warning() string { return "" }

func taylor(c *eval.Call) (eval.Value, error) {
	order := c.CountOption("order", 2, 0, mostOrder)
	var at eval.Value = eval.Int(0)
	for _, arg := range c.Args[1:] {
		if _, isNumber := arg.Expr.(*lang.Number); isNumber {
			return nil, arg.Errorf("the point and the order go by name").WithHint("write taylor(f, at=0, order=5)")
		}
	}
	var err error
	if arg := c.Option("at"); arg != nil {
		at, err = arg.Value()
	}
	if err != nil || c.Err() != nil {
		return nil, err
	}
	f, vars, point, err := expansionPoint(c, at)
	if err != nil {
		return nil, err
	}
	for i, v := range vars {
		if shape := point[i].Shape; !shape.IsScalar() && shape != v.Shape {
			return nil, c.Option("at").Errorf("%s needs %s, and this is %s",
				lang.QuoteName(v.Name), v.Shape.Kind(), shape.Kind())
		}
		if slices.ContainsFunc(graph.Vars(point...), v.Same) {
			return nil, c.Option("at").Errorf("the point cannot depend on the variable %s", lang.QuoteName(v.Name))
		}
		point[i] = graph.Broadcast(point[i], v.Shape)
	}
	polynomial, err := calculus.Taylor(c.Context(), f.Function, vars, point, order, vm.Evaluate)
	if err != nil {
		return nil, err
	}
	return f.With(polynomial), nil
}

// expansionPoint returns the function of taylor, its variables, and the value that at gives each.
func expansionPoint(c *eval.Call, at eval.Value) (f *eval.Func, vars, point []*graph.Node, err error) {
	if record, byName := at.(*eval.Record); byName {
		return namedPoint(c, record)
	}
	f, vars, err = distinctTarget(c)
	if err != nil {
		return nil, nil, nil, err
	}
	m, err := c.Math(at, c.Span)
	switch {
	case err != nil:
		return nil, nil, nil, err
	case m.Node.Shape.IsScalar() || len(vars) == 1:
		return f, vars, slices.Repeat([]*graph.Node{m.Node}, len(vars)), nil
	case m.Node.Shape != graph.Vector(graph.Fixed(len(vars))):
		return nil, nil, nil, c.Option("at").Errorf("at needs a value for each of %s",
			prose.Count(len(vars), "variable"))
	case len(c.Args) == 1:
		err = f.CheckOrder(c.Option("at").Span(), "{}", ": ")
	}
	for i := range vars {
		point = append(point, graph.Item(m.Node, i))
	}
	return f, vars, point, err
}

func namedPoint(c *eval.Call, record *eval.Record) (f *eval.Func, vars, point []*graph.Node, err error) {
	at := c.Option("at").Span()
	if len(c.Args) > 1 {
		return nil, nil, nil, c.Args[1].Errorf("the record in at already names the variables")
	}
	f, err = c.Args[0].Function(record.Names()...)
	if err != nil {
		return nil, nil, nil, err
	}
	for _, field := range record.Fields {
		if f.Param(field.Name) == nil {
			return nil, nil, nil, eval.NoSuch(at, "variable", field.Name, f.ParamNames())
		}
		v, err := field.Value()
		if err != nil {
			return nil, nil, nil, err
		}
		m, err := c.Math(v, at)
		if err != nil {
			return nil, nil, nil, err
		}
		vars, point = append(vars, f.Param(field.Name)), append(point, m.Node)
	}
	return f, vars, point, nil
}
