package derive

import (
	"context"
	"errors"
	"fmt"

	g "gdsh/internal/ir/graph"
	"gdsh/internal/sym/algebra"
)

// maxSide bounds the rows and columns of a dense Hessian or Jacobian: it has at most MaxSide² entries.
const maxSide = 10_000

var errSymbolic = errors.New("this matrix of derivatives has no form for symbolic sizes; declare the sizes as numbers")

// Directional returns the derivative of f, of any shape, as vars move along directions: its Jacobian times a vector.
func Directional(ctx context.Context, f *g.Node, vars, directions []*g.Node) (*g.Node, error) {
	pushed, err := pushForward(ctx, []*g.Node{f}, vars, directions)
	if err != nil {
		return nil, err
	}
	return pushed[0], nil
}

// pushForward is Directional for several formulas at once.
func pushForward(ctx context.Context, fs, vars, directions []*g.Node) ([]*g.Node, error) {
	seeds := g.FreshLike(fs...)
	f, seed := fs[0], seeds[0]
	if len(fs) > 1 {
		f, seed = dotAll(fs, seeds), g.One
	}
	pulled, err := Pullback(ctx, f, seed, vars)
	if err != nil {
		return nil, err
	}
	// What was pulled back is linear in the seeds, so a second sweep transposes it.
	return Gradient(ctx, dotAll(pulled, directions), seeds)
}

// Partial returns the derivative of f, of any shape, by the scalar v; or of a scalar f by any v.
func Partial(ctx context.Context, f, v *g.Node) (*g.Node, error) {
	if !f.Shape.IsScalar() {
		return Directional(ctx, f, []*g.Node{v}, []*g.Node{g.One})
	}
	gradient, err := Gradient(ctx, f, []*g.Node{v})
	if err != nil {
		return nil, err
	}
	return gradient[0], nil
}

// Repeated returns the derivative of fn, which may be one already, taken once by each of vars in turn.
func Repeated(ctx context.Context, fn *g.Function, vars []*g.Node) (*g.Node, error) {
	f, order := fn.Body(), orderOf(fn)+len(vars)
	if order > maxOrder {
		return nil, fmt.Errorf("a derivative of order %d is too high: the limit is %d", order, maxOrder)
	}
	for _, v := range vars {
		if order > 2 && sizeOf(f) > maxRepeated {
			return nil, errTooHigh
		}
		if !v.Shape.IsScalar() && !f.Shape.IsScalar() {
			return nil, errors.New("the derivative of an array by an array is a matrix: " +
				"ask for the Jacobian or the Hessian")
		}
		d, err := Partial(ctx, f, v)
		if err != nil {
			return nil, err
		}
		f = asQuotient(f, d)
		if order > 2 {
			f = collected(ctx, f)
		}
	}
	return f, nil
}

// maxRepeated bounds a formula that is differentiated again past the second order, where each sweep multiplies it.
const maxRepeated = 500_000

var errTooHigh = fmt.Errorf("the derivative is too large: past the second order, the limit is %d operations",
	maxRepeated)

// sizeOf counts the arguments that all nodes under f join.
func sizeOf(f *g.Node) (size int) {
	for _, n := range g.Order(f) {
		size += len(n.Args)
	}
	return size
}

// orderOf returns the most times that f has been differentiated by one variable.
func orderOf(f *g.Function) (order int) {
	times := map[g.ID]int{}
	for _, v := range f.Varied() {
		times[v.ID]++
		order = max(order, times[v.ID])
	}
	return order
}

// collected returns a long f multiplied out, if that is shorter. Sweep upon sweep
// grows exponentially with the order, while the distinct terms seldom do.
func collected(ctx context.Context, f *g.Node) *g.Node {
	const long, products = 300, 100_000 // so that trying at every order takes a second or two in all
	size := len(g.Order(f))
	if size <= long || size > products || f.HasArray() {
		return f
	}
	if expanded, err := algebra.ExpandWithin(ctx, f, products); err == nil && len(g.Order(expanded)) < size {
		return expanded
	}
	return f
}

func dotAll(as, bs []*g.Node) *g.Node {
	terms := make([]*g.Node, len(as))
	for i := range as {
		terms[i] = g.Dot(as[i], bs[i])
	}
	return g.Add(terms...)
}

// Jacobian returns the matrix with a row for each entry of f and a column for each entry of vars.
func Jacobian(ctx context.Context, f *g.Node, vars []*g.Node) (*g.Node, error) {
	return blocks(ctx, []*g.Node{f}, vars, false)
}

// JacobianOfAll is Jacobian for the entries of several formulas, one after another.
func JacobianOfAll(ctx context.Context, fs, vars []*g.Node) (*g.Node, error) {
	return blocks(ctx, fs, vars, false)
}

