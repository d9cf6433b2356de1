package diagnose

// Short steps do not make a minimum: they also come of a small rate, a long valley or a saddle. So the place where a
// method that knows only gradients has stopped is examined twice. The Newton step from it must be short. Then a search
// that ends in a verdict must find a minimum close by.

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"gdsh/internal/ir/number"
	"gdsh/internal/linalg/lanczos"
	"gdsh/internal/linalg/simd"
)

const (
	maxLanczosSteps = 40
	maxBasisLen     = 1 << 24 // numbers
)

// Nearness returns how far a Newton step may move a point that counts as converged: 1% of its length, or of 1.
func Nearness(x []float64) float64 { return 0.01 * max(1, floats.Norm(x, 2)) }

// A Place is a point, with the means of asking for the curvature there. Its derivatives leave out the entries that
// bounds hold back.
type Place struct {
	X, Gradient []float64
	Value       float64
	Times       func(dst, v []float64) // the Hessian
	Products    int                    // how many of those can be afforded
}

// spectrum runs Lanczos's iteration on a matrix, until done says so. It reports whether it could afford to.
func (p Place) spectrum(ctx context.Context, times func(dst, v []float64), start []float64,
	done func(*lanczos.Spectrum) bool,
) (_ *lanczos.Spectrum, finished bool) {
	it, most := lanczos.New(times, start), min(len(p.X), maxLanczosSteps, max(4, maxBasisLen/len(p.X)))
	for it.Len() < min(most, p.Products) && ctx.Err() == nil {
		if grew := it.Step(); !grew || done != nil && done(it.Spectrum()) {
			return it.Spectrum(), true
		}
	}
	return it.Spectrum(), it.Len() == most
}

// Curvatures returns estimates of the Hessian's eigenvalues in rising order, which are best at both ends and exact
// for up to 40 variables. There are none if it is not finite.
func (p Place) Curvatures(ctx context.Context) []float64 { return p.eigenvalues(ctx, p.Times) }

func (p Place) eigenvalues(ctx context.Context, times func(dst, v []float64)) []float64 {
	anywhere := make([]float64, len(p.X))
	simd.Uniform(anywhere, 1, 0)
	floats.AddConst(-0.4, anywhere)
	s, _ := p.spectrum(ctx, times, anywhere, nil)
	return s.Values
}

// NewtonLength returns the length of the Newton step, without its flat directions. With few products to spend it stops
// once that is more than Nearness or has ceased to grow, and it returns NaN if they show neither.
func (p Place) NewtonLength(ctx context.Context) float64 {
	lengthOf := func(s *lanczos.Spectrum) (length float64) {
		for i, curvature := range s.Values {
			if math.Abs(curvature) > lanczos.Resolution*s.Norm() {
				length = math.Hypot(length, s.Parts[i]/curvature)
			}
		}
		return length
	}
	last := math.NaN()
	s, finished := p.spectrum(ctx, p.Times, p.Gradient, func(s *lanczos.Spectrum) bool {
		before := last
		last = lengthOf(s)
		return p.Products < maxLanczosSteps && (last > Nearness(p.X) || math.Abs(last-before) < last/100)
	})
	if !finished && slices.ContainsFunc(p.Gradient, func(g float64) bool { return g != 0 }) {
		return math.NaN()
	}
	return lengthOf(s)
}

// Reach returns how far from the place a minimum may lie, given the length of the Newton step.
func (p Place) Reach(newton float64) float64 { return max(Nearness(p.X), newtonReach*newton) }

// Judge returns the verdict on the place, from the length of its Newton step and from where a search that began there
// has ended. It is Stuck if the search has found a minimum that is not close by. The function gives values.
func (p Place) Judge(ctx context.Context, newton float64, end End, at []float64, f func([]float64) float64) Verdict {
	distance, fall, near := floats.Distance(p.X, at, 2), p.Value-end.Value, newton <= Nearness(p.X)
	steepness := floats.Norm(p.Gradient, 2)
	onTheWay := floats.ScaleTo(make([]float64, len(at)), 1-1.0/newtonReach, p.X)
	floats.AddScaled(onTheWay, 1.0/newtonReach, at)
	switch {
	case end.Verdict == Plateau, end.Verdict == Interrupted && ctx.Err() != nil:
		return end.Verdict
	case end.Verdict == Minimum && distance > p.Reach(newton) && math.Abs(f(onTheWay)-p.Value) < 4*number.Epsilon*fall:
		return Plateau
	case near && distance > newtonReach*newton && fall > 64*number.Epsilon*math.Abs(p.Value)+4*steepness*newton &&
		(steepness == 0 || p.curvesDown(ctx)): // the gradient gave no hint of that fall
		return Saddle
	case end.Verdict == Minimum && near && distance <= p.Reach(newton):
		return Minimum
	case end.Verdict == Runaway, end.Verdict == Limit:
		return end.Verdict
	}
	return Stuck
}

func (p Place) curvesDown(ctx context.Context) bool {
	all := p.Curvatures(ctx)
	return len(all) > 0 && all[0] < -lanczos.Resolution*math.Abs(all[len(all)-1])
}

// Conditioning says how uneven the curvature is. Descent needs about as many steps as the condition number.
type Conditioning struct {
	Number   float64   // the greatest curvature over the least that is not flat; at least that, unless Exact
	Scaled   float64   // the same once every variable is scaled to the curvature 1 (van der Sluis, 1969)
	Diagonal []float64 // the curvature along each variable
	Exact    bool
}

// Conditioning reports false if the function curves down at the place, or if that is too costly to find out.
func (p Place) Conditioning(ctx context.Context) (Conditioning, bool) {
	n := len(p.X)
	if p.Products < n+2*min(n, maxLanczosSteps) {
		return Conditioning{}, false
	}
	c, scale, v, image := Conditioning{Diagonal: make([]float64, n)}, make([]float64, n), make([]float64, n),
		make([]float64, n)
	for i := 0; i < n && ctx.Err() == nil; i++ {
		v[i] = 1
		p.Times(image, v)
		c.Diagonal[i], v[i] = image[i], 0
		if image[i] > 0 {
			scale[i] = 1 / math.Sqrt(image[i])
		}
	}
	// The scaled matrix shows a sign, or a flat direction, that the rounding of strong curvature would hide.
	scaled := p.eigenvalues(ctx, func(dst, u []float64) {
		p.Times(dst, floats.MulTo(v, scale, u))
		floats.Mul(dst, scale)
	})
	if len(scaled) == 0 || scaled[0] < -flatShare || slices.Min(c.Diagonal) < 0 {
		return c, false
	}
	plain := p.Curvatures(ctx)
	c.Scaled, c.Number = spread(scaled, lanczos.Resolution), spread(plain, lanczos.Resolution)
	c.Exact = len(plain) == n && plain[0] > 1e3*lanczos.Resolution*plain[n-1]
	c.Number = max(c.Number, spread(c.Diagonal, 0))
	return c, true
}

// spread returns the greatest of values over the least that is more than a share of it, or 1 if there is none.
func spread(values []float64, share float64) float64 {
	ratio, greatest := 1.0, simd.Max(values)
	for _, x := range values {
		if x > share*greatest {
			ratio = max(ratio, greatest/x)
		}
	}
	return ratio
}
