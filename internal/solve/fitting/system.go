package fitting

import (
	"cmp"
	"context"
	"errors"
	"math"

	"gdsh/internal/exec/doubledouble"
	"gdsh/internal/exec/vm"
	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/number"
	"gdsh/internal/linalg/qr"
	"gdsh/internal/solve/leastsq"
)

// system is a model that is compiled for its rows. It serves one goroutine.
type system struct {
	*model
	*leastsq.System
	precise *doubledouble.Stream // made on first use
}

func newSystem(ctx context.Context, m *model, size float64) (*system, error) {
	numerical, err := leastsq.New(leastsq.Problem{
		Rows: m.rows, Linear: m.linear, Box: m.box, Size: size,
		Columns: func(n int) (leastsq.Stream, error) { return m.compile(ctx, m.columns(n)...) },
	})
	return &system{model: m, System: numerical}, err
}

// products implements [leastsq.Products].
func (s *system) products(ctx context.Context, x []float64) (products []float64, err error) {
	if s.precise == nil {
		if s.precise, err = doubledouble.Compile(ctx, s.params, s.rows, s.columns(len(x))); err != nil {
			return nil, err
		}
	}
	return s.precise.ProductsWithLast(ctx, x)
}

// stream is columns of a model, compiled.
type stream struct{ *vm.Stream }

func (m *model) compile(ctx context.Context, columns ...*graph.Node) (stream, error) {
	compiled, err := vm.CompileStream(ctx, m.params, m.rows, columns)
	return stream{compiled}, err
}

// Run implements [leastsq.Stream].
func (s stream) Run(ctx context.Context, x []float64, read func(leastsq.Block)) error {
	return s.Stream.Run(ctx, x, func(b vm.Block) { read(leastsq.Block(b)) })
}

// measureResponse returns the norms of the weighted response, and of its residual from the best constant.
func (m *model) measureResponse(ctx context.Context) (size, spread float64, err error) {
	columns, err := m.compile(ctx, m.weight, graph.Mul(m.weight, m.response))
	if err != nil {
		return 0, 0, err
	}
	triangle := leastsq.Factor(ctx, columns, 2, make([]float64, len(m.params)))
	if triangle == nil {
		return 0, 0, cmp.Or(ctx.Err(), errors.New("the response is too large for float64; fit it in larger units"))
	}
	response := triangle.Columns()[1]
	size, spread = qr.Norm(response), math.Abs(response[1])
	if spread <= 8*number.Epsilon*size {
		spread = 0
	}
	return size, spread, nil
}
