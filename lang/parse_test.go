package lang_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gdsh/lang"
)

// accepted pairs sources with their trees, written with every grouping shown.
var accepted = [][2]string{
	{"", ""},
	{"a; b;; c\n\n# note\nd # note", "a; b; c; d"},
	{"#!/usr/bin/env gdsh\r\na = 1\r\nb\rc", "a = 1; b; c"},
	{"\ufeffa", "a"},
	{"\xff\xfe\xb8\x03+\x001\x00", "(θ + 1)"},
	{"a + # more\n\n  b\n-c", "(a + b); (- c)"},
	{"f(x) =\n  x; -1", "def f(x) = x; (- 1)"},
	{"(a\n  + b)", "(a + b)"},
	{"f(x, v[3], W[n,k+1]) = x", "def f(x, v[3], W[n, (k + 1)]) = x"},
	{"f() = 1", "def f() = 1"},
	{"sym x, v[2n],\n S[n,n] symmetric, P[n,n]posdef", "sym x, v[(2 _ n)], S[n, n]:1, P[n, n]:2"},
	{"assert a ~= b", "assert (a ~= b)"},

	{"for i in v {}; a", "for i in v {}; a"},
	{"for i in 2 { a;; b\n\n # note\n c +\n d; }", "for i in 2 {a; b; (c + d)}"},
	{"for r in [{a: 1}]\n{\n {b: r}\n sym S[2,2]posdef }", "for r in [{a=1}] {{b=r}; sym S[2, 2]:2}"},
	{"if a { b } else if c == {x: 1} { d }\n# note\nelse\n{ e }\nf", "if a {b} if (c == {x=1}) {d} else {e}; f"},
	{"for i in v { if a { break }\n b }", "for i in v {if a {<break>}; b}"},
	{"if a { b }\nelse = 2; break; for i in v { break = else; (break) }",
		"if a {b}; else = 2; break; for i in v {break = else; break}"},

	{"-3^2", "(- (3 ^ 2))"},
	{"2^3**2", "(2 ^ (3 ^ 2))"},
	{"2^-1*3", "((2 ^ (- 1)) * 3)"},
	{"a - b + c*d/e@f", "(a - b + (c * d / e @ f))"},
	{"a - (b + c)", "(a - (b + c))"},
	{"-a*+b", "((- a) * (+ b))"},
	{"0 <= x < 1", "(0 <= x < 1)"},
	{"y ~ a or b and not c == d..e+1", "(y ~ (a or (b and (not (c == (d .. (e + 1)))))))"},
	{"not not a and b", "((not (not a)) and b)"},
	{"-3..3", "((- 3) .. 3)"},
	{"0.5..1.", "(0.5 .. 1)"},

	{"4w", "(4 _ w)"},
	{"2 x^2", "(2 _ (x ^ 2))"},
	{"2(w-1)", "(2 _ (w - 1))"},
	{"(x+1)(x-1)y", "((x + 1) _ (x - 1) _ y)"},
	{"2x/3", "(2 _ x / 3)"},
	{"(1/2)x + (e^2)x", "(((1 / 2) _ x) + ((e ^ 2) _ x))"},
	{"sin(x)cos(x)", "(sin(x) _ cos(x))"},
	{"x[0]x[1]", "(x[0] _ x[1])"},
	{"2e + 2e-x + 2e-3", "((2 _ e) + (2 _ e) - x + 2e-3)"},
	{"grad(f)(1)[0](2).a'(3)", "grad(f)(1)[0](2).a'(3)"},
	{"(f)''(x)", "f''(x)"},

	{"[208., .5, 1E−3, 1.e2, 1_000, １２]", "[208, 0.5, 1e-3, 1e2, 1000, 12]"},
	{"θ₀ + y\u0302 + 学习率 + π + ∞", "(θ0 + ŷ + 学习率 + pi + inf)"},
	{"x²y⁻¹ − Aᵀb", "(((x ^ 2) _ (y ^ (- 1))) - (A.T _ b))"},
	{"a×b·c÷d ≤ 1 ≠ 2", "((a · b · c / d) <= 1 != 2)"},
	{"f（x，［1］）\u00a0＋\u30001", "(f(x, [1]) + 1)"},
	{"`Conc (mM)` + `for` + `a``b` + t.in", "(Conc (mM) + for + a`b + t.in)"},
	{`"a\"#\n"`, `"a\"#\n"`},

	{"[]; {}; [1,]; f(1,); [[1, -2,\n 3], [-x, 4, 5]]", "[]; {}; [1]; f(1); [[1, (- 2), 3], [(- x), 4, 5]]"},
	{"[1, 2^x, 3, 4 - 1, 5 , 6]", "[1, (2 ^ x), 3, (4 - 1), 5, 6]"},
	{"[a - 1]; [a-1]; [(a -1)]; [a -1, 2]", "[(a - 1)]; [(a - 1)]; [(a - 1)]; [(a - 1), 2]"},
	{`{x: 1, "a b": 0..1,}`, "{x=1, a b=(0 .. 1)}"},
	{"f(1, from=[0], over=-3..3)", "f(1, from=[0], over=((- 3) .. 3))"},
	{"A[:, j]; x[1:]; x[:-1]; x[::2]; x[a:b:c]", "A[::, j]; x[1::]; x[:(- 1):]; x[::2]; x[a:b:c]"},
	{"[f(a) for a in [1, 2] if a > 1]", "<f(a) for a in [1, 2] if (a > 1)>"},
	{"sum(2i for i in r for j in s, axis=0)", "sum(<(2 _ i) for i in r for j in s>, axis=0)"},
}