// layout places arrays one after another along an axis of a matrix.
type layout struct {
	spans []g.Span
	size  g.Dim
}

func layOut(parts []*g.Node) (layout, error) {
	var l layout
	for _, p := range parts {
		span := g.At(l.size)
		switch {
		case p.Shape.Rank == 1:
			span = g.Run(l.size, p.Shape.Dims[0])
		case !p.Shape.Known():
			return layout{}, errSymbolic
		case p.Shape.Rank == 2:
			span = g.Run(l.size, g.Fixed(p.Shape.Len()))
		}
		var ok bool
		l.size, ok = l.size.Plus(span.Count)
		if !ok {
			return layout{}, errSymbolic
		}
		l.spans = append(l.spans, span)
	}
	return l, nil
}

// matrix collects the blocks of a Jacobian.
type matrix struct {
	cols      layout
	vars      []*g.Node
	symmetric bool
	pieces    []*g.Node
	places    []g.Place
}

func blocks(ctx context.Context, outputs, vars []*g.Node, symmetric bool) (*g.Node, error) {
	rows, rowsErr := layOut(outputs)
	cols, colsErr := layOut(vars)
	if rowsErr != nil || colsErr != nil {
		return nil, errSymbolic
	}
	if rows.size.N*cols.size.N > maxSide*maxSide {
		return nil, fmt.Errorf("a dense %dx%d matrix of derivatives is too large: the limit is %d entries",
			rows.size.N, cols.size.N, maxSide*maxSide)
	}
	m := matrix{cols: cols, vars: vars, symmetric: symmetric}
	for i, output := range outputs {
		first := 0
		if symmetric {
			first = i
		}
		if err := m.addRows(ctx, output, rows.spans[i], first); err != nil {
			return nil, err
		}
	}
	return g.Scatter(g.Matrix(rows.size, cols.size), m.pieces, m.places), nil
}

// addRows adds the derivatives of output by vars[first:]: in matrix form if it can, else row by row.
func (m *matrix) addRows(ctx context.Context, output *g.Node, rows g.Span, first int) error {
	if output.Shape.Rank == 1 && !isKnownList(output) {
		if done, err := m.addInMatrixForm(ctx, output, rows, first); done || err != nil {
			return err
		}
	}
	if !output.Shape.Known() || !rows.Known() {
		return errSymbolic
	}
	for i, entry := range entriesOf(output) {
		gradient, err := Gradient(ctx, entry, m.vars[first:])
		if err != nil {
			return err
		}
		for k, d := range gradient {
			m.addRow(d, g.At(g.Fixed(rows.Position(i))), first+k, m.symmetric && k > 0)
		}
		if len(m.pieces) > maxSize/8 {
			return errTooLarge
		}
	}
	return nil
}

func (m *matrix) addInMatrixForm(ctx context.Context, output *g.Node, rows g.Span, first int) (bool, error) {
	seed := g.Fresh("", output.Shape)
	pulled, err := Pullback(ctx, output, seed, m.vars[first:])
	if err != nil {
		return false, err
	}
	transposed, ok := coefficients(pulled, seed)
	for k, block := range transposed {
		if !m.symmetric || k > 0 {
			block = g.Transpose(block)
		}
		m.add(block, rows, m.cols.spans[first+k], m.symmetric && k > 0)
	}
	return ok, nil
}

func (m *matrix) addRow(d *g.Node, row g.Span, variable int, mirror bool) {
	cols := m.cols.spans[variable]
	if !isKnownList(d) || !cols.Known() {
		m.add(g.Reshape(d, g.Place{cols}.Shape()), row, cols, mirror)
		return
	}
	for i, piece := range d.Args {
		m.add(piece, row, g.At(g.Fixed(cols.Position(d.Places[i].Offsets(d.Shape)[0]))), mirror)
	}
}

func (m *matrix) add(block *g.Node, rows, cols g.Span, mirror bool) {
	if block.IsZero() {
		return
	}
	m.pieces, m.places = append(m.pieces, block), append(m.places, g.Place{rows, cols})
	if mirror {
		m.pieces, m.places = append(m.pieces, g.Transpose(block)), append(m.places, g.Place{cols, rows})
	}
}

func isKnownList(n *g.Node) bool { return n.Shape.Known() && n.IsListOfScalars() }

// entriesOf returns the entries of an array of known shape.
func entriesOf(n *g.Node) []*g.Node {
	entries := make([]*g.Node, n.Shape.Len())
	listed := isKnownList(n)
	for i := range entries {
		entries[i] = g.Zero
		if !listed {
			entries[i] = g.Item(n, i)
		}
	}
	for i := 0; listed && i < len(n.Args); i++ {
		entries[n.Places[i].Offsets(n.Shape)[0]] = n.Args[i]
	}
	return entries
}
