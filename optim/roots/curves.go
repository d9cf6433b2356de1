package roots

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"gdsh/internal/base/xslices"
	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/number"
	"gdsh/internal/linalg/dense"
	"gdsh/internal/sym/algebra"
	"gdsh/internal/sym/derive"
	"gdsh/internal/verify/interval"
)

// alongCurves returns signs that f takes on lines through the point, and on parabolas that follow its valleys.
// Under one constraint the lines are bent to stay on it.
func (l *landscape) alongCurves(c candidate, seen algebra.Signs) algebra.Signs {
	if matrix, _ := l.bordered(c); matrix == nil || len(c.active) > 1 {
		return 0
	}
	time := graph.Fresh("time", graph.Shape{})
	for _, v := range directions(l.f.Len()) {
		if seen == bothSigns || !c.budget.Spend(caseWork) {
			break
		}
		if len(c.active) == 1 {
			seen |= l.alongField(c, tangent(v, l.normals[c.active[0]]), time)
			continue
		}
		seen |= l.alongField(c, v, time)
		if w := l.valleyCurvature(c, v); w != nil {
			bent := slices.Clone(v)
			for i := range bent {
				bent[i] = graph.Add(v[i], graph.Mul(graph.Two, time, w[i]))
			}
			seen |= l.alongField(c, bent, time)
		}
	}
	return seen
}

// directions returns the axes, and small whole combinations of two or, in three dimensions, of all.
func directions(n int) (all [][]*graph.Node) {
	include := func(i, j, a, b int) {
		v := slices.Repeat([]*graph.Node{graph.Zero}, n)
		v[j], v[i] = graph.Int(b), graph.Int(a)
		all = append(all, v)
	}
	for i := range n {
		include(i, i, 1, 1)
	}
	for _, pair := range [][2]int{{1, 1}, {1, -1}, {2, 1}, {2, -1}, {1, 2}, {1, -2}} {
		for i := range n {
			for j := range i {
				include(i, j, pair[0], pair[1])
			}
		}
	}
	if n > 2 {
		all = append(all, slices.Repeat([]*graph.Node{graph.One}, n))
	}
	return all
}

// tangent returns v less its part along a normal, times the normal's squared length.
func tangent(v, normal []*graph.Node) []*graph.Node {
	length, part := dot(normal, normal), dot(normal, v)
	field := make([]*graph.Node, len(v))
	for i := range field {
		field[i] = graph.Sub(graph.Mul(length, v[i]), graph.Mul(part, normal[i]))
	}
	return field
}

func dot(a, b []*graph.Node) *graph.Node {
	terms := make([]*graph.Node, len(a))
	for i := range terms {
		terms[i] = graph.Mul(a[i], b[i])
	}
	return graph.Add(terms...)
}

// rate returns the derivative of n along the flow of a field, which may depend on the time; or nil.
func (l *landscape) rate(c candidate, n *graph.Node, field []*graph.Node, time *graph.Node) *graph.Node {
	gradient, err := derive.Gradient(c.ctx, n, append(slices.Clone(l.f.Params()), time))
	if err != nil || len(graph.Order(n)) > maxSymbols {
		return nil
	}
	return dot(gradient, append(slices.Clone(field), graph.One))
}

// alongField returns the signs that the first derivative of f that is not 0 shows, along the flow of a field.
func (l *landscape) alongField(c candidate, field []*graph.Node, time *graph.Node) algebra.Signs {
	n := l.rate(c, l.f.Body(), field, time)
	for order := 2; order <= maxOrder && n != nil && !n.IsZero(); order++ {
		n = l.rate(c, n, field, time)
		if n == nil || !n.IsExact() {
			break
		}
		switch signs := c.signs(c.own(graph.Put([]*graph.Node{time}, []*graph.Node{graph.Zero}, n)[0])); {
		case signs == algebra.Zero:
		case signs&algebra.Zero != 0 || signs == 0:
			return 0
		case order%2 == 1:
			return bothSigns
		default:
			return signs
		}
	}
	return 0
}

// valleyCurvature returns the w for which the gradient vanishes fastest along t*v + t^2*w: with H the Hessian, the
// shortest solution of H@w = -grad(v@H@v)/2. It returns nil if that is 0.
func (l *landscape) valleyCurvature(c candidate, v []*graph.Node) []*graph.Node {
	const negligible = 1e-9
	time := graph.Fresh("time", graph.Shape{})
	third := make([]*graph.Node, len(v))
	for i, partial := range l.gradient {
		if first := l.rate(c, partial, v, time); first != nil {
			third[i] = l.rate(c, first, v, time)
		}
	}
	if slices.Contains(third, nil) {
		return nil
	}
	right := xslices.Map(l.around(c, third), func(x interval.Range) float64 { return -x.Known().Mid() / 2 })
	matrix, n := l.bordered(c)
	values, vectors := dense.Eigen(c.ctx, dense.Square(xslices.Map(matrix, interval.Interval.Mid), n))
	w := make([]float64, n)
	for k, value := range values {
		if math.Abs(value) > negligible*floats.Norm(values, inf) {
			floats.AddScaled(w, floats.Dot(vectors[k], right)/value, vectors[k])
		}
	}
	if size := floats.Norm(w, inf); !(size > negligible) || size == inf {
		return nil
	}
	return xslices.Map(w, func(x float64) *graph.Node {
		p, q, ok := simplestFraction(interval.Interval{Lo: x - negligible, Hi: x + negligible})
		if !ok {
			return graph.Exactly(x)
		}
		return graph.Num(number.Ratio(int64(p), int64(q)))
	})
}
