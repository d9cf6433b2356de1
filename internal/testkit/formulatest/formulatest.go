// Package formulatest draws random formulas for property tests.
//
// A formula is kept as the tree that was drawn, so a test can compare what the
// product makes of it with a plain high-precision evaluation that has been through no simplifier.
package formulatest

import (
	"fmt"
	"math/rand/v2"
	"strings"

	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/number"
	"gdsh/internal/ir/op"
	"gdsh/internal/verify/ball"
)

// Formula is a scalar formula as it might be typed.
type Formula struct {
	op       op.Op
	args     []*Formula
	value    number.Number // of a Number
	variable int           // of a Var
}

// Generator draws formulas and points. Equal seeds give equal draws.
type Generator struct {
	*rand.Rand
	Vars      []*graph.Node // x0, x1, ...
	Functions []op.Op       // drawn beside + - * / and constant powers
}

// Common lists the smooth functions that most models are made of.
func Common() []op.Op {
	return []op.Op{op.Exp, op.Log, op.Sin, op.Cos, op.Tanh, op.Atan, op.Sigmoid, op.Softplus}
}

// Kinked lists the functions that are not smooth, and may be appended to Common.
func Kinked() []op.Op { return []op.Op{op.Abs, op.Max, op.Min, op.Where, op.Sign, op.Floor} }

// New returns a generator of formulas in so many variables. With no functions given, it draws from all.
func New(seed uint64, variables int, functions ...op.Op) *Generator {
	g := &Generator{Rand: rand.New(rand.NewPCG(seed, seed)), Functions: functions}
	for i := range variables {
		g.Vars = append(g.Vars, graph.Var(variableName(i), graph.Shape{}))
	}
	for o := op.Max; len(functions) == 0 && o <= op.Where; o++ {
		if !o.IsCondition() && ball.Knows(o) {
			g.Functions = append(g.Functions, o)
		}
	}
	return g
}

func variableName(i int) string { return fmt.Sprint("x", i) }

// Point returns a value for each variable, mostly between -3 and 3.
func (g *Generator) Point() []float64 {
	point := make([]float64, len(g.Vars))
	for i := range point {
		point[i] = 1.5 * g.NormFloat64()
	}
	return point
}

// Formula returns a formula whose operations nest about depth deep.
func (g *Generator) Formula(depth int) *Formula {
	if depth == 0 {
		return g.leaf()
	}
	x := g.Formula(depth - 1)
	y := g.Formula(g.IntN(depth))
	if g.IntN(8) == 0 {
		y = apply(op.Mul, g.leaf(), x) // repeats give the simplifier something to do
	}
	switch g.IntN(10) {
	case 0, 1:
		return apply(op.Add, x, y)
	case 2:
		return apply(op.Add, x, apply(op.Mul, ratio(-1, 1), y))
	case 3, 4:
		return apply(op.Mul, x, y)
	case 5:
		return apply(op.Mul, y, apply(op.Pow, x, ratio(-1, 1)))
	case 6:
		exponents := [...][2]int64{{2, 1}, {2, 1}, {3, 1}, {4, 1}, {-2, 1}, {1, 2}, {3, 2}, {1, 3}}
		exponent := exponents[g.IntN(len(exponents))]
		return apply(op.Pow, x, ratio(exponent[0], exponent[1]))
	}
	return g.call(g.Functions[g.IntN(len(g.Functions))], x, y)
}

func (g *Generator) call(o op.Op, x, y *Formula) *Formula {
	switch {
	case o == op.Where:
		return apply(o, apply(op.Less+op.Op(g.IntN(2)), g.Formula(1), g.leaf()), x, y)
	case o == op.Polygamma:
		return apply(o, ratio(g.Int64N(3), 1), x)
	case o.IsUnary():
		return apply(o, x)
	}
	return apply(o, x, y)
}

func (g *Generator) leaf() *Formula {
	switch g.IntN(12) {
	case 0, 1:
		return ratio(g.Int64N(7)-3, 1)
	case 2:
		return ratio(g.Int64N(60)-30, 10)
	case 3:
		return &Formula{op: op.Pi}
	}
	return &Formula{op: op.Var, variable: g.IntN(len(g.Vars))}
}

func apply(o op.Op, args ...*Formula) *Formula { return &Formula{op: o, args: args} }

func ratio(p, q int64) *Formula { return &Formula{op: op.Number, value: number.Ratio(p, q)} }

// Function returns f as a function of all the variables, simplified and with the guards it was drawn with.
func (g *Generator) Function(f *Formula) *graph.Function {
	body, domain := g.lower(f)
	return graph.NewFunction(g.Vars, body, domain.Guards())
}

func (g *Generator) lower(f *Formula) (*graph.Node, *graph.Domain) {
	switch f.op {
	case op.Number:
		return graph.Num(f.value), nil
	case op.Pi:
		return graph.Pi, nil
	case op.Var:
		return g.Vars[f.variable], nil
	}
	args, domains := make([]*graph.Node, len(f.args)), make([]*graph.Domain, len(f.args))
	for i, arg := range f.args {
		args[i], domains[i] = g.lower(arg)
	}
	if f.op == op.Where {
		domains[1], domains[2] = domains[1].When(args[0]), domains[2].When(graph.Not(args[0]))
	}
	return graph.Apply(f.op, args...), graph.Intersect(append(domains, graph.DomainOf(f.op, f.op.String(), args...))...)
}

// At returns the value of f at a point, operation by operation as it was drawn.
func (f *Formula) At(point []ball.Ball, p ball.Precision) ball.Ball {
	switch f.op {
	case op.Number:
		return p.Number(f.value)
	case op.Pi:
		return p.Pi()
	case op.Var:
		return point[f.variable]
	}
	args := make([]ball.Ball, len(f.args))
	for i, arg := range f.args {
		args[i] = arg.At(point, p)
		if used := f.op != op.Where || i == 0; used && !args[i].IsReal() {
			return args[i]
		}
	}
	return p.Apply(f.op, args...)
}

// String returns f in the language, fully bracketed.
func (f *Formula) String() string {
	args := make([]string, len(f.args))
	for i, arg := range f.args {
		args[i] = arg.String()
	}
	switch f.op {
	case op.Number:
		return "(" + f.value.Rat().RatString() + ")"
	case op.Pi:
		return "pi"
	case op.Var:
		return variableName(f.variable)
	case op.Add, op.Mul, op.Pow, op.Less, op.LessEq:
		return "(" + strings.Join(args, " "+f.op.String()+" ") + ")"
	}
	return f.op.String() + "(" + strings.Join(args, ", ") + ")"
}
