package lang

import "github.com/alecthomas/participle/v2/lexer"

// folder turns what the grammar matched into the syntax tree. It keeps the first error and carries on, so that its
// methods need not return one; the tree is then thrown away.
type folder struct {
	reducer
	source         *Source
	aside          map[int]*aside // by the offset at which the term or item before them ends
	depth, deepest int            // the latter since the last attempt began
	blocks, loops  int            // around the statement at hand
	err            *Error
}

func (f *folder) fail(err *Error) {
	if f.err == nil {
		f.err = err
	}
}

// fits reports whether what is at span may lie so many levels deeper, and fails if not.
func (f *folder) fits(levels int, span Span) bool {
	f.deepest = max(f.deepest, f.depth+levels)
	if f.depth+levels > MaxDepth {
		f.fail(tooDeep(span))
	}
	return f.depth+levels <= MaxDepth
}

func (f *folder) cover(tokens []lexer.Token) Span {
	return f.source.span(tokens[0]).To(f.source.span(lastOf(tokens)))
}

// piece is an expression and its extent, which unlike its span includes any parentheses around it.
type piece struct {
	Expr
	extent Span
}

func bare(e Expr) piece { return piece{e, e.Span()} }

func (f *folder) expr(rule *exprRule) Expr {
	if rule == nil {
		return nil
	}
	c := climber{f, rule.Tokens, rule.Compounds}
	return c.climb(modelLevel).Expr
}

func (f *folder) compound(rule *compoundRule) piece {
	primary, levels := rule.Tokens, len(rule.Suffixes)
	for _, suffix := range rule.Suffixes {
		primary = primary[:len(primary)-len(suffix.Tokens)]
	}
	if len(primary) > 1 {
		levels++
	}
	extent := f.cover(primary)
	if !f.fits(levels, extent) {
		return bare(&List{expr: expr{extent}})
	}
	f.depth += levels
	x := f.primary(extent, rule)
	for _, suffix := range rule.Suffixes {
		extent = extent.To(f.cover(suffix.Tokens))
		x = f.suffix(extent, x, suffix)
	}
	f.depth -= levels
	return piece{x, extent}
}

func (f *folder) primary(span Span, rule *compoundRule) Expr {
	switch first := rule.Tokens[0]; first.Type {
	case groupToken:
		return f.expr(rule.Group)
	case listToken:
		return f.list(span, rule.Items)
	case recordToken:
		return f.record(span, rule.Fields)
	default:
		return f.atom(first)
	}
}

func (f *folder) atom(t lexer.Token) Expr {
	switch {
	case t.Value[0] == '"':
		return f.text(t)
	case numberLength(t.Value) > 0:
		return f.number(t)
	}
	return f.name(t)
}

func (f *folder) suffix(span Span, x Expr, rule *suffixRule) Expr {
	switch first := rule.Tokens[0]; first.Type {
	case callToken:
		return f.call(span, x, rule.Arguments)
	case indexToken:
		return f.index(span, x, rule.Subscripts)
	case dotToken:
		return &Field{expr{span}, x, f.name(rule.Tokens[1])}
	case primeToken:
		return &Prime{expr{span}, x}
	default:
		return f.superscript(span, x, first)
	}
}

func (f *folder) list(span Span, items []*itemRule) Expr {
	list := &List{expr: expr{span}}
	for _, item := range items {
		switch {
		case item.Numbers != nil:
			list.Items = f.numbers(list.Items, *item.Numbers)
			list.Items = append(list.Items, f.asideAfter(endOf(*item.Numbers)).exprs...)
		case item.Clauses == nil:
			list.Items = append(list.Items, f.expr(item.Value))
			list.Items = append(list.Items, f.asideAfter(endOf(lastOf(item.Value.Tokens))).exprs...)
		default:
			comprehension := f.comprehension(item.Value, item.Clauses)
			if len(items) > 1 {
				f.fail(notAlone(comprehension))
			}
			comprehension.span = span
			return comprehension
		}
	}
	if len(list.Items) == 1 {
		f.refuseSignsAsCommas(list.Items[0])
	}
	return list
}

func (f *folder) comprehension(element *exprRule, clauses []*clauseRule) *Comprehension {
	c := &Comprehension{Element: f.expr(element)}
	for _, rule := range clauses {
		clause := Clause{X: f.expr(rule.Value)}
		if rule.Var != nil {
			clause.Var = f.name(*rule.Var)
		}
		c.Clauses = append(c.Clauses, clause)
	}
	c.span = f.cover(element.Tokens).To(f.cover(clauses[len(clauses)-1].Value.Tokens))
	f.fits(len(clauses), c.span)
	return c
}

func notAlone(c *Comprehension) *Error {
	return Errorf(c.span, "a comprehension needs brackets of its own when it is not alone").
		WithHint("write `[%s]`", c.span.Brief())
}

func (f *folder) record(span Span, fields []*fieldRule) *Record {
	record, seen := &Record{expr: expr{span}}, nameSet{}
	for _, field := range fields {
		var name *Name
		if field.Name.Type == textToken {
			text := f.text(field.Name)
			name = &Name{text.expr, text.Value}
		} else {
			name = f.name(field.Name)
		}
		f.once(seen, name)
		record.Fields = append(record.Fields, Binding{name, f.expr(field.Value)})
	}
	return record
}

type nameSet map[string]bool

func (f *folder) once(seen nameSet, name *Name) {
	if seen[name.Name] && f.err == nil {
		f.fail(Errorf(name.span, "`%s` is given twice", shorten(name.Name)).WithHint("remove or rename one of them"))
	}
	seen[name.Name] = true
}

func (f *folder) call(span Span, target Expr, arguments []*argumentRule) *Call {
	call, seen := &Call{expr: expr{span}, Func: target}, nameSet{}
	for i, argument := range arguments {
		switch {
		case argument.Right != nil:
			binding := f.namedArgument(argument)
			f.once(seen, binding.Name)
			call.Named = append(call.Named, binding)
		case call.Named != nil:
			f.fail(Errorf(f.cover(argument.Left.Tokens), "an argument without a name follows one with a name").
				WithHint("move it before `%s=`, or name it too", call.Named[0].Name.span.Brief()))
			return call
		case argument.Clauses != nil:
			comprehension := f.comprehension(argument.Left, argument.Clauses)
			if i > 0 || len(arguments) > 1 && arguments[1].Right == nil {
				f.fail(notAlone(comprehension))
			}
			call.Args = append(call.Args, comprehension)
		default:
			call.Args = append(call.Args, f.expr(argument.Left))
		}
	}
	return call
}

func (f *folder) namedArgument(rule *argumentRule) Binding {
	left := f.expr(rule.Left)
	name, ok := left.(*Name)
	if !ok {
		f.fail(Errorf(left.Span(), "only the name of an argument can stand before `=`").WithHint(hintToCompare))
		name = &Name{}
	}
	return Binding{name, f.expr(rule.Right)}
}

func (f *folder) index(span Span, x Expr, subscripts []*subscriptRule) *Index {
	index := &Index{expr: expr{span}, X: x}
	for _, rule := range subscripts {
		at := f.expr(rule.Start)
		if rule.Sliced {
			at = &Slice{expr{f.cover(rule.Tokens)}, at, f.expr(rule.Stop), f.expr(rule.Step)}
		}
		index.Indexes = append(index.Indexes, at)
	}
	return index
}
