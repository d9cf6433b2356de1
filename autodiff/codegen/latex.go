package codegen

// LaTeX follows the books: whole arrays in the notation of linear algebra, with ⊙ for the product entry by entry,
// and single entries with subscripts under a sum or a maximum. Subscripts count from 0, as indexes do in gd.

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"gdsh/internal/base/xslices"
	g "gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
	"gdsh/internal/sym/format"
)

var latexFunctions = [op.Count]string{
	op.Max: `\max`, op.Min: `\min`, op.Exp: `\exp`,
	op.Log: `\ln`, op.Log2: `\log_{2}`, op.Log10: `\log_{10}`, op.Sign: `\operatorname{sgn}`,
	op.Sin: `\sin`, op.Cos: `\cos`, op.Tan: `\tan`, op.Asin: `\arcsin`, op.Acos: `\arccos`, op.Atan: `\arctan`,
	op.Sinh: `\sinh`, op.Cosh: `\cosh`, op.Tanh: `\tanh`,
	op.Asinh: `\operatorname{arsinh}`, op.Acosh: `\operatorname{arcosh}`, op.Atanh: `\operatorname{artanh}`,
	op.Gamma: `\Gamma`, op.LambertW: "W",
	op.Sum: `\sum`, op.Prod: `\prod`, op.Largest: `\max`, op.Smallest: `\min`,
	op.ArgMax: `\operatorname*{arg\,max}`, op.ArgMin: `\operatorname*{arg\,min}`, op.LogSumExp: `\ln \sum`,
	op.Diag: `\operatorname{diag}`, op.Diagonal: `\operatorname{diag}`, op.Det: `\det`, op.LogDet: `\ln \det`,
}

var latexRelations = map[string]string{"<": "<", ">": ">", "<=": `\le`, ">=": `\ge`, "==": "=", "!=": `\ne`}

// typesetter sets a formula, either whole or one entry of it.
type typesetter struct {
	names  map[string]phrase // how each name in the formula is set
	taken  map[string]bool   // the texts of those
	shared map[g.ID]string   // the names of parts that are defined apart
	at     []offset          // the entry, or nil for the whole
	bound  int               // how many subscripts the enclosing sums use
}

func writeLaTeX(n *g.Node) (string, error) {
	n = g.ByInverse(n)[0]
	order := g.Order(n)
	if err := checkLiterals(order); err != nil {
		return "", err
	}
	if i := slices.IndexFunc(order, func(n *g.Node) bool { return n.Op.HasBody() }); i >= 0 {
		return "", fmt.Errorf("%s cannot be exported to this language", order[i].Op)
	}
	t := typesetter{names: map[string]phrase{}, taken: map[string]bool{}, shared: map[g.ID]string{}}
	for _, part := range order {
		t.addName(part.Shape.Dims[0].Name)
		t.addName(part.Shape.Dims[1].Name)
		if part.Op.IsLeaf() && part.Detail != nil {
			t.addName(part.Name)
		}
	}
	var definitions []string
	count := 0
	parts, _ := format.SharedParts(order)
	for _, part := range parts {
		name := ""
		for name == "" || t.taken[name] {
			count++
			name = fmt.Sprintf("t_{%d}", count)
		}
		definitions = append(definitions, name+" &= "+t.value(part).text)
		t.shared[part.ID] = name
	}
	if definitions == nil {
		return t.set(n).text, nil
	}
	return fmt.Sprintf("\\begin{aligned}\n& %s \\\\\n\\text{where } %s\n\\end{aligned}",
		t.set(n).text, strings.Join(definitions, " \\\\\n")), nil
}

// addName chooses how to set a name. One that would look like an earlier one, as theta does θ, is set as typed.
func (t typesetter) addName(typed string) {
	if _, known := t.names[typed]; known {
		return
	}
	set := latexName(typed)
	if t.taken[set.text] {
		set = name(latexWord(typed))
	}
	t.names[typed], t.taken[set.text] = set, true
}