func TestParse(t *testing.T) {
	for _, c := range accepted {
		script, err := lang.Parse("", c[0])
		if assert.NoError(t, err, c[0]) {
			assert.Equal(t, c[1], join(script.Statements, "; ", showStmt), c[0])
		}
	}
}

func TestSpansGiveTheTextAsTyped(t *testing.T) {
	script, err := lang.Parse("", "f(v[n]) = (a + b)·2θ₀ − sum((x) for x in [-1, 2][1:])")
	require.NoError(t, err)
	var texts []string
	lang.Inspect(script.Statements[0], func(n lang.Node) bool {
		texts = append(texts, n.Span().Text())
		return true
	})
	assert.Equal(t, []string{
		"n", "(a + b)·2θ₀ − sum((x) for x in [-1, 2][1:])", "(a + b)·2θ₀", "a + b", "a", "b", "2", "θ₀",
		"sum((x) for x in [-1, 2][1:])", "sum", "(x) for x in [-1, 2][1:]", "x", "[-1, 2][1:]", "[-1, 2]",
		"-1", "1", "2", "1:", "1",
	}, texts[1:])
}

func join[T any](items []T, separator string, show func(T) string) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = show(item)
	}
	return strings.Join(texts, separator)
}

func showStmt(s lang.Stmt) string {
	switch s := s.(type) {
	case *lang.Assign:
		return s.Name.Name + " = " + show(s.Value)
	case *lang.Define:
		return fmt.Sprintf("def %s(%s) = %s", s.Name.Name, join(s.Params, ", ", showDecl), show(s.Body))
	case *lang.Sym:
		return "sym " + join(s.Decls, ", ", showDecl)
	case *lang.Assert:
		return "assert " + show(s.Cond)
	case *lang.For:
		return fmt.Sprintf("for %s in %s {%s}", s.Var.Name, show(s.Values), join(s.Body, "; ", showStmt))
	case *lang.If:
		return join(s.Branches, " ", showBranch)
	case *lang.Break:
		return "<break>"
	}
	return show(s.(*lang.ExprStmt).X)
}

func showBranch(b lang.Branch) string {
	if b.Cond == nil {
		return "else {" + join(b.Body, "; ", showStmt) + "}"
	}
	return "if " + show(b.Cond) + " {" + join(b.Body, "; ", showStmt) + "}"
}

func showDecl(d lang.Decl) string {
	text := d.Name.Name
	if d.Sizes != nil {
		text += "[" + join(d.Sizes, ", ", show) + "]"
	}
	if d.Structure != lang.General {
		text += fmt.Sprint(":", d.Structure)
	}
	return text
}

func showBinding(b lang.Binding) string { return b.Name.Name + "=" + show(b.Value) }

func showClause(c lang.Clause) string {
	if c.Var == nil {
		return "if " + show(c.X)
	}
	return "for " + c.Var.Name + " in " + show(c.X)
}

func showRun(operands []lang.Expr, ops []lang.Operator) string {
	text := show(operands[0])
	for i, op := range ops {
		sign := [...]string{lang.Plain: op.Op.String(), lang.Typeset: "·", lang.Implicit: "_"}[op.Notation]
		text += " " + sign + " " + show(operands[i+1])
	}
	return "(" + text + ")"
}

func show(e lang.Expr) string {
	switch e := e.(type) {
	case *lang.Number:
		return e.Literal
	case *lang.Text:
		return lang.QuoteText(e.Value)
	case *lang.Name:
		return e.Name
	case *lang.Unary:
		return fmt.Sprintf("(%s %s)", e.Op.Op, show(e.X))
	case *lang.Chain:
		return showRun(e.Operands, e.Ops)
	case *lang.Comparison:
		return showRun(e.Operands, e.Ops)
	case *lang.Power:
		return fmt.Sprintf("(%s ^ %s)", show(e.Base), show(e.Exponent))
	case *lang.Range:
		return fmt.Sprintf("(%s .. %s)", show(e.Low), show(e.High))
	case *lang.Model:
		return fmt.Sprintf("(%s ~ %s)", show(e.Response), show(e.Formula))
	case *lang.Call:
		arguments := join(e.Args, ", ", show) + ", " + join(e.Named, ", ", showBinding)
		return show(e.Func) + "(" + strings.Trim(arguments, ", ") + ")"
	case *lang.Index:
		return show(e.X) + "[" + join(e.Indexes, ", ", show) + "]"
	case *lang.Slice:
		return join([]lang.Expr{e.Start, e.Stop, e.Step}, ":", show)
	case *lang.Field:
		return show(e.X) + "." + e.Name.Name
	case *lang.Prime:
		return show(e.X) + "'"
	case *lang.List:
		return "[" + join(e.Items, ", ", show) + "]"
	case *lang.Record:
		return "{" + join(e.Fields, ", ", showBinding) + "}"
	case *lang.Comprehension:
		return "<" + show(e.Element) + " " + join(e.Clauses, " ", showClause) + ">"
	}
	return ""
}
