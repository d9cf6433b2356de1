package roots

import (
	"cmp"
	"math"
	"math/big"
	"slices"

	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/number"
	"gdsh/internal/ir/op"
	"gdsh/internal/sym/algebra"
	"gdsh/internal/sym/format"
	"gdsh/internal/verify/interval"
)

// Exact forms are guessed from digits, and count only once algebra has proved them.

const (
	// longestForm is the most symbols in an exact form that is shown.
	longestForm = 24
	// largestWhole bounds the numerator and the denominator of a guess. Random digits have a fraction of about 1e8.
	largestWhole = 1e6
	// highestRadical is the highest root of a fraction that is guessed.
	highestRadical = 4
)

// A guess is a constant. If it is algebraic, isZero returns a polynomial of which it is the only root nearby.
type guess struct {
	value  *graph.Node
	isZero func(x *graph.Node) *graph.Node
	size   float64
}

// guesses returns short constants that lie in x, the likeliest first.
func guesses(x interval.Interval) []guess {
	if !x.IsBounded() {
		return nil
	}
	if x.Contains(0) {
		return []guess{{value: graph.Zero}}
	}
	x = interval.Around(x.Lo).Hull(interval.Around(x.Hi))
	var all []guess
	// include guesses from the simplest fraction in an image of x, whose form counts as so many times as long.
	include := func(image interval.Interval, weight float64, form func(p, q int64) guess) {
		if p, q, ok := simplestFraction(image); ok {
			g := form(int64(p), int64(q))
			g.size = weight * (math.Abs(p) + q)
			all = append(all, g)
		}
	}
	sign := int64(math.Copysign(1, x.Mid()))
	for k, power := 1, x.Abs(); k <= highestRadical; k, power = k+1, power.Mul(x.Abs()) {
		include(power, 1, func(p, q int64) guess {
			return guess{value: radical(sign, 1, p, q, k), isZero: func(x *graph.Node) *graph.Node {
				return graph.Sub(graph.Pow(graph.Mul(ratio(sign, 1), x), graph.Int(k)), ratio(p, q))
			}}
		})
	}
	include(x.Div(interval.Pi()), 1, func(p, q int64) guess { return guess{value: graph.Mul(ratio(p, q), graph.Pi)} })
	for _, pair := range [][2]op.Op{{op.Exp, op.Log}, {op.Log, op.Exp}, {op.Tan, op.Atan}, {op.Sin, op.Asin}} {
		if pair[0] == op.Exp || pair[0] == op.Log || x.Mag() < math.Pi/2 {
			include(interval.Unary(pair[0], interval.Of(x)).Known(), 4, func(p, q int64) guess {
				return guess{value: graph.Apply(pair[1], ratio(p, q))}
			})
		}
	}
	slices.SortStableFunc(all, func(a, b guess) int { return cmp.Compare(a.size, b.size) })
	if len(all) > 0 && all[0].size < math.Sqrt(largestWhole) {
		return all
	}
	return append(quadraticGuesses(x), all...)
}

func ratio(p, q int64) *graph.Node { return graph.Num(number.Ratio(p, q)) }

// radical returns a/b times the kth root of p/q. A square root gets a whole number with no square factor under it.
func radical(a, b, p, q int64, k int) *graph.Node {
	if k != 2 {
		return graph.Mul(ratio(a, b), graph.Pow(ratio(p, q), ratio(1, int64(k))))
	}
	p, b = p*q, b*q
	for d := int64(2); d*d <= p && d*d <= largestWhole; d++ {
		for p%(d*d) == 0 {
			p, a = p/(d*d), a*d
		}
	}
	return graph.Mul(ratio(a, b), graph.Sqrt(ratio(p, 1)))
}

// simplestFraction returns the p/q in x that has the least denominator, by its continued fraction.
func simplestFraction(x interval.Interval) (p, q float64, ok bool) {
	if x.Contains(0) {
		return 0, 1, x.Mag() < 1
	}
	sign, x := math.Copysign(1, x.Lo), x.Abs()
	p, q = 1, 0
	for beforeP, beforeQ := 0.0, 1.0; x.IsBounded() && max(p, q) <= largestWhole; {
		if whole := math.Ceil(x.Lo); whole <= x.Hi {
			p, q = whole*p+beforeP, whole*q+beforeQ
			return sign * p, q, max(p, q) <= largestWhole
		}
		whole := math.Floor(x.Lo)
		p, q, beforeP, beforeQ = whole*p+beforeP, whole*q+beforeQ, p, q
		x = interval.Point(1).Div(x.Sub(interval.Point(whole)))
	}
	return 0, 0, false
}

