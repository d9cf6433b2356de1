package stabilize

import (
	"slices"

	g "gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
)

// Strict returns the body of f as the language defines its value: with the
// exact zeros of a derivative, and NaN outside the domain.
func Strict(f *g.Function) *g.Node {
	guards := f.Guards()
	if len(f.Varied()) > 0 { // every entry of a derivative depends on all of the domain
		guards = g.Wholly(guards)
	}
	return g.Enforce(Zeros([]*g.Node{f.Body()}, f.Varied())[0], guards)
}

// Zeros makes products in derivatives by vars exactly zero where a factor that is free of vars is,
// as in n*x^(n - 1) at n = 0, and likewise x^b*log(x) at x = 0. Only products that could be 0*inf change.
func Zeros(outputs, vars []*g.Node) []*g.Node {
	if len(vars) == 0 {
		return outputs
	}
	return zeros(outputs, mayChange(outputs), vars)
}

func zeros(outputs, order, vars []*g.Node) []*g.Node {
	mayMatter := func(n *g.Node) bool { return isSteepPower(n) || n.Op == op.Pow && n.Args[1].Op != op.Number }
	if len(vars) == 0 || !slices.ContainsFunc(order, mayMatter) {
		return outputs
	}
	varies := g.Dependents(vars, outputs...)
	steep := map[g.ID]bool{} // may be infinite where the function itself is finite
	return g.Transform(outputs, order, func(n *g.Node, args []*g.Node) *g.Node {
		if !varies[n.ID] {
			return n
		}
		if isSteepPower(n) && varies[n.Args[0].ID] || passesInfinity(n.Op) &&
			slices.ContainsFunc(n.Args, func(arg *g.Node) bool { return steep[arg.ID] }) {
			steep[n.ID] = true
		}
		rebuilt := g.Rebuild(n, args)
		if n.Op != op.Mul {
			return rebuilt
		}
		vanishes := g.Zero
		for i, f := range n.Args {
			_, exponent := g.AsPower(f)
			free := !varies[f.ID] && f.Op != op.Number && !f.IsPositive() && !g.IsNegated(exponent)
			if free && steep[n.ID] || outweighsLog(f, n.Args) {
				vanishes = g.Or(vanishes, g.Equal(args[i], g.Zero))
			}
		}
		return g.Where(vanishes, g.Zero, rebuilt)
	})
}

func isSteepPower(n *g.Node) bool {
	if n.Op != op.Pow {
		return false
	}
	base, exponent := n.Args[0], n.Args[1]
	if base.IsPositive() || exponent.Op == op.Number && exponent.IsPositive() {
		return false
	}
	return !isWhole(exponent) || base.Op == op.Cbrt
}

func passesInfinity(o op.Op) bool {
	return o == op.Add || o == op.Mul || o == op.Where || o == op.Sum || o == op.Broadcast
}

// outweighsLog reports whether f is a power with an unknown exponent whose base has a logarithm among factors.
func outweighsLog(f *g.Node, factors []*g.Node) bool {
	if f.Op != op.Pow || f.Args[1].Op == op.Number || f.Args[0].IsPositive() {
		return false
	}
	return slices.ContainsFunc(factors, func(other *g.Node) bool {
		log, _ := g.AsPower(other)
		return log.Op == op.Log && log.Args[0].Same(f.Args[0])
	})
}
