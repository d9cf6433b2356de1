package graph

import (
	"math"
	"slices"

	"gdsh/internal/base/xslices"
	"gdsh/internal/ir/array"
	"gdsh/internal/ir/op"
)

// Need is what a partial operation asks of its argument.
type Need uint8

// The needs.
const (
	NeedPositive    Need = iota // log; a negative power that is not whole
	NeedNonNegative             // roots; asin and acosh after a shift
	NeedNonZero                 // division; the poles of tan and gamma
	NeedPresent                 // Arg is Data with missing values
)

// Guard is the condition of one partial operation of a formula as it was typed.
type Guard struct {
	Need Need
	Arg  *Node  // every entry must meet the need
	When *Node  // a condition, entry by entry, outside which the guard does not apply; or nil
	Text string // the operation as the user wrote it
}

// Holds returns the condition, entry by entry, that the guard is met or does not apply.
func (g Guard) Holds() *Node {
	var met *Node
	switch {
	case g.Need == NeedPresent:
		met = Not(IsNaN(g.Arg))
	case g.Need == NeedNonZero:
		met = NotEqual(g.Arg, Zero)
	case g.Need == NeedNonNegative:
		met = LessEq(Zero, g.Arg)
	case g.Arg.Op == op.Det: // the determinant itself could underflow
		met = Less(Inf(-1), Log(g.Arg))
	default:
		met = Less(Zero, g.Arg)
	}
	if g.When == nil {
		return met
	}
	return Or(Not(g.When), met)
}

// DomainOf returns where the elementwise operation o of args, typed as text, is defined.
func DomainOf(o op.Op, text string, args ...*Node) *Domain {
	x := args[0]
	need := func(need Need, arg, when *Node) *Domain {
		return Guarded(Guard{Need: need, Arg: arg, When: when, Text: text})
	}
	switch o {
	case op.Tan:
		return need(NeedNonZero, Apply(op.Cos, x), nil)
	case op.Gamma, op.Lgamma, op.Polygamma:
		x = args[len(args)-1]
		if !x.IsPositive() {
			return need(NeedNonZero, Apply(op.Sin, Mul(Pi, x)), LessEq(x, Zero))
		}
	case op.GammaInc, op.GammaIncC, op.GammaIncInv, op.GammaIncA, op.GammaIncAA,
		op.BetaInc, op.BetaIncInv, op.BetaIncA, op.BetaIncB, op.BetaIncAA, op.BetaIncAB, op.BetaIncBB:
		last := args[len(args)-1]
		domains := xslices.Map(args[:len(args)-1], func(shape *Node) *Domain { return need(NeedPositive, shape, nil) })
		if o.IsTernary() || o == op.GammaIncInv {
			domains = append(domains, need(NeedNonNegative, Sub(One, last), nil))
		}
		return Intersect(append(domains, need(NeedNonNegative, last, nil))...)
	case op.Pow:
		k := args[1]
		if k.Op == op.Number && k.Value.IsWhole() && k.Value.Sign() >= 0 {
			return nil
		}
		fractional, negative := NotEqual(Apply(op.Floor, k), k), Less(k, Zero)
		if fractional.Is(1) && negative.Is(1) {
			return need(NeedPositive, x, nil)
		}
		return Intersect(need(NeedNonNegative, x, fractional), need(NeedNonZero, x, negative))
	}
	span, inside := o.Traits().Domain, NeedPositive
	if span.Closed {
		inside = NeedNonNegative
	}
	switch lo, hi := span.Ends(); {
	case !math.IsInf(hi, 0):
		return Intersect(need(inside, Sub(Float(hi), x), nil), need(inside, Add(Float(-lo), x), nil))
	case !math.IsInf(lo, 0):
		return need(inside, Sub(x, Float(lo)), nil)
	}
	return nil
}

// Guarded returns the domain on which g holds. It drops what the form of g's argument
// settles, and splits a product into factors so that each pole shows as a change of sign.
func Guarded(g Guard) *Domain {
	if g.When != nil && g.When.IsZero() {
		return nil
	}
	if g.When != nil && g.When.Op == op.Number {
		g.When = nil
	}
	on := func(need Need, arg *Node) *Domain {
		return Guarded(Guard{Need: need, Arg: arg, When: g.When, Text: g.Text})
	}
	x := g.Arg
	switch {
	case g.Need == NeedPresent:
	case x.IsPositive() || OneMinusSigmoid(x) != nil || g.Need == NeedNonNegative && x.IsNonNegative():
		return nil
	case x.IsClosed() && !x.HasArray() && Estimate(Guard{Need: g.Need, Arg: x}.Holds()) == (Estimated{Value: 1}):
		return nil
	case g.Need == NeedPositive && x.IsNonNegative():
		return on(NeedNonZero, x)
	case g.Need == NeedNonZero && x.Op == op.Mul:
		return Intersect(xslices.Map(x.Args, func(f *Node) *Domain { return on(NeedNonZero, f) })...)
	case g.Need == NeedNonZero && x.Op == op.Abs:
		return on(NeedNonZero, x.Args[0])
	case g.Need == NeedNonZero && x.Op == op.Pow && x.Args[1].Op == op.Number:
		return on(NeedNonZero, x.Args[0])
	case x.Op == op.Mul:
		if rest := withoutPositiveFactors(x); rest != x {
			return on(g.Need, rest)
		}
	}
	return DomainFrom([]Guard{g})
}

// withoutPositiveFactors drops factors that cannot change the sign of a product, but could underflow it.
func withoutPositiveFactors(product *Node) *Node {
	var kept []*Node
	for _, f := range product.Args {
		if !f.IsPositive() {
			kept = append(kept, f)
		}
	}
	if len(kept) == len(product.Args) {
		return product
	}
	return Mul(kept...)
}

// Enforce returns body with each entry that is outside the domain made NaN, or missing if its data is.
// An entry that is infinite anyway stays so, as 1/0 and log(0) do in NumPy.
func Enforce(body *Node, guards []Guard) *Node {
	defined, present := Conditions(body.Shape, guards)
	if !defined.Is(1) {
		body = Where(Or(defined, Equal(Apply(op.Abs, body), Inf(1))), body, Float(math.NaN()))
	}
	return Where(present, body, Float(array.Missing()))
}

// Conditions returns, for each entry of a result, whether it is inside the domain and whether its data is there.
func Conditions(result Shape, guards []Guard) (defined, present *Node) {
	defined, present = One, One
	for _, g := range guards {
		holds := g.Holds()
		if shape, ok := result.Join(holds.Shape); !ok || shape != result {
			holds = Reduce(op.Smallest, holds, All)
		}
		if g.Need == NeedPresent {
			present = And(present, holds)
		} else {
			defined = And(defined, holds)
		}
	}
	return defined, present
}

// Wholly returns guards that fail for every entry of a result wherever the given ones fail for any.
func Wholly(guards []Guard) []Guard {
	whole := slices.Clone(guards)
	for i, g := range guards {
		if holds := g.Holds(); !holds.Shape.IsScalar() && g.Need != NeedPresent {
			whole[i] = Guard{Need: NeedNonZero, Arg: Reduce(op.Smallest, holds, All), Text: g.Text}
		}
	}
	return whole
}
