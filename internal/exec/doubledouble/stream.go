package doubledouble

import (
	"context"
	"slices"
	"sync"

	"gdsh/internal/base/xslices"
	"gdsh/internal/exec/vm"
	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
)

const (
	maxPower  = 64  // higher powers are left to float64
	chunkRows = 128 // keeps the registers in the first cache
)

// Stream computes columns a few rows at a time. Their outer sums, products and whole powers are double-double;
// whatever lies under those is computed in float64 and taken as exact.
type Stream struct {
	leaves  *vm.Stream
	inputs  []int // the register of each leaf
	tape    []instruction
	outputs []int
	frames  sync.Pool
}

// instruction sets a register from others.
type instruction struct {
	op       op.Op
	to       int
	args     []int
	exponent int
}

// frame is the memory of one goroutine.
type frame struct{ registers, columns [][]Number }

// Compile returns the stream of columns, each a number or a vector with the given rows.
func Compile(ctx context.Context, vars []*graph.Node, rows int, columns []*graph.Node) (*Stream, error) {
	s, register := &Stream{}, map[graph.ID]int{}
	var leaves []*graph.Node
	registerOf := func(n *graph.Node) int {
		if _, known := register[n.ID]; !known {
			leaves, s.inputs = append(leaves, n), append(s.inputs, len(register))
			register[n.ID] = s.inputs[len(s.inputs)-1]
		}
		return register[n.ID]
	}
	for _, n := range graph.OrderWithin(isExtended, columns...) {
		in, args := instruction{op: n.Op}, n.Args
		if n.Op == op.Pow {
			in.exponent, _ = args[1].Value.Int()
			args = args[:1]
		}
		for _, arg := range args {
			in.args = append(in.args, registerOf(arg))
		}
		in.to = len(register)
		register[n.ID], s.tape = in.to, append(s.tape, in)
	}
	for _, column := range columns {
		s.outputs = append(s.outputs, registerOf(column))
	}
	s.frames.New = func() any {
		all := make([]Number, len(register)*min(rows, chunkRows))
		return &frame{slices.Collect(slices.Chunk(all, min(rows, chunkRows))), make([][]Number, len(columns))}
	}
	var err error
	s.leaves, err = vm.CompileStream(ctx, vars, rows, leaves)
	return s, err
}

func isExtended(n *graph.Node) bool {
	if n.Op == op.Pow && n.Args[1].Op == op.Number {
		k, whole := n.Args[1].Value.Int()
		return whole && -maxPower <= k && k <= maxPower
	}
	return n.Op == op.Add || n.Op == op.Mul
}

// ProductsWithLast returns the dot product of each column with the last at x, rounded once.
func (s *Stream) ProductsWithLast(ctx context.Context, x []float64) ([]float64, error) {
	n := len(s.outputs)
	sums := make([]Number, s.leaves.Parts()*n)
	err := s.run(ctx, x, func(part int, columns [][]Number) {
		for j, column := range columns {
			sums[part*n+j] = sums[part*n+j].Add(Dot(column, columns[n-1]))
		}
	})
	for i, sum := range sums[n:] {
		sums[i%n] = sums[i%n].Add(sum)
	}
	return xslices.Map(sums[:n], func(sum Number) float64 { return sum.Hi }), err
}

// run computes the columns at x and hands them to read, with the part that they belong to.
// The rows of one part come in order, but different parts may come at the same time.
func (s *Stream) run(ctx context.Context, x []float64, read func(part int, columns [][]Number)) error {
	return s.leaves.Run(ctx, x, func(b vm.Block) {
		f := s.frames.Get().(*frame)
		defer s.frames.Put(f)
		for first := 0; first < len(b.Columns[0]); first += chunkRows {
			rows := min(chunkRows, len(b.Columns[0])-first)
			for k, leaf := range b.Columns {
				to := f.registers[s.inputs[k]][:rows]
				for i, entry := range leaf[first : first+rows] {
					to[i] = Number{Hi: entry}
				}
			}
			for _, in := range s.tape {
				in.run(f.registers, rows)
			}
			for k, output := range s.outputs {
				f.columns[k] = f.registers[output][:rows]
			}
			read(b.Part, f.columns)
		}
	})
}

func (in instruction) run(registers [][]Number, rows int) {
	to, left := registers[in.to][:rows], registers[in.args[0]][:rows]
	if in.op == op.Pow {
		for i := range to {
			to[i] = left[i].Pow(in.exponent)
		}
	}
	for _, arg := range in.args[1:] {
		right := registers[arg][:rows]
		if in.op == op.Add {
			for i := range to {
				to[i] = left[i].Add(right[i])
			}
		} else {
			for i := range to {
				to[i] = left[i].Mul(right[i])
			}
		}
		left = to
	}
}
