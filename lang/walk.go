package lang

// Inspect calls visit on n and, where visit returns true, on the nodes within it, in the order they are written.
//
// Of names it visits only those that stand for a value, and not those that label or declare one: the target of an
// assignment, a parameter, a field, the name of an argument or the variable of a loop.
func Inspect(n Node, visit func(Node) bool) {
	if n == nil || !visit(n) {
		return
	}
	for _, branch := range branches(n) {
		Inspect(branch.Cond, visit)
		for _, inner := range branch.Body {
			Inspect(inner, visit)
		}
	}
	for _, child := range children(n) {
		Inspect(child, visit)
	}
}

// branches returns the blocks of n, each with the expression that heads it.
func branches(n Node) []Branch {
	switch n := n.(type) {
	case *For:
		return []Branch{{n.Values, n.Body}}
	case *If:
		return n.Branches
	}
	return nil
}

// children returns the expressions directly within n, with nil for the missing parts of a slice.
func children(n Node) []Expr {
	switch n := n.(type) {
	case *ExprStmt:
		return []Expr{n.X}
	case *Assign:
		return []Expr{n.Value}
	case *Define:
		return append(sizes(n.Params), n.Body)
	case *Sym:
		return sizes(n.Decls)
	case *Assert:
		return []Expr{n.Cond}
	case *Variant:
		return []Expr{n.Expand()}
	case *Unary:
		return []Expr{n.X}
	case *Chain:
		return n.Operands
	case *Power:
		return []Expr{n.Base, n.Exponent}
	case *Comparison:
		return n.Operands
	case *Range:
		return []Expr{n.Low, n.High}
	case *Model:
		return []Expr{n.Response, n.Formula}
	case *Call:
		return append(append([]Expr{n.Func}, n.Args...), values(n.Named)...)
	case *Index:
		return append([]Expr{n.X}, n.Indexes...)
	case *Slice:
		return []Expr{n.Start, n.Stop, n.Step}
	case *Field:
		return []Expr{n.X}
	case *Prime:
		return []Expr{n.X}
	case *List:
		return n.Items
	case *Record:
		return values(n.Fields)
	case *Comprehension:
		within := []Expr{n.Element}
		for _, clause := range n.Clauses {
			within = append(within, clause.X)
		}
		return within
	}
	return nil
}

func sizes(decls []Decl) []Expr {
	var all []Expr
	for _, decl := range decls {
		all = append(all, decl.Sizes...)
	}
	return all
}

func values(bindings []Binding) []Expr {
	all := make([]Expr, len(bindings))
	for i, binding := range bindings {
		all[i] = binding.Value
	}
	return all
}
