package codegen

import (
	"context"
	_ "embed"
	"fmt"
	"slices"
	"strings"

	g "gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
)

//go:embed helpers/python.txt
var pythonHelpers string

var pythonSyntax = syntax{
	functions: [op.Count]string{
		op.Max: "np.maximum", op.Min: "np.minimum", op.Pow: "np.power", op.Atan2: "np.arctan2",
		op.Polygamma: "polygamma", op.Exp: "np.exp", op.Expm1: "np.expm1",
		op.Log: "np.log", op.Log2: "np.log2", op.Log10: "np.log10", op.Log1p: "np.log1p",
		op.Cbrt: "np.cbrt", op.Abs: "np.abs", op.Sign: "np.sign", op.Floor: "np.floor",
		op.Ceil: "np.ceil", op.Round: "np.rint", op.Erfc: "erfc", op.Erfcx: "erfcx", op.IsNaN: "np.isnan",
		op.Sin: "np.sin", op.Cos: "np.cos", op.Tan: "np.tan",
		op.Asin: "np.arcsin", op.Acos: "np.arccos", op.Atan: "np.arctan",
		op.Sinh: "np.sinh", op.Cosh: "np.cosh", op.Tanh: "np.tanh",
		op.Asinh: "np.arcsinh", op.Acosh: "np.arccosh", op.Atanh: "np.arctanh",
		op.Erf: "erf", op.Gamma: "gamma", op.Lgamma: "lgamma", op.Sigmoid: "sigmoid", op.Softplus: "softplus",
		op.Where: "np.where", op.Sum: "np.sum", op.Prod: "np.prod", op.Largest: "np.max", op.Smallest: "np.min",
		op.ArgMax: "argmax", op.ArgMin: "argmin", op.LogSumExp: "logsumexp", op.Softmax: "softmax",
		op.Diag: "np.diag", op.Diagonal: "np.diag", op.Outer: "np.outer",
		op.Inv: "inv", op.Det: "np.linalg.det", op.LogDet: "logdet", op.Solve: "solve",
	},
	sqrt: "np.sqrt", pi: "np.pi", inf: "np.inf", nan: "np.nan", powerSymbol: "**",
	and: " & ", or: " | ", logicOperand: levelSum, not: "np.logical_not(%s)",
	sizeAsNumber: "%s", number: "%s = %s", flag: "%s = %s", indent: "    ",
	reserved: `False None True and as assert async await break class continue def del elif else except finally for from
		global if import in is lambda nonlocal not or pass raise return try while with yield
		OverflowError ValueError abs dict enumerate float int len math np tuple`,
	helpers: func() []helper { return splitHelpers(pythonHelpers) },
}

func writePython(ctx context.Context, m *module, _ Options) (string, error) {
	var definitions []string
	for _, r := range m.routines {
		definitions = append(definitions, m.pythonFunction(ctx, r))
	}
	helpers := m.helpersFor(strings.Join(definitions, "\n"))
	imports := "import numpy as np\n"
	if strings.Contains(strings.Join(helpers, ""), "math.") {
		imports = "import math\n\n" + imports
	}
	head := "# Exported by gdsh.\n#\n" + m.preamble("#", "") + "\n" + imports
	sections := slices.Concat([]string{head}, definitions, helpers)
	return strings.Join(sections, "\n\n"), ctx.Err()
}

func (m *module) pythonName(r routine) string {
	if r.purpose == forValue {
		return m.name
	}
	return strings.TrimRight(m.name, "_") + [...]string{forGradient: "_grad", forHessian: "_hessian"}[r.purpose]
}

func (m *module) pythonFunction(ctx context.Context, r routine) string {
	p := numpy{newBody(ctx, m, r)}
	p.line(`"""Return %s."""`, m.summary(r))
	params := p.arguments()
	p.prepare(r.guards, p.storeIfShared)
	var defined phrase
	for _, guard := range r.guards {
		defined = p.both(" and ", levelCompare, defined, p.everywhere(guard))
	}
	if defined.text != "" {
		p.line("if not %s:", defined.at(levelCompare+1))
		p.depth++
		p.results(r, func(n *g.Node) phrase { return p.array(g.Broadcast(undefined(), n.Shape)) })
		p.depth--
	}
	p.prepare(r.outputs(), p.storeIfShared)
	if ctx.Err() != nil {
		return ""
	}
	returns := p.results(r, p.result)
	code, decorator := m.block(p.lines...), ""
	if defined.text != "" || strings.Contains(code, m.functions[op.Where]) {
		decorator = "@np.errstate(all=\"ignore\")\n" // a NaN that is then set aside is no cause for a warning
	}
	return fmt.Sprintf("%sdef %s(%s) -> %s:\n%s", decorator, m.pythonName(r), params, returns, code)
}

// arguments returns the list of parameters, and writes the statements that convert and check them. Numbers become
// NumPy's, since Python's own raise errors where gdsh gives inf or NaN.
func (p numpy) arguments() string {
	var params []string
	for _, n := range p.module.arguments {
		params = append(params, p.names[n.ID]+": "+pythonType(n))
	}
	for _, size := range p.sizes {
		if array, axis := p.measurable(size, 2); array != nil {
			p.line("%s = np.shape(%s)[%d]", p.sizeNames[size], p.names[array.ID], axis)
		} else {
			params = append(params, p.sizeNames[size]+": int")
		}
	}
	for _, n := range p.module.arguments {
		if n.Shape.IsScalar() {
			p.line("%[1]s = np.float64(%[1]s)", p.names[n.ID])
		} else {
			p.line("%[1]s = as_array(%[1]s, %[2]s)", p.names[n.ID], p.dims(n.Shape))
		}
	}
	return strings.Join(params, ", ")
}

func pythonType(n *g.Node) string {
	if n.Shape.IsScalar() {
		return "float"
	}
	return "np.ndarray"
}

// results writes a return statement and gives its type. A gradient has the form that grad gives it in gd.
func (p numpy) results(r routine, write func(*g.Node) phrase) string {
	var texts, types []string
	if r.value != nil {
		texts, types = []string{write(r.value).text}, []string{"float"}
	}
	parts := make([]string, len(r.parts))
	for i, part := range r.parts {
		parts[i] = write(part).text
	}
	if len(strings.Join(slices.Concat(texts, parts), ", ")) > lineWidth && r.value != nil && r.parts != nil {
		value := p.locals.claim("value")
		p.line("%s = %s", value, texts[0])
		texts[0] = value
	}
	switch {
	case len(parts) == 1:
		texts, types = append(texts, parts[0]), append(types, pythonType(r.parts[0]))
	case slices.ContainsFunc(r.parts, func(n *g.Node) bool { return !n.Shape.IsScalar() }):
		for i, param := range p.params {
			parts[i] = fmt.Sprintf(`"%s": %s`, p.names[param.ID], parts[i])
		}
		texts, types = append(texts, "{"+p.table(parts)+"}"), append(types, "dict")
	case len(parts) > 1:
		texts, types = append(texts, "np.array(["+p.table(parts)+"])"), append(types, "np.ndarray")
	}
	p.line("return %s", strings.Join(texts, ", "))
	if len(types) == 1 {
		return types[0]
	}
	return "tuple[" + strings.Join(types, ", ") + "]"
}
