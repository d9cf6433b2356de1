package codegen

import (
	"context"
	"fmt"
	"maps"
	"slices"

	g "gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
	"gdsh/internal/sym/derive"
	"gdsh/internal/sym/stabilize"
)

// module is what one export holds, in terms that suit any language: routines that all take the same arguments.
type module struct {
	*syntax
	name      string // an identifier
	title     string // the definition, in gd
	params    []*g.Node
	arguments []*g.Node // the parameters, then any other unknowns, then the named data
	sizes     []string  // symbolic
	least     map[string]int
	routines  []routine

	scope     scope
	names     map[g.ID]string   // of the arguments
	sizeNames map[string]string // by the name in gd
}

type purpose int

const (
	forValue purpose = iota
	forGradient
	forHessian
)

// resultNames are the names of the arrays that routines return.
var resultNames = [...]string{forValue: "value", forGradient: "gradient", forHessian: "hessian"}

// routine is one function of the generated code.
type routine struct {
	purpose purpose
	guards  []*g.Node // conditions that must hold in every entry
	value   *g.Node   // the number that it returns, or nil
	parts   []*g.Node // what it returns as an array, one after another
}

func (r routine) outputs() []*g.Node {
	if r.value == nil {
		return r.parts
	}
	return append([]*g.Node{r.value}, r.parts...)
}

func newModule(ctx context.Context, f *g.Function, s *syntax, options Options) (*module, error) {
	m := &module{syntax: s, params: f.Params(), title: title(options.Name, f)}
	if err := s.checkOperations(g.Order(g.ByInverse(f.Roots()...)...)); err != nil {
		return nil, err
	}
	if err := m.addRoutines(ctx, f, options.Hessian); err != nil {
		return nil, err
	}
	for _, r := range m.routines { // derivatives and stable forms may bring in others
		if err := s.checkOperations(g.Order(slices.Concat(r.guards, r.outputs())...)); err != nil {
			return nil, err
		}
	}
	roots := slices.Concat(f.Params(), f.Roots())
	m.least = g.LeastSizes(roots...)
	m.sizes = slices.Sorted(maps.Keys(m.least))
	order := g.Order(roots...)
	for _, kind := range []op.Op{op.Var, op.Data} {
		for _, n := range order {
			if n.Op == kind && n.Name != "" {
				m.arguments = append(m.arguments, n)
			}
		}
	}
	m.chooseNames(options.Name)
	return m, checkLiterals(order)
}

func (m *module) addRoutines(ctx context.Context, f *g.Function, withHessian bool) error {
	body := f.Body()
	if withHessian && (!body.Shape.IsScalar() || len(m.params) == 0) {
		return errNoHessian
	}
	if !body.Shape.IsScalar() {
		m.add(f, forValue, nil, body)
		return nil
	}
	m.add(f, forValue, body)
	if len(m.params) == 0 {
		return nil
	}
	gradient, err := derive.Gradient(ctx, body, m.params)
	if err != nil {
		return err
	}
	m.add(f, forGradient, body, gradient...)
	if !withHessian {
		return nil
	}
	hessian, err := derive.Hessian(ctx, body, m.params)
	if err != nil {
		return err
	}
	m.add(f, forHessian, nil, hessian)
	return nil
}

// add adds a routine in its stable form. Guards and results are rewritten together, so that they share their parts.
func (m *module) add(f *g.Function, p purpose, value *g.Node, parts ...*g.Node) {
	r := routine{purpose: p, value: value, parts: parts}
	for _, guard := range f.Guards() {
		r.guards = append(r.guards, guard.Holds())
	}
	outputs := stabilize.Zeros(g.ByInverse(r.outputs()...), f.Varied())
	roots := stabilize.Rewrite(slices.Concat(r.guards, outputs), m.params)
	r.guards = roots[:len(r.guards)]
	if parts != nil {
		r.parts = roots[len(roots)-len(parts):]
	}
	if value != nil {
		r.value = roots[len(r.guards)]
	}
	m.routines = append(m.routines, r)
}

func (m *module) chooseNames(name string) {
	m.scope = newScope(m.syntax)
	m.name = m.scope.claim(name)
	m.names, m.sizeNames = map[g.ID]string{}, map[string]string{}
	for _, n := range m.arguments {
		m.names[n.ID] = m.scope.claim(n.Name)
	}
	for _, size := range m.sizes {
		m.sizeNames[size] = m.scope.claim(size)
	}
}

// checkLiterals refuses data that has no name to be an argument by, and is too much to write into the code.
func checkLiterals(order []*g.Node) error {
	count := 0
	for _, n := range order {
		switch {
		case n.Op == op.Data && n.Name == "":
			count += n.Shape.Len()
		case n.Op == op.Index || n.Op == op.Scatter:
			for _, span := range slices.Concat(n.Places...) {
				count += len(span.List)
			}
		}
	}
	if count > MaxLiterals {
		return fmt.Errorf("%d numbers would have to be written into the text, and the limit is %d; "+
			"give the data a name, and pick its rows beforehand", count, MaxLiterals)
	}
	return nil
}

func (m *module) dim(d g.Dim) offset {
	if d.Known() {
		return fixed(d.N)
	}
	return variable(m.sizeNames[d.Name]).plus(fixed(d.N))
}

// count returns the number of entries in a shape.
func (m *module) count(s g.Shape) offset {
	count := fixed(1)
	for _, d := range s.Dims[:s.Rank] {
		count = count.times(m.dim(d))
	}
	return count
}

// total returns the number of entries in all of parts.
func (m *module) total(parts []*g.Node) offset {
	var total offset
	for _, part := range parts {
		total = total.plus(m.count(part.Shape))
	}
	return total
}

// measurable returns an argument of at most the given rank, and its axis, from which a symbolic size can be read.
func (m *module) measurable(size string, maxRank int) (argument *g.Node, axis int) {
	for _, n := range m.arguments {
		if axis := slices.Index(n.Shape.Dims[:], g.Dim{Name: size}); axis >= 0 && n.Shape.Rank <= maxRank {
			return n, axis
		}
	}
	return nil, 0
}
