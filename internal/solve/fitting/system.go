package fitting

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"gdsh/internal/exec/doubledouble"
	"gdsh/internal/exec/vm"
	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/number"
	"gdsh/internal/linalg/simd"
	"gdsh/internal/solve/leastsq"
)

// system is a model that is compiled for its rows. It serves one goroutine.
type system struct {
	*model
	*leastsq.System
	spread float64 // the norm of the weighted residual from the best constant

	// A system that serves many sets of data takes each as further unknowns, which follow the parameters in point.
	inputs []*graph.Node
	point  []float64
	// withData returns the model with its data in it.
	withData func() *model

	moments *stream              // the weight and the weighted response
	precise *doubledouble.Stream // made on first use
}

// newSystem compiles m. Its response is still to be measured.
func newSystem(ctx context.Context, m *model, inputs ...*graph.Node) (s *system, err error) {
	s = &system{model: m, inputs: inputs, withData: func() *model { return m }}
	s.point = make([]float64, len(m.params)+graph.TotalLen(inputs))
	s.System, err = leastsq.New(leastsq.Problem{
		Rows: m.rows, Linear: m.linear, Box: m.box, Accuracy: graph.Accuracy(m.curve),
		Columns: func(n int) (leastsq.Stream, error) { return s.compile(ctx, m.columns(n)...) },
	})
	return s, err
}

// preciseProducts implements [leastsq.Products].
func (s *system) preciseProducts(ctx context.Context, x []float64) (products []float64, err error) {
	if s.precise == nil {
		s.precise, err = doubledouble.Compile(ctx, slices.Concat(s.params, s.inputs), s.rows, s.columns(len(x)))
		if err != nil {
			return nil, err
		}
	}
	copy(s.point, x)
	return s.precise.ProductsWithLast(ctx, s.point)
}

// stream is columns of a system, compiled.
type stream struct {
	*vm.Stream
	point []float64
	read  func(leastsq.Block)
	pass  func(vm.Block) // on to read; it is made once, so that a run allocates nothing
}

func (s *system) compile(ctx context.Context, columns ...*graph.Node) (*stream, error) {
	compiled, err := vm.CompileStream(ctx, slices.Concat(s.params, s.inputs), s.rows, columns)
	c := &stream{Stream: compiled, point: s.point}
	c.pass = func(b vm.Block) { c.read(leastsq.Block(b)) }
	return c, err
}

// Run implements [leastsq.Stream].
func (s *stream) Run(ctx context.Context, x []float64, read func(leastsq.Block)) error {
	copy(s.point, x)
	s.read = read
	return s.Stream.Run(ctx, s.point, s.pass)
}

// measureResponse sets the size and the spread. The best constant is itself a linear fit.
func (s *system) measureResponse(ctx context.Context) (err error) {
	if s.moments == nil {
		if s.moments, err = s.compile(ctx, s.weight, graph.Mul(s.weight, s.response)); err != nil {
			return err
		}
	}
	triangle := leastsq.Factor(ctx, s.moments, 2, nil)
	if triangle == nil {
		return cmp.Or(ctx.Err(), errors.New("the response is too large for float64; fit it in larger units"))
	}
	response := triangle.Columns()[1]
	s.Size, s.spread = simd.Norm(response), math.Abs(response[1])
	if s.spread <= 8*number.Epsilon*s.Size {
		s.spread = 0
	}
	return nil
}

// resolves reports whether the last digits of the parameters at l are too fine to move the curve.
func (s *system) resolves(l *leastsq.Linearization) bool {
	return l.Noise <= (levelShare+s.Accuracy)*s.Size
}

// unit returns what the weights must be divided by, so that no square of a residual leaves the range of float64.
func (s *system) unit() float64 {
	if s.Size > 1e50 || 1e-300 < s.Size && s.Size < 1e-50 {
		return math.Ldexp(1, math.Ilogb(s.Size))
	}
	return 1
}
