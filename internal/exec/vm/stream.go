package vm

import (
	"context"
	"fmt"

	"gdsh/internal/ir/graph"
	"gdsh/internal/sym/stabilize"
)

// A Stream computes long columns a block of rows at a time, so that they never exist whole.
// It serves one goroutine at a time.
type Stream struct {
	machine *Machine
	stage   *stage
}

// A Block is some rows of the columns of a [Stream].
type Block struct {
	Part    int         // which of the stream's parts the rows belong to
	First   int         // the index of the first row
	Columns [][]float64 // read-only, and valid only during the call that receives them
}

// CompileStream returns the stream of columns, each of which is a number or a vector with the given rows.
func CompileStream(ctx context.Context, vars []*graph.Node, rows int, columns []*graph.Node) (*Stream, error) {
	if rows < 1 || len(columns) == 0 {
		return nil, fmt.Errorf("a stream of %d rows and %d columns is empty", rows, len(columns))
	}
	for _, column := range columns {
		if !column.Shape.IsScalar() && column.Shape != graph.Vector(graph.Fixed(rows)) {
			return nil, fmt.Errorf("a column has shape %v, not %d", column.Shape, rows)
		}
	}
	if err := checkInterface(vars, columns); err != nil {
		return nil, err
	}
	b := newBuilder(unrolledLen)
	values, err := b.lower(ctx, vars, stabilize.Rewrite(columns, vars))
	if err != nil {
		return nil, err
	}
	for i, v := range values {
		values[i] = b.broadcast(v, rows, 1)
	}
	root := b.fresh(value{kind: visit, rows: 1, cols: 1}, values...)
	p, err := b.compile(ctx, graph.TotalLen(vars), []*value{root})
	if err != nil {
		return nil, err
	}
	return &Stream{p.NewMachine(), p.steps[len(p.steps)-1].stage}, nil
}

// Parts returns how many runs of rows the stream is cut into. It does not depend on the number of cores.
func (s *Stream) Parts() int { return s.stage.parts }

// Cost returns the rough number of floating-point operations in one run.
func (s *Stream) Cost() int { return s.machine.program.Cost() }

// Run computes the columns at x and hands each block to read. The blocks of one part come in order,
// but different parts may come at the same time, on other goroutines.
func (s *Stream) Run(ctx context.Context, x []float64, read func(Block)) error {
	m := s.machine
	m.watch(ctx)
	m.visit = read
	m.compute(x[:m.program.inputLen])
	m.ctx, m.done, m.visit = context.Background(), nil, nil
	return ctx.Err()
}
