package codegen

import (
	"context"
	_ "embed"
	"fmt"
	"slices"
	"strings"

	"gdsh/internal/ir/op"
)

//go:embed helpers/c.txt
var cHelpers string

var cSyntax = syntax{
	functions: [op.Count]string{
		op.Max: "maximum", op.Min: "minimum", op.Pow: "pow", op.Atan2: "atan2", op.Polygamma: "polygamma",
		op.Exp: "exp", op.Expm1: "expm1", op.Log: "log", op.Log2: "log2", op.Log10: "log10", op.Log1p: "log1p",
		op.Cbrt: "cbrt", op.Abs: "fabs", op.Sign: "sign", op.Floor: "floor",
		op.Ceil: "ceil", op.Round: "rint", op.Erfc: "erfc", op.Erfcx: "erfcx", op.IsNaN: "isnan",
		op.Sin: "sin", op.Cos: "cos", op.Tan: "tan", op.Asin: "asin", op.Acos: "acos", op.Atan: "atan",
		op.Sinh: "sinh", op.Cosh: "cosh", op.Tanh: "tanh", op.Asinh: "asinh", op.Acosh: "acosh", op.Atanh: "atanh",
		op.Erf: "erf", op.Gamma: "tgamma", op.Lgamma: "lgamma", op.Sigmoid: "sigmoid", op.Softplus: "softplus",
		op.ArgMax: "arg_max", op.ArgMin: "arg_min", op.LogSumExp: "log_sum_exp", op.Softmax: "softmax",
		op.Det: "det", op.LogDet: "log_det", op.Solve: "solve",
	},
	sqrt: "sqrt", pi: "3.141592653589793", inf: "INFINITY", nan: "NAN",
	and: " && ", or: " || ", logicOperand: levelCompare, not: "!%s", choice: "%s ? %s : %s",
	sizeAsNumber: "(double)%s", number: "double %s = %s", flag: "bool %s = %s", end: ";", indent: "    ",
	asciiOnly: true,
	// The keywords of C++ are here too, since the code may be pasted there.
	reserved: `alignas alignof asm auto bool break case char const constexpr continue default do double else enum
		extern false float for goto if inline int long nullptr register restrict return short signed sizeof static
		static_assert struct switch thread_local true typedef typeof typeof_unqual union unsigned void volatile while
		and bitand bitor catch class compl concept decltype delete explicit export friend mutable namespace new
		noexcept not operator or private protected public requires template this throw try typeid typename using
		virtual xor calloc errno free i386 linux math_errhandling size_t sqrt unix work`,
	helpers: func() []helper { return splitHelpers(cHelpers) },
}

// cStorage keeps arrays on the stack while they are few and small, and the rest in one block from the heap.
type cStorage struct {
	stack int
	heap  []offset // the length of each array
	last  string   // the latest array on the heap
}

func (s *cStorage) allocate(b *body, array string, length offset) {
	const stackLimit = 2048
	if length.known() && s.stack+length.n <= stackLimit {
		s.stack += length.n
		b.statement("double %s[%d] = {0}", array, max(length.n, 1))
		return
	}
	start := "work"
	if s.heap != nil {
		start = s.from(s.last, s.heap[len(s.heap)-1])
	}
	b.statement("double *%s = %s", array, start)
	s.heap, s.last = append(s.heap, length), array
}

// heapLength returns the sum of the lengths on the heap, with equal ones collected.
func (s *cStorage) heapLength() offset {
	counts := map[offset]int{}
	for _, length := range s.heap {
		counts[length]++
	}
	var total offset
	for _, length := range s.heap {
		total = total.plus(length.times(fixed(counts[length])))
		counts[length] = 0
	}
	return total
}

func (*cStorage) clear(b *body, array string, length offset) {
	b.statement("fill(%s, %s, 0)", array, length)
}

func (*cStorage) from(array string, start offset) string {
	if start == fixed(0) {
		return array
	}
	return array + " + " + factor(start.String())
}

func (*cStorage) constants(array, table string) string {
	return "static const double " + array + "[] = {" + table + "};"
}

func (*cStorage) positions(array, table string) string {
	return "static const size_t " + array + "[] = {" + table + "};"
}

func (*cStorage) loop(index string, count offset) string {
	return fmt.Sprintf("for (size_t %[1]s = 0; %[1]s < %[2]s; %[1]s++) {", index, count)
}

func writeC(ctx context.Context, m *module, _ Options) (string, error) {
	var definitions []string
	for _, r := range m.routines {
		definitions = append(definitions, m.cFunction(ctx, r))
	}
	code := strings.Join(definitions, "\n")
	code = strings.Join(append(m.helpersFor(code), code), "\n")
	includes := "#include <math.h>\n"
	if strings.Contains(code, "bool ") {
		includes += "#include <stdbool.h>\n"
	}
	if strings.Contains(code, "size_t ") || strings.Contains(code, "calloc(") {
		includes += "#include <stdlib.h>\n"
	}
	return "// Exported by gdsh.\n//\n" + m.preamble("//", ", row after row") + "\n" + includes + "\n" + code, ctx.Err()
}

// cName has a suffix even for the value, which keeps it clear of all names in the C library.
func (m *module) cName(r routine) string {
	return strings.TrimRight(m.name, "_") + [...]string{"_value", "_grad", "_hessian"}[r.purpose]
}

func (m *module) cFunction(ctx context.Context, r routine) string {
	var storage cStorage
	d, result := writeLoops(ctx, m, r, &storage)
	params, returns, giveUp := m.cArguments(), "void", []string{"return;"}
	if r.value != nil {
		returns, giveUp = "double", []string{"return NAN;"}
	}
	if r.parts != nil {
		params = append(params, cArray(result, m.total(r.parts)))
		giveUp = append([]string{fmt.Sprintf("fill(%s, %s, NAN);", result, m.total(r.parts))}, giveUp...)
	}
	var lines, release []string
	if storage.heap != nil {
		lines = []string{fmt.Sprintf("double *work = (double *)calloc(%s, sizeof(double));", storage.heapLength())}
		lines, release = append(lines, m.cIf("!work", giveUp)), []string{"free(work);"}
	}
	lines = append(lines, d.checks...)
	if d.defined.text != "" {
		lines = append(lines, m.cIf(m.negate(d.defined).text, slices.Concat(release, giveUp)))
	}
	lines = append(lines, d.work...)
	if r.value != nil && release != nil {
		variable := m.scope.inner().claim("value")
		lines, d.value = append(lines, fmt.Sprintf("double %s = %s;", variable, d.value)), variable
	}
	lines = append(lines, release...)
	if r.value != nil {
		lines = append(lines, "return "+d.value+";")
	}
	if params == nil {
		params = []string{"void"}
	}
	return fmt.Sprintf("// Gives %s.\n%s %s(%s) {\n%s}\n",
		m.summary(r), returns, m.cName(r), strings.Join(params, ", "), m.block(lines...))
}

func (m *module) cIf(condition string, then []string) string {
	return "if (" + condition + ") {\n" + m.block(then...) + "}"
}

func (m *module) cArguments() []string {
	var params []string
	for _, n := range m.arguments {
		if n.Shape.IsScalar() {
			params = append(params, "double "+m.names[n.ID])
		} else {
			params = append(params, "const "+cArray(m.names[n.ID], m.count(n.Shape)))
		}
	}
	for _, size := range m.sizes {
		params = append(params, "size_t "+m.sizeNames[size])
	}
	return params
}

func cArray(name string, length offset) string {
	if length.known() && length.n > 0 {
		return fmt.Sprintf("double %s[%s]", name, length)
	}
	return "double " + name + "[]"
}
