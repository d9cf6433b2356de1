package lang

const hintToCompare = "to compare, write `==`"

func (f *folder) statement(rule *statementRule) Stmt {
	switch whole := (stmt{f.cover(rule.Tokens)}); {
	case rule.For != nil:
		return f.loop(whole, rule.For)
	case rule.Branches != nil:
		return f.choice(whole, rule.Branches)
	case f.blocks > 0 && len(rule.Tokens) == 1 && jumpWords[rule.Tokens[0].Value]:
		return f.jump(whole)
	case rule.Sym != nil:
		return &Sym{whole, f.declarations(rule.Sym)}
	case rule.Assert != nil:
		return &Assert{whole, f.expr(rule.Assert)}
	case rule.Right == nil:
		x := f.expr(rule.Left)
		f.refuseArrow(x)
		return &ExprStmt{whole, x}
	default:
		return f.assignment(whole, f.expr(rule.Left), rule.Right)
	}
}

func (f *folder) assignment(whole stmt, target Expr, value *exprRule) Stmt {
	hint := hintToCompare
	switch target := target.(type) {
	case *Name:
		return &Assign{whole, target, f.expr(value)}
	case *Call:
		if name, ok := target.Func.(*Name); ok {
			return &Define{whole, name, f.parameters(target), f.expr(value)}
		}
		hint = "a function is defined under a plain name, as in `df(x) = ...`"
	case *Index:
		hint = "arrays never change; build a new one with where, concat or a comprehension"
	case *Field:
		hint = "records and tables never change; give the new value a name of its own"
	case *List:
		hint = "assign one name at a time"
	}
	f.fail(Errorf(target.Span(), "cannot assign to `%s`", target.Span().Brief()).WithHint("%s", hint))
	return nil
}

// parameters reads the head of a definition, which the grammar took for a call.
func (f *folder) parameters(head *Call) []Decl {
	params, seen := make([]Decl, len(head.Args)), nameSet{}
	for i, arg := range head.Args {
		params[i].Span = arg.Span()
		if index, ok := arg.(*Index); ok {
			arg, params[i].Sizes = index.X, index.Indexes
		}
		name, ok := arg.(*Name)
		if !ok {
			f.fail(Errorf(params[i].Span, "`%s` cannot be a parameter", params[i].Span.Brief()).
				WithHint("a parameter is a name with an optional size, as in `f(x, v[3])`; %s", hintToCompare))
			return nil
		}
		params[i].Name = name
		f.checkDecl(seen, params[i])
	}
	if len(head.Named) > 0 {
		name := head.Named[0].Name
		f.fail(Errorf(name.span, "a parameter cannot have a default").
			WithHint("define the function without it, then fix the parameter by name: `g = %s(%s=%s)`",
				head.Func.Span().Brief(), name.span.Brief(), head.Named[0].Value.Span().Brief()))
	}
	return params
}

func (f *folder) declarations(rules []*declRule) []Decl {
	decls, seen := make([]Decl, len(rules)), nameSet{}
	for i, rule := range rules {
		decl := Decl{Span: f.cover(rule.Tokens), Name: f.name(rule.Name)}
		for _, size := range rule.Sizes {
			decl.Sizes = append(decl.Sizes, f.expr(size))
		}
		if rule.Structure != nil {
			decl.Structure = f.structure(decl, f.name(*rule.Structure))
		}
		f.checkDecl(seen, decl)
		decls[i] = decl
	}
	return decls
}

func (f *folder) structure(decl Decl, word *Name) Structure {
	var structure Structure
	switch word.Name {
	case "symmetric":
		structure = Symmetric
	case "posdef":
		structure = PosDef
	default:
		f.fail(Errorf(word.span, "expected `,`, `symmetric` or `posdef`, found `%s`", word.span.Brief()).
			WithHint("separate unknowns with commas, as in `sym x, y`"))
	}
	if len(decl.Sizes) != 2 {
		f.fail(Errorf(word.span, "only a matrix can be %s", word.Name).
			WithHint("write `sym %s[n,n] %s`", decl.Name.span.Brief(), word.Name))
	}
	return structure
}

func (f *folder) checkDecl(seen nameSet, decl Decl) {
	f.once(seen, decl.Name)
	if len(decl.Sizes) > 2 {
		f.fail(Errorf(decl.Sizes[2].Span(), "an array has at most two sizes").
			WithHint("declare a vector as `v[n]` and a matrix as `A[m,n]`"))
	}
	for _, size := range decl.Sizes {
		if _, ok := size.(*Slice); ok {
			f.fail(Errorf(size.Span(), "a size cannot be a slice").
				WithHint("write a number or a name, as in `v[3]` or `v[n]`"))
		}
	}
}
