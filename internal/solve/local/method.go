package local

import (
	"context"
	"errors"
	"math"
	"slices"

	"gdsh/internal/base/parallel"
	"gdsh/internal/ir/analysis"
	"gdsh/internal/ir/graph"
	"gdsh/internal/solve/problem"
	"gdsh/internal/solve/trustregion"
)

// Method is a way to take steps.
type Method string

// The methods.
const (
	Automatic          Method = ""
	Newton             Method = "newton"
	LevenbergMarquardt Method = "lm"
	NewtonCG           Method = "newton-cg"
	LBFGS              Method = "lbfgs"
	InteriorPoint      Method = "interior point"
)

const (
	alwaysDense      = 24   // variables up to which no band is looked for
	fewProducts      = 64   // a few Hessians from so many products cost less than a search by conjugate gradients
	maxDense         = 300  // past this, products with the Hessian cost less than factoring it
	maxDenseFallback = 2000 // when conjugate gradients prove slow
	maxDenseForced   = 4000
	maxWidth         = 64
	maxBandEntries   = 1 << 23
	maxSquaresVars   = 100
	maxJacobian      = 1 << 24 // entries
	costlyWork       = 1e6     // floating-point operations in a gradient
)

// newSmooth chooses a method for o from its formula and size, unless one is given.
func newSmooth(ctx context.Context, o *problem.Objective, method Method) (*smooth, error) {
	s := &smooth{Objective: o, method: method}
	n, f := o.Len(), o.Function()
	width := n - 1
	if n > alwaysDense && method != NewtonCG && method != LBFGS {
		slope, err := o.Partials()
		if err != nil {
			return nil, err
		}
		width = bandwidth(f.Params(), slope)
	}
	banded := n > alwaysDense && width <= min(maxWidth, n/8) && n*(width+1) <= maxBandEntries
	if method == Automatic {
		s.method = NewtonCG
		if banded || n <= fewProducts || n <= maxDense && hasCompactHessian(o) {
			s.method = Newton
		}
	}
	s.options.Costly, s.options.Accuracy = o.Cost()+50*float64(n) > costlyWork, graph.Accuracy(f.Body())
	s.options.Damped = s.options.Accuracy == 0 // a differential equation fails by giving up, at length
	maySparsen := n > maxDense && !banded && !hasMatrixOperations(f.Body())
	switch {
	case maySparsen && method == Newton && s.sparsen(ctx):
	case maySparsen && method == Automatic:
		s.curvature = s.byProductsUntilSlow(ctx)
	case method == Automatic && s.method == NewtonCG && n <= maxDenseFallback:
		s.curvature, s.options.Secant = s.byProductsWhileCheap(), s.options.Costly
	case s.method == NewtonCG || s.method == LBFGS:
		s.curvature = byProducts(o.Len(), 0, o.HessianTimes)
	case banded:
		s.curvature = inBand(o, width)
	case n > maxDenseForced:
		return nil, errors.New(`the Hessian is too large to factor; leave method out, or use "newton-cg" or "lbfgs"`)
	default:
		s.curvature = s.dense()
		s.weighDerivatives(method == Automatic)
	}
	if method == LevenbergMarquardt || method == Automatic && !banded && n <= maxSquaresVars {
		return s, s.trySquares(ctx)
	}
	return s, nil
}

// weighDerivatives decides how often to compute a dense Hessian, and whether from its formula, by what that costs.
func (s *smooth) weighDerivatives(mayDifference bool) {
	const (
		notedWork   = 1e4 // in a gradient, below which compiling takes longer than any choice saves
		sharedCost  = 2   // gradients: a Hessian as cheap is mostly the gradient's work, and one pass does for both
		secantCost  = 3   // gradients in a step: updates by BFGS take about so many times as many steps
		differences = 10  // a search that needs more Hessians has met one that differences cannot resolve
	)
	n := float64(s.Len())
	if s.Cost() < notedWork || !hasCompactHessian(s.Objective) {
		s.options.Secant = s.options.Costly
		return
	}
	var ahead parallel.Group
	if s.options.Costly { // it may be wanted below, and another core is idle
		ahead.Go(s.PrepareExpansion)
	}
	hessian, err := s.HessianProgram()
	ahead.Wait()
	if err != nil { // as through a jump in a differential equation
		s.options.Differences, s.options.Secant = math.MaxInt, true
		return
	}
	gradients := float64(hessian.Cost()) / s.Cost()
	if mayDifference && gradients > n {
		s.options.Differences, gradients = differences, n
	}
	if s.options.Costly && s.options.Differences == 0 && gradients < sharedCost {
		s.hessian = make([]float64, s.Len()*s.Len())
	}
	s.options.Secant = 1+gradients >= secantCost && (s.options.Costly || s.options.Differences > 0)
}

