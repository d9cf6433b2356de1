package fitting

// M-estimation (Huber, 1964) is maximum likelihood for errors whose log-density is minus the loss. The scale is not
// among the parameters: as in R's rlm, it is the median size of the residuals, in turns with the fit until it settles.

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/mathext"
	"gonum.org/v1/gonum/stat/distuv"

	"gdsh/internal/base/xslices"
	"gdsh/internal/exec/vm"
	"gdsh/internal/ir/array"
	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/number"
	"gdsh/internal/ir/op"
	"gdsh/internal/linalg/simd"
	"gdsh/internal/solve/diagnose"
	"gdsh/internal/solve/problem"
	"gdsh/internal/sym/derive"
)

// Loss is a function of a residual in units of the scale, which is half its square near 0.
type Loss struct {
	of func(u *graph.Node) *graph.Node
	// Mass is the integral of exp(-loss).
	Mass float64
}

// These widths keep 95% of the efficiency of least squares when the errors are normal (Holland and Welsch, 1977).
const huberWidth, cauchyWidth = 1.345, 2.385

// The losses.
var (
	Huber = &Loss{
		of: func(u *graph.Node) *graph.Node {
			k := graph.Float(huberWidth)
			inner := graph.Apply(op.Max, graph.Neg(k), graph.Apply(op.Min, k, u))
			return graph.Mul(inner, graph.Sub(u, graph.Mul(graph.Half, inner)))
		},
		Mass: math.Sqrt(2*math.Pi)*math.Erf(huberWidth/math.Sqrt2) + 2*math.Exp(-huberWidth*huberWidth/2)/huberWidth,
	}
	Cauchy = &Loss{
		of: func(u *graph.Node) *graph.Node {
			k := graph.Float(cauchyWidth * cauchyWidth)
			return graph.Mul(graph.Half, k, graph.Apply(op.Log1p, graph.Div(graph.Square(u), k)))
		},
		Mass: cauchyWidth * mathext.Beta(0.5, (cauchyWidth*cauchyWidth-1)/2),
	}
)

const (
	maxScaleRounds = 200
	scaleTolerance = 1e-10
)

func (s Series) weightedResidual() *graph.Node {
	return graph.Mul(s.Weight, graph.Sub(s.Response, s.Model.Body()))
}

func (loss *Loss) at(scale *graph.Node) func(Series) *graph.Node {
	return func(s Series) *graph.Node { return graph.Sum(loss.of(graph.Div(s.weightedResidual(), scale))) }
}

func solveRobust(ctx context.Context, p *Problem) (*Solution, error) {
	squares, err := solveSquares(ctx, p)
	if err != nil || ctx.Err() != nil {
		return squares, err
	}
	r := newRobust(ctx, p, squares)
	// A nonlinear model may have bent to the outliers, so it gets a search of its own.
	x, origin, tries := slices.Clone(squares.X), squares.Origin, squares.Tries
	r.settle(ctx, x)
	if squares.Linear < squares.Free {
		found, err := r.likelihood(ctx).solve(ctx, func(context.Context) []float64 { return x })
		if err != nil {
			return nil, err
		}
		x, origin, tries = found.X, found.Origin, tries+found.Tries
		r.settle(ctx, x)
	}
	l := r.likelihood(ctx)
	s, err := l.finish(ctx, x)
	if err != nil {
		return nil, err
	}
	if !r.settled && s.Outcome == diagnose.Minimum {
		s.Outcome = diagnose.Stuck
	}
	s.Path = slices.Concat(r.rounds, s.Path[1:])
	s.Origin, s.Tries, s.Scale, s.Spread = origin, tries, r.scale, squares.Spread
	residuals := r.residuals.Run(s.X)
	s.Norm = simd.Norm(residuals)
	dispersion, err := r.dispersion(ctx, residuals, squares.Rank)
	l.measure(ctx, s, dispersion)
	return s, err
}

type robust struct {
	*Problem
	scale, least float64 // below the least scale, residuals are rounding
	settled      bool
	rounds       []Step
	scaled       *newton         // with the scale held
	residuals    problem.Routine // weighted
}

func newRobust(ctx context.Context, p *Problem, squares *Solution) *robust {
	scale, all := graph.Fresh("", graph.Shape{}), stack(p.Params, p.Series)
	o := problem.New(ctx, all.Model.WithBody(p.Loss.at(scale)(all)), scale)
	return &robust{
		Problem: p, scale: p.Scale, least: max(1e3*number.Epsilon*max(squares.Spread, squares.Norm), 1e-100),
		scaled: newNewton(o, p.Box), residuals: o.Routine(problem.Formulas(all.weightedResidual())),
	}
}

func (r *robust) likelihood(ctx context.Context) *likelihood {
	return newLikelihood(ctx, r.Problem, r.Loss.at(graph.Float(r.scale)))
}

// settle moves x and the scale, unless that is given, until each fits the other.
func (r *robust) settle(ctx context.Context, x []float64) {
	r.settled = false
	for round := 0; round < maxScaleRounds && !r.settled && ctx.Err() == nil; round++ {
		before := r.scale
		if sizes := xslices.Map(r.residuals.Run(x), math.Abs); r.Scale == 0 && len(sizes) > 0 {
			r.scale = max(r.least, median(sizes)/distuv.UnitNormal.Quantile(0.75))
		}
		r.scaled.Held[0] = r.scale
		cost := r.scaled.descend(ctx, x, scaleTolerance, r.MaxSteps)
		r.rounds = append(r.rounds, Step{slices.Clone(x), cost})
		r.settled = math.Abs(r.scale-before) <= max(scaleTolerance*r.scale, r.least/100)
	}
}

// median reorders values. It narrows them down by Hoare's partition, which on average takes linear time.
func median(values []float64) float64 {
	middle := len(values) / 2
	for lo, hi := 0, len(values)-1; lo < hi; {
		i, j, pivot := lo, hi, values[middle]
		for i <= j {
			for values[i] < pivot {
				i++
			}
			for pivot < values[j] {
				j--
			}
			if i <= j {
				values[i], values[j] = values[j], values[i]
				i, j = i+1, j-1
			}
		}
		if j < middle {
			lo = i
		}
		if middle < i {
			hi = j
		}
	}
	if len(values)%2 == 1 {
		return values[middle]
	}
	return (simd.Max(values[:middle]) + values[middle]) / 2
}

// dispersion returns the factor by which the information of a true likelihood is off: the variance of the loss's
// derivative over the mean of its second derivative (Huber and Ronchetti, 2009, section 7.6).
func (r *robust) dispersion(ctx context.Context, residuals []float64, rank int) (float64, error) {
	u := graph.Fresh("u", graph.Shape{})
	first, err := derive.Partial(ctx, r.Loss.of(u), u)
	if err != nil {
		return 0, err
	}
	second, err := derive.Partial(ctx, first, u)
	if err != nil {
		return 0, err
	}
	scaled := graph.Div(graph.Data(array.Vector(residuals), ""), graph.Float(r.scale))
	each := graph.Put([]*graph.Node{u}, []*graph.Node{scaled}, first, second)
	ratio, err := vm.Evaluate(ctx, graph.Div(graph.Sum(graph.Square(each[0])), graph.Sum(each[1])))
	if err != nil {
		return 0, err
	}
	return ratio.Data[0] * float64(len(residuals)) / float64(len(residuals)-rank), nil
}
