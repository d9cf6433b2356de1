package codegen

import (
	"context"
	_ "embed"
	"fmt"
	"go/format"
	"go/token"
	"strings"

	"gdsh/internal/base/prose"
	g "gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
)

//go:embed helpers/go.txt
var goHelpers string

var goSyntax = syntax{
	functions: [op.Count]string{
		op.Max: "max", op.Min: "min", op.Pow: "math.Pow", op.Atan2: "math.Atan2", op.Polygamma: "polygamma",
		op.Exp: "math.Exp", op.Expm1: "math.Expm1", op.Log: "math.Log", op.Log2: "math.Log2", op.Log10: "math.Log10",
		op.Log1p: "math.Log1p", op.Cbrt: "math.Cbrt", op.Abs: "math.Abs", op.Sign: "sign", op.Floor: "math.Floor",
		op.Sin: "math.Sin", op.Cos: "math.Cos", op.Tan: "math.Tan",
		op.Asin: "math.Asin", op.Acos: "math.Acos", op.Atan: "math.Atan",
		op.Sinh: "math.Sinh", op.Cosh: "math.Cosh", op.Tanh: "math.Tanh",
		op.Asinh: "math.Asinh", op.Acosh: "math.Acosh", op.Atanh: "math.Atanh",
		op.Erf: "math.Erf", op.Gamma: "math.Gamma", op.Lgamma: "lgamma",
		op.Sigmoid: "sigmoid", op.Softplus: "softplus",
		op.Where: "where", op.ArgMax: "argMax", op.ArgMin: "argMin", op.LogSumExp: "logSumExp", op.Softmax: "softmax",
		op.Det: "det", op.LogDet: "logDet", op.Solve: "solve",
	},
	sqrt: "math.Sqrt", pi: "math.Pi", inf: "math.Inf(1)", nan: "math.NaN()",
	and: " && ", or: " || ", logicOperand: levelCompare, not: "!%s",
	sizeAsNumber: "float64(%s)", number: "%s := %s", flag: "%s := %s", indent: "\t",
	reserved: `break case chan const continue default defer else fallthrough for func go goto if import interface map
		package range return select struct switch type var bool false float64 int len make math nil panic true`,
	helpers: goHelpers,
}

// goStorage keeps arrays in slices.
type goStorage struct{}

func (goStorage) allocate(b *body, array string, length offset) {
	b.statement("%s := make([]float64, %s)", array, length)
}

func (goStorage) clear(*body, string, offset) {}

func (goStorage) from(array string, start offset) string {
	if start == fixed(0) {
		return array
	}
	return fmt.Sprintf("%s[%s:]", array, start)
}

func (goStorage) constants(array, table string) string { return array + " := []float64{" + table + "}" }
func (goStorage) positions(array, table string) string { return array + " := []int{" + table + "}" }

func (goStorage) loop(index string, count offset) string {
	return fmt.Sprintf("for %[1]s := 0; %[1]s < %[2]s; %[1]s++ {", index, count)
}

func writeGo(ctx context.Context, m *module, options Options) (string, error) {
	if !token.IsIdentifier(options.Package) || options.Package == "_" {
		return "", fmt.Errorf("%q cannot be the name of a Go package", options.Package)
	}
	var definitions []string
	for _, r := range m.routines {
		definitions = append(definitions, m.goFunction(ctx, r))
	}
	code := strings.Join(definitions, "\n")
	code = strings.Join(append([]string{code}, m.helpersFor(code)...), "\n")
	head := m.preamble("//", ", row after row") + "\npackage " + options.Package + "\n\n"
	if strings.Contains(code, "math.") {
		head += "import \"math\"\n\n"
	}
	if err := ctx.Err(); err != nil {
		return "", err
	}
	formatted, err := format.Source([]byte(head + code))
	return string(formatted), err
}

func (m *module) goName(r routine) string {
	name := prose.Capitalised(strings.TrimRight(m.name, "_"))
	if !token.IsExported(name) {
		name = "F" + name
	}
	return name + [...]string{forGradient: "Grad", forHessian: "Hessian"}[r.purpose]
}

func (m *module) goFunction(ctx context.Context, r routine) string {
	d, result := writeLoops(ctx, m, r, goStorage{})
	params, lines := m.goArguments()
	var types, results, undefined []string
	if r.value != nil {
		types, results, undefined = []string{"float64"}, []string{d.value}, []string{m.nan}
	}
	if r.parts != nil {
		length := m.total(r.parts)
		types, results = append(types, "[]float64"), append(results, result)
		undefined = append(undefined, fmt.Sprintf("nans(%s)", length))
		d.work = append([]string{fmt.Sprintf("%s := make([]float64, %s)", result, length)}, d.work...)
	}
	if lines = append(lines, d.checks...); d.defined.text != "" {
		lines = append(lines, "if "+m.negate(d.defined).text+" {", "return "+strings.Join(undefined, ", "), "}")
	}
	lines = append(append(lines, d.work...), "return "+strings.Join(results, ", "))
	return fmt.Sprintf("// %[1]s returns %[2]s.\nfunc %[1]s(%[3]s) (%[4]s) {\n%[5]s}\n",
		m.goName(r), m.summary(r), params, strings.Join(types, ", "), m.block(lines...))
}

// goArguments returns the list of parameters, and the statements that measure and check the slices among them.
func (m *module) goArguments() (list string, checks []string) {
	var params []string
	for i, n := range m.arguments {
		param := m.names[n.ID]
		if i == len(m.arguments)-1 || goType(m.arguments[i+1]) != goType(n) {
			param += " " + goType(n)
		}
		params = append(params, param)
	}
	measured := map[g.ID]bool{}
	for _, size := range m.sizes {
		if vector, _ := m.measurable(size, 1); vector != nil {
			checks = append(checks, fmt.Sprintf("%s := len(%s)", m.sizeNames[size], m.names[vector.ID]))
			measured[vector.ID] = true
			continue
		}
		params = append(params, m.sizeNames[size]+" int")
	}
	var wrong []string
	for _, n := range m.arguments {
		if !n.Shape.IsScalar() && !measured[n.ID] {
			wrong = append(wrong, fmt.Sprintf("len(%s) != %s", m.names[n.ID], m.count(n.Shape)))
		}
	}
	for _, size := range m.sizes {
		wrong = append(wrong, fmt.Sprintf("%s < %d", m.sizeNames[size], m.least[size]))
	}
	if wrong != nil {
		checks = append(checks, "if "+strings.Join(wrong, " || ")+" {",
			`panic("an argument has the wrong length")`, "}")
	}
	return strings.Join(params, ", "), checks
}

func goType(n *g.Node) string {
	if n.Shape.IsScalar() {
		return "float64"
	}
	return "[]float64"
}
