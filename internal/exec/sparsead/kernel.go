package sparsead

import (
	"strconv"

	"gdsh/internal/exec/vm"
	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
	"gdsh/internal/sym/derive"
)

// kernel is a function of a few numbers, compiled with its derivatives by the rules of package derive.
type kernel struct {
	machine *vm.Machine
	arity   int
	pairs   []pair // of arguments, whose second derivatives are not always 0
	in, out []float64
}

// pair is two arguments of a node, by their places.
type pair struct{ a, b int32 }

// placeholder returns the unknown for argument i of a kernel, under a name that no user can type.
func placeholder(i int, varies bool) *graph.Node {
	return graph.Var("`"+strconv.FormatBool(varies)+strconv.Itoa(i), graph.Shape{})
}

// elementwiseKernel returns what writes one entry of n. The numbers among its arguments become part of the kernel.
func (b *builder) elementwiseKernel(n *graph.Node) func(*builder, []term) term {
	var inputs []*graph.Node
	args, varies := make([]*graph.Node, len(n.Args)), make([]bool, 0, len(n.Args))
	for i, arg := range n.Args {
		args[i] = arg
		if arg.Op != op.Number || n.Op != op.Polygamma {
			args[i] = placeholder(i, arg.HasVar())
			inputs, varies = append(inputs, args[i]), append(varies, arg.HasVar())
		}
	}
	index := b.kernel(graph.Apply(n.Op, args...), inputs, varies)
	return func(b *builder, operands []term) term {
		return b.apply(function, index, len(b.kernels[index].pairs), operands[len(args)-len(inputs):]...)
	}
}

// binary returns what writes a function of two terms.
func (b *builder) binary(formula func(x, y *graph.Node) *graph.Node) func(x, y term) term {
	inputs := []*graph.Node{placeholder(0, true), placeholder(1, true)}
	index := b.kernel(formula(inputs[0], inputs[1]), inputs, []bool{true, true})
	return func(x, y term) term { return b.apply(function, index, len(b.kernels[index].pairs), x, y) }
}

// kernel returns the index of the kernel of a formula, which is differentiated by the inputs that vary.
func (b *builder) kernel(formula *graph.Node, inputs []*graph.Node, varies []bool) int32 {
	index, known := b.kernelOf[formula.ID]
	if !known {
		index = int32(len(b.kernels))
		k := &kernel{arity: len(inputs)}
		b.kernelOf[formula.ID], b.kernels = index, append(b.kernels, k)
		if err := b.compile(k, formula, inputs, varies); err != nil {
			b.failure = err
		}
	}
	return index
}

func (b *builder) compile(k *kernel, formula *graph.Node, inputs []*graph.Node, varies []bool) error {
	firsts, err := derive.Gradient(b.ctx, formula, inputs)
	if err != nil {
		return err
	}
	outputs := append([]*graph.Node{formula}, firsts...)
	for i, first := range firsts {
		if !varies[i] {
			outputs[1+i] = graph.Zero
			continue
		}
		seconds, err := derive.Gradient(b.ctx, first, inputs[:i+1])
		if err != nil {
			return err
		}
		for j, second := range seconds {
			if varies[j] && !second.IsZero() {
				outputs, k.pairs = append(outputs, second), append(k.pairs, pair{int32(i), int32(j)})
			}
		}
	}
	program, err := vm.Compile(b.ctx, inputs, outputs)
	if err != nil {
		return err
	}
	k.machine = program.NewMachine()
	return nil
}