func (t typesetter) isShared(n *g.Node) bool { return t.shared[n.ID] != "" }

// whole returns the typesetter for whole arrays.
func (t typesetter) whole() typesetter { return t.entry() }

func (t typesetter) entry(at ...offset) typesetter {
	t.at = at
	return t
}

func (t typesetter) set(n *g.Node) phrase {
	if n.Shape.IsScalar() {
		t.at = nil
	}
	switch {
	case t.isShared(n):
		return subscripted(phrase{text: t.shared[n.ID], level: levelCall}, t.at)
	case n.Op == op.Pi:
		return name(`\pi`)
	case n.Op == op.Number || n.Op.IsElementwise():
		return t.elementwise(n)
	case t.at != nil:
		return t.arrayEntry(n)
	case n.Op == op.Data && n.Name == "":
		return t.matrix(n.Shape, func(i int) *g.Node { return g.Float(n.Array.Data[i]) })
	case n.Op.IsLeaf():
		return t.names[n.Name]
	}
	return t.array(n)
}

// value sets n as a number, which for a condition takes Iverson's bracket.
func (t typesetter) value(n *g.Node) phrase {
	p := t.set(n)
	if p.isCondition {
		return fenced("[", p.text, "]")
	}
	return p
}

func (t typesetter) condition(n *g.Node) phrase {
	p := t.set(n)
	if p.isCondition {
		return p
	}
	return phrase{p.text + ` \ne 0`, levelCompare, true}
}

// operand returns the typesetter for an argument of the elementwise operation n, and the argument spread to the
// shape of n where a book would not leave that unsaid.
func (t typesetter) operand(n, arg *g.Node) (typesetter, *g.Node) {
	switch {
	case t.at != nil:
		return t.entry(lineUp(arg.Shape, t.at)...), arg
	case n.Shape.Rank == 2 && !arg.Shape.IsScalar():
		return t, g.Broadcast(arg, n.Shape)
	}
	return t, arg
}

func (t typesetter) elementwise(n *g.Node) phrase {
	value := func(arg *g.Node) phrase { return typesetter.value(t.operand(n, arg)) }
	condition := func(i int) phrase { return typesetter.condition(t.operand(n, n.Args[i])) }
	switch n.Op {
	case op.Number, op.Mul:
		return t.product(n)
	case op.Pow:
		if g.IsDivisor(n) {
			return t.product(n)
		}
		return t.power(n, n.Args[0], n.Args[1])
	case op.Add:
		return latexSum(xslices.Map(n.Args, value))
	case op.Where:
		return phrase{level: levelMatMul, text: fmt.Sprintf(
			`\begin{cases} %s & \text{if } %s \\ %s & \text{otherwise} \end{cases}`,
			value(n.Args[1]).text, condition(0).text, value(n.Args[2]).text)}
	case op.Not:
		return phrase{`\lnot ` + bracketed(condition(0), levelCall), levelCompare, true}
	case op.And, op.Or:
		left, right := bracketed(condition(0), levelCompare), bracketed(condition(1), levelCompare)
		return phrase{left + ` \text{ ` + n.Op.String() + ` } ` + right, levelLogic, true}
	case op.Less, op.LessEq, op.Equal, op.NotEqual:
		symbol, left, right := comparison(n)
		return phrase{value(left).text + " " + latexRelations[symbol] + " " + value(right).text, levelCompare, true}
	}
	return t.function(n, xslices.Map(n.Args, value))
}

