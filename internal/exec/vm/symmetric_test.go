package vm

import (
	"fmt"
	"testing"

	g "gdsh/internal/ir/graph"
)

func TestProductsThatAreSymmetricOrLookSo(t *testing.T) {
	r := newGenerator(1)
	for _, size := range [][2]int{{33, 33}, {70, 45}, {45, 70}, {500, 37}} {
		x, w := g.Var("x", matrix(size[0], size[1])), r.data(vector(size[0]))
		point := r.numbers(x.Shape.Len())
		for i, y := range nodes(x, g.Mul(g.AsColumn(w), x), g.MatMul(g.Diag(w), x), g.Mul(r.data(x.Shape), x),
			g.Mul(r.data(vector(size[1])), x)) {
			outputs := nodes(g.MatMul(g.Transpose(x), y), g.MatMul(g.Transpose(y), x))
			if size[0] < size[1] {
				outputs = append(outputs, g.MatMul(y, g.Transpose(x)))
			}
			want := newReference(nodes(x), outputs, point).concat(outputs)
			requireClose(t, want, run(t, nodes(x), outputs, point), fmt.Sprint(size, i))
		}
	}
}