// trySquares switches to Levenberg-Marquardt if the formula is a sum of squares and that gains anything.
func (s *smooth) trySquares(ctx context.Context) error {
	residuals, ok := residualsOf(s.Function().Body())
	rows := 0
	for _, r := range residuals {
		rows += r.Shape.Len()
	}
	switch forced := s.method == LevenbergMarquardt; {
	case forced && (!ok || rows == 0):
		return errors.New(`the method "lm" needs a sum of squares to minimise; leave method out`)
	case forced, ok && rows*s.Len() <= maxJacobian && slices.Contains(analysis.AreAffine(residuals...), false):
		s.method = LevenbergMarquardt
		s.squares = trustregion.LevenbergMarquardt(newSquares(ctx, s.Objective, residuals), s.Len())
	}
	return nil
}

// hasCompactHessian reports whether the formula of the Hessian is worth deriving. By a matrix it has a part for each
// variable, and so it has through a matrix that varies, though those parts may share most of their work.
func hasCompactHessian(o *problem.Objective) bool {
	nodes := o.Function().Params()
	if o.Len() > fewProducts {
		nodes = graph.OrderWithin((*graph.Node).HasVar, o.Function().Body())
	}
	return o.Len() <= alwaysDense || !slices.ContainsFunc(nodes, func(n *graph.Node) bool { return n.Shape.Rank == 2 })
}

func (s *smooth) dense() func(x []float64) trustregion.Curvature {
	if !hasCompactHessian(s.Objective) {
		return inBand(s.Objective, s.Len()-1)
	}
	band := trustregion.NewBand(s.Len(), s.Len())
	return func(x []float64) trustregion.Curvature {
		if h := s.Hessian(x); h != nil {
			band.SetDense(1, h)
		}
		return band
	}
}

func inBand(o *problem.Objective, width int) func(x []float64) trustregion.Curvature {
	band := trustregion.NewBand(o.Len(), width)
	return func(x []float64) trustregion.Curvature {
		band.SetFromProducts(func(dst, v []float64) { o.HessianTimes(dst, x, v) })
		return band
	}
}

// byProducts returns the curvature of a matrix known by its products, of which a step may take so many, or any if 0.
func byProducts(n, patience int, product func(dst, x, v []float64)) func(x []float64) trustregion.Curvature {
	at := make([]float64, n)
	operator := trustregion.NewOperator(n, func(dst, v []float64) { product(dst, at, v) })
	operator.Patience = patience
	return func(x []float64) trustregion.Curvature {
		if !slices.Equal(at, x) {
			copy(at, x)
			operator.Change()
		}
		return operator
	}
}

// byProductsWhileCheap changes to Newton's method for good once slow steps have cost as much as forming and factoring
// the Hessian, as they do when it is badly conditioned.
func (s *smooth) byProductsWhileCheap() func(x []float64) trustregion.Curvature {
	const (
		matrixSpeed = 8 // a product of matrices takes so much less time for each operation than one with a vector
		stepsServed = 8 // by one Hessian, with updates
	)
	n := float64(s.Len())
	price := n // in products
	if hasCompactHessian(s.Objective) {
		price /= matrixSpeed
	}
	price += n * n * n / 3 / matrixSpeed / s.ProductCost()
	products := 0.0
	operator := byProducts(s.Len(), int(2*price), func(dst, x, v []float64) {
		products++
		s.HessianTimes(dst, x, v)
	})
	return func(x []float64) trustregion.Curvature {
		products = max(0, products-price/stepsServed)
		if products <= price {
			return operator(x)
		}
		s.method, s.curvature = Newton, s.dense()
		return s.curvature(x)
	}
}

// leastGain is the gain per step, as a share of the value, below which Levenberg-Marquardt hands over to Newton.
// Its curvature leaves out a term that matters once the residuals have stopped shrinking.
const leastGain = 0.02

// approach takes the cheap or robust first steps of the method, if it has any, and leaves the rest to Newton's.
func (s *smooth) approach(ctx context.Context, search *trustregion.Search) trustregion.Outcome {
	switch s.method {
	case LBFGS:
		return search.LBFGS(ctx)
	case LevenbergMarquardt:
		search.Reset(s.squares, search.X)
		options := search.Options
		search.LeastGain, search.Secant, search.Differences = leastGain, false, 0
		outcome := search.Settle(ctx)
		search.Options = options
		search.Reset(s, search.X)
		return outcome
	}
	return trustregion.Settled
}