func (t typesetter) function(n *g.Node, args []phrase) phrase {
	switch x := args[len(args)-1]; n.Op {
	case op.Exp:
		return t.exp(n, x)
	case op.Expm1:
		return latexSum([]phrase{t.exp(n, x), {text: "-1", level: levelSum}})
	case op.Log1p:
		return applied(latexFunctions[op.Log], latexSum([]phrase{name("1"), x}))
	case op.Lgamma:
		return phrase{text: `\ln ` + fenced(`\lvert `, applied(`\Gamma`, x).text, `\rvert`).text, level: levelMatMul}
	case op.Polygamma:
		if n.Args[0].Is(0) {
			return applied(`\psi`, x)
		}
		return applied(`\psi^{(`+args[0].text+`)}`, x)
	case op.Cbrt:
		return phrase{text: `\sqrt[3]{` + x.text + "}", level: levelPower}
	case op.Abs:
		return fenced(`\lvert `, x.text, `\rvert`)
	case op.Floor:
		return fenced(`\lfloor `, x.text, `\rfloor`)
	case op.Ceil:
		return fenced(`\lceil `, x.text, `\rceil`)
	}
	return applied(cmp.Or(latexFunctions[n.Op], `\operatorname{`+n.Op.String()+"}"), args...)
}

// exp raises e to x if that is small enough to read.
func (t typesetter) exp(n *g.Node, x phrase) phrase {
	const longest = 24
	switch {
	case t.taken["e"] || len(x.text) > longest || isTall(x.text) || t.isArray(n):
		return applied(latexFunctions[op.Exp], x)
	case x.text == "1":
		return name("e")
	}
	return phrase{text: "e^{" + x.text + "}", level: levelPower}
}

// isArray reports whether n is being set as a whole array.
func (t typesetter) isArray(n *g.Node) bool { return t.at == nil && !n.Shape.IsScalar() }

// power sets base^exponent within the elementwise operation n.
func (t typesetter) power(n, base, exponent *g.Node) phrase {
	if norm, ok := t.norm(base); ok && exponent.Op == op.Number && !exponent.Value.IsWhole() {
		return raised(norm, t.whole().value(g.Mul(g.Two, exponent)).text)
	}
	x, k := typesetter.value(t.operand(n, base)), typesetter.value(t.operand(n, exponent)).text
	if exponent.Op == op.Number && isTall(k) {
		k = exponent.Value.String()
	}
	switch isTrigonometric := op.Sin <= base.Op && base.Op <= op.Tan || op.Sinh <= base.Op && base.Op <= op.Tanh; {
	case exponent.Is(1):
		return x
	case t.isArray(base) || t.isArray(exponent):
		return raised(x, `\circ `+k)
	case exponent.Same(g.Half):
		return phrase{text: `\sqrt{` + x.text + "}", level: levelPower}
	case isTrigonometric && !t.isShared(base) && exponent.Op == op.Number && exponent.Value.IsWhole():
		function := latexFunctions[base.Op]
		return phrase{text: function + "^{" + k + "}" + strings.TrimPrefix(x.text, function), level: levelPower}
	}
	return raised(x, k)
}

// product sets a fraction of all that is small, and puts arrays and sums over entries after it.
func (t typesetter) product(n *g.Node) phrase {
	f := asFraction(n, t.isShared)
	above, below := latexLiterals(f.numerator), latexLiterals(f.denominator)
	overConstant := !slices.ContainsFunc(f.below, func(power [2]*g.Node) bool { return power[0].HasVar() })
	var arrays, arraysBelow, after []phrase
	for _, factor := range f.above {
		switch p := typesetter.value(t.operand(n, factor)); {
		case t.isArray(factor):
			arrays = append(arrays, p)
		case overConstant && (p.level == levelMatMul || factor.Op == op.Sum):
			after = append(after, p)
		default:
			above = append(above, p)
		}
	}
	for _, power := range f.below {
		if p := t.power(n, power[0], power[1]); t.isArray(power[0]) {
			arraysBelow = append(arraysBelow, p)
		} else {
			below = append(below, p)
		}
	}
	if below != nil {
		above = []phrase{over(juxtaposed(above), juxtaposed(below))}
	}
	if arraysBelow != nil {
		after = append(after, over(entrywise(arrays), entrywise(arraysBelow)))
	} else if arrays != nil {
		after = append(after, entrywise(arrays))
	}
	product := juxtaposed(append(above, after...))
	if f.negative {
		return phrase{text: "-" + bracketed(product, levelMatMul), level: levelSum}
	}
	return product
}