// quadraticGuesses seeks a*u^2 + b*u + c = 0 with small whole coefficients, for u = x and for u = x^2.
func quadraticGuesses(x interval.Interval) []guess {
	const mostA, mostB, narrow = 50, 200, 1e-11
	for k, u := range []interval.Interval{x, x.Square()} {
		v, doubt := u.Mid(), 2*u.Width()
		for a := 1.0; a <= mostA && doubt*max(1, math.Abs(v)) < narrow; a++ {
			for b := -float64(mostB); b <= mostB; b++ {
				c := -(a*v + b) * v
				if math.Abs(c-math.Round(c)) <= doubt*(2*a*math.Abs(v)+math.Abs(b)) && b != 0 {
					return quadraticGuess(int64(a), int64(b), int64(math.Round(c)), k+1, x.Mid())
				}
			}
		}
	}
	return nil
}

// quadraticGuess returns the root near x of a*u^2 + b*u + c, where u is x to a power of 1 or 2.
func quadraticGuess(a, b, c int64, power int, x float64) []guess {
	discriminant := b*b - 4*a*c
	if discriminant <= 0 {
		return nil
	}
	side := int64(math.Copysign(1, 2*float64(a)*math.Pow(x, float64(power))+float64(b)))
	value := graph.Add(ratio(-b, 2*a), radical(side, 2*a, discriminant, 1, 2))
	if power == 2 {
		value = graph.Mul(graph.Float(math.Copysign(1, x)), graph.Sqrt(value))
	}
	return []guess{{value: value, isZero: func(x *graph.Node) *graph.Node {
		u := graph.Pow(x, graph.Int(power))
		return graph.Add(graph.Mul(ratio(a, 1), u, u), graph.Mul(ratio(b, 1), u), ratio(c, 1))
	}}}
}

// formOf returns a constant that is proved to equal n, a formula in the unknowns of the case that lies in x; or nil.
func (r *root) formOf(n *graph.Node, x interval.Interval) *graph.Node {
	exact := r.withExact(n)
	isKnown := exact.IsClosed() && exact.IsExact()
	if isKnown && exact.Op == op.Number {
		return exact
	} else if !isKnown && r.algebraic == nil {
		return nil
	}
	for _, g := range guesses(x) {
		difference := graph.Sub(n, g.value)
		if g.isZero != nil && r.algebraic != nil {
			difference = g.isZero(n)
		}
		if r.signs(difference) == algebra.Zero {
			return g.value
		}
	}
	if !isKnown {
		return nil
	}
	return simplified(r.ctx, algebra.Domain{}, exact)
}

// shortFormOf is formOf, but nil for a form that is too long to be of use.
func (r *root) shortFormOf(n *graph.Node, x interval.Interval) *graph.Node {
	const longestText = 30
	form := r.formOf(n, x)
	if form == nil || format.Symbols(form) > longestForm || len(format.Text(form)) > longestText {
		return nil
	}
	return form
}

// recognise looks for exact values in inner that solve the equations of a case. It reports whether it found any.
func (r *root) recognise() bool {
	const mostTried = 16
	candidates := [][]*graph.Node{nil}
	for i, side := range r.inner {
		values := []*graph.Node{r.exact[i]}
		if r.exact[i] == nil {
			values = nil
			for _, g := range guesses(side) {
				values = append(values, g.value)
			}
		}
		var longer [][]*graph.Node
		for _, value := range values {
			for _, start := range candidates {
				longer = append(longer, append(slices.Clone(start), value))
			}
		}
		candidates = longer[:min(len(longer), mostTried)]
	}
	for _, exact := range candidates {
		trial := root{system: r.system, solver: r.solver, inner: r.inner, exact: exact}
		if !slices.ContainsFunc(r.equations, func(n *graph.Node) bool { return !trial.vanishesExactly(n) }) {
			r.exact = exact
			return true
		}
	}
	return false
}

func (r *root) vanishesExactly(n *graph.Node) bool {
	exact := r.withExact(n)
	return exact.IsExact() && constantSigns(r.ctx, exact) == algebra.Zero
}

// aroundBig encloses a number that is known to more bits than float64 has, and whose sign is right.
func aroundBig(x *big.Float) interval.Interval {
	nearest, _ := x.Float64()
	if x.Sign() == 0 {
		return interval.Point(0)
	}
	return interval.Around(nearest)
}
