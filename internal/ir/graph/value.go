package graph

import (
	"math"

	"gdsh/internal/ir/number"
	"gdsh/internal/ir/op"
)

// Value returns the value in float64 of a closed formula that has no array in it.
func Value(n *Node) float64 {
	if n.Op == op.Number {
		return n.Value.Float64()
	}
	return Estimate(n).Value
}

// An Estimated is a value in float64 with an estimate of its rounding error, which is NaN or infinite after overflow.
type Estimated struct{ Value, Error float64 }

// Estimate returns Value of n with a running error analysis (Wilkinson, 1971): each operation adds its own rounding
// to what it makes of the errors of its arguments.
func Estimate(n *Node) Estimated { return EstimateAt(n, nil) }

// EstimateAt is Estimate for a formula whose unknowns have the given values, by name.
func EstimateAt(n *Node, values map[string]float64) Estimated {
	nodes := List(n)
	estimates := make([]Estimated, len(nodes.Nodes))
	var args []Estimated
	for i, m := range nodes.Nodes {
		args = args[:0]
		for _, arg := range nodes.Args(i) {
			args = append(args, estimates[arg])
		}
		switch m.Op {
		case op.Number:
			estimates[i] = rounded(m.Value.Float64(), 0)
			if _, whole := m.Value.Int(); whole || !m.IsExact() {
				estimates[i].Error = 0
			}
		case op.Var:
			estimates[i].Value = values[m.Name]
		case op.Pi:
			estimates[i] = rounded(math.Pi, 0)
		case op.Mul: // dividing by what is written as a divisor makes log(8)/log(2) exactly 3
			estimates[i].Value = 1
			for k, factor := range m.Args {
				of := op.Mul.Binary()
				if IsDivisor(factor) && factor.Args[1].Is(-1) {
					of, args[k] = divide, estimates[nodes.Args(int(nodes.Args(i)[k]))[0]]
				}
				estimates[i] = estimateBinary(of, estimates[i], args[k])
			}
		default:
			estimates[i] = estimateOperation(m.Op, args)
		}
	}
	return estimates[nodes.Roots[0]]
}

func divide(x, y float64) float64 { return x / y }

func estimateOperation(o op.Op, args []Estimated) Estimated {
	x := args[0]
	switch {
	case o.IsUnary():
		x = rounded(o.Unary()(x.Value), x.effectOn(o.Unary()))
	case o == op.Where && x.Error == 0 && x.Value != 0:
		return args[1]
	case o == op.Where && x.Error == 0:
		return args[2]
	case o.IsTernary():
		return Estimated{o.Ternary()(x.Value, args[1].Value, args[2].Value), math.Inf(1)}
	default:
		for _, y := range args[1:] {
			x = estimateBinary(o.Binary(), x, y)
		}
	}
	if o.IsStep() {
		x.Error = math.Floor(x.Error) // a step is exact unless it is in doubt
	}
	return x
}

func estimateBinary(f func(x, y float64) float64, x, y Estimated) Estimated {
	return rounded(f(x.Value, y.Value), x.effectOn(func(v float64) float64 { return f(v, y.Value) })+
		y.effectOn(func(v float64) float64 { return f(x.Value, v) }))
}

// effectOn returns how far the error of x can move f.
func (x Estimated) effectOn(f func(float64) float64) float64 {
	if x.Error == 0 {
		return 0
	}
	y := f(x.Value)
	return max(math.Abs(f(x.Value+x.Error)-y), math.Abs(f(x.Value-x.Error)-y))
}

// rounded counts a unit in the last place, the least that effectOn can see.
func rounded(value, inherited float64) Estimated {
	return Estimated{value, inherited + number.Epsilon*math.Abs(value) + math.SmallestNonzeroFloat64}
}

// quickValue returns the estimate of n if Estimate can compute it.
func quickValue(n *Node) (Estimated, bool) {
	if !n.IsClosed() || n.HasArray() {
		return Estimated{}, false
	}
	return Estimate(n), true
}

// clearlyDiffer reports whether x and y are much further apart than their errors.
func clearlyDiffer(x, y Estimated) bool {
	const margin = 1 << 10 // an estimate is no bound
	return math.Abs(x.Value-y.Value) > margin*(x.Error+y.Error)
}
