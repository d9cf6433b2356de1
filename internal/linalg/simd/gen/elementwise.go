package main

import (
	"github.com/mmcloughlin/avo/reg"

	"gdsh/internal/linalg/simd/gen/vec"
)

// input loads an argument. A long formula loads it again at its end rather than hold it in registers.
type input func() vec.Vec

type (
	unaryFormula  func(f *vec.File, x input) vec.Vec
	binaryFormula func(f *vec.File, x, y input) vec.Vec
	formula       func(f *vec.File, in []input) vec.Vec
)

// elementwise sets dst to a formula of the named slices, and returns the register that holds the index reached.
func elementwise(f *vec.File, names []string, formula func(s vec.Step, args []input) vec.Vec) reg.Register {
	dst := f.Base("dst")
	var bases []reg.Register
	for _, name := range names {
		bases = append(bases, f.Base(name))
	}
	return f.Sweep(f.Length(append([]string{"dst"}, names...)...), func(s vec.Step) {
		var args []input
		for _, base := range bases {
			args = append(args, func() vec.Vec { return s.Load(base) })
		}
		s.Store(formula(s, args), dst)
	})
}

func mapOne(formula unaryFormula) func(*vec.File) {
	return func(f *vec.File) {
		elementwise(f, []string{"x"}, func(_ vec.Step, in []input) vec.Vec { return formula(f, in[0]) })
	}
}

// mapSome is like mapOne, but stops before a step that holds an argument it refuses, and returns its index.
func mapSome(formula unaryFormula, refuses func(x vec.Vec) vec.Mask) func(*vec.File) {
	return stopping([]string{"x"}, func(f *vec.File, in []input) vec.Vec { return formula(f, in[0]) },
		func(_ *vec.File, in []input) vec.Mask { return refuses(in[0]()) })
}

// mapSomePairs is mapSome for two arguments.
func mapSomePairs(formula binaryFormula, refuses func(x, y input) vec.Mask) func(*vec.File) {
	return stopping([]string{"x", "y"}, func(f *vec.File, in []input) vec.Vec { return formula(f, in[0], in[1]) },
		func(_ *vec.File, in []input) vec.Mask { return refuses(in[0], in[1]) })
}

func stopping(names []string, formula formula, refuses func(*vec.File, []input) vec.Mask) func(*vec.File) {
	return func(f *vec.File) {
		stop := f.NewLabel("stop")
		reached := elementwise(f, names, func(s vec.Step, in []input) vec.Vec {
			s.Within(refuses(f, in)).JumpIfAny(stop)
			return formula(f, in)
		})
		f.Place(stop)
		f.Store(reached, f.ReturnIndex(0))
	}
}

// outside returns the test for NaN and for numbers that are not from lo to hi.
func outside(lo, hi float64) func(x vec.Vec) vec.Mask {
	return func(x vec.Vec) vec.Mask { return x.Clamp(lo, hi).Compare(vec.NotEqual, x) }
}

// extremeSize picks the numbers whose size is below least or above squareLimit.
func extremeSize(least float64) func(x vec.Vec) vec.Mask {
	return func(x vec.Vec) vec.Mask { return outside(least, squareLimit)(x.Abs()) }
}

func mapTwo(formula binaryFormula) func(*vec.File) {
	return func(f *vec.File) {
		elementwise(f, []string{"x", "y"}, func(_ vec.Step, in []input) vec.Vec { return formula(f, in[0], in[1]) })
	}
}

func direct(operation func(x, y vec.Vec) vec.Vec) binaryFormula {
	return func(_ *vec.File, x, y input) vec.Vec { return operation(x(), y()) }
}

// scalar returns a float64 parameter in every lane.
func scalar(f *vec.File, name string) vec.Vec { return f.Broadcast(f.Address(f.Param(name))) }

func abs(_ *vec.File, x input) vec.Vec   { return x().Abs() }
func floor(_ *vec.File, x input) vec.Vec { return x().Floor() }
func sqrt(_ *vec.File, x input) vec.Vec  { return x().Sqrt() }

func ceil(_ *vec.File, x input) vec.Vec { return x().Neg().Floor().Neg() }

// round relies on addition to round halves to even. From 2^52 on every number is whole.
func round(f *vec.File, x input) vec.Vec {
	size, whole := x().Abs(), f.Const(0x1p52)
	return size.Compare(vec.Less, whole).Select(size.Add(whole).Sub(whole).Or(x().SignBit()), x())
}

func isNaN(f *vec.File, x input) vec.Vec { return x().Compare(vec.NotEqual, x()).Keep(f.Const(1)) }

func sign(f *vec.File, x input) vec.Vec {
	v := x()
	return v.Abs().Is(vec.Greater, 0).Select(v.SignBit().Or(f.Const(1)), v)
}

// lesser is Go's min. The two orders differ only on NaN and on zeros, where the union of their bits is right.
func lesser(x, y vec.Vec) vec.Vec  { return x.AtMost(y).Or(y.AtMost(x)) }
func greater(x, y vec.Vec) vec.Vec { return lesser(x.Neg(), y.Neg()).Neg() }

func comparison(r vec.Relation) binaryFormula {
	return func(f *vec.File, x, y input) vec.Vec { return x().Compare(r, y()).Keep(f.Const(1)) }
}

func truth(f *vec.File, x vec.Vec) vec.Vec { return x.Is(vec.NotEqual, 0).Keep(f.Const(1)) }

func not(f *vec.File, x input) vec.Vec    { return x().Is(vec.Equal, 0).Keep(f.Const(1)) }
func and(f *vec.File, x, y input) vec.Vec { return truth(f, x()).And(truth(f, y())) }
func or(f *vec.File, x, y input) vec.Vec  { return truth(f, x().Or(y())) }

func mulAdd(f *vec.File) {
	elementwise(f, []string{"x", "y", "z"}, func(_ vec.Step, in []input) vec.Vec {
		z := in[2]()
		z.AccumulateProduct(in[0](), in[1]())
		return z
	})
}

func choose(f *vec.File) {
	elementwise(f, []string{"x", "y", "z"}, func(_ vec.Step, in []input) vec.Vec {
		return in[0]().Is(vec.NotEqual, 0).Select(in[1](), in[2]())
	})
}

func affine(f *vec.File) {
	a, b := scalar(f, "a"), scalar(f, "b")
	elementwise(f, []string{"x"}, func(_ vec.Step, in []input) vec.Vec { return a.Mul(in[0]()).Add(b) })
}

func combine(f *vec.File) {
	a, b := scalar(f, "a"), scalar(f, "b")
	elementwise(f, []string{"x", "z"}, func(_ vec.Step, in []input) vec.Vec {
		return a.Mul(in[0]()).Add(b.Mul(in[1]()))
	})
}

func scaleMul(f *vec.File) {
	a, b := scalar(f, "a"), scalar(f, "b")
	elementwise(f, []string{"x", "y"}, func(_ vec.Step, in []input) vec.Vec {
		return a.Mul(in[0]().Mul(in[1]())).Add(b)
	})
}

func scaleMulAdd(f *vec.File) {
	a, b := scalar(f, "a"), scalar(f, "b")
	elementwise(f, []string{"x", "y", "z"}, func(_ vec.Step, in []input) vec.Vec {
		return a.Mul(in[0]().Mul(in[1]())).Add(b.Mul(in[2]()))
	})
}

func scalarOver(f *vec.File) {
	a := scalar(f, "a")
	elementwise(f, []string{"x"}, func(_ vec.Step, in []input) vec.Vec { return a.Div(in[0]()) })
}

func overScalar(f *vec.File) {
	a := scalar(f, "a")
	elementwise(f, []string{"x"}, func(_ vec.Step, in []input) vec.Vec { return in[0]().Div(a) })
}

func scaleAdd(f *vec.File) {
	a := scalar(f, "a")
	elementwise(f, []string{"x", "y"}, func(_ vec.Step, in []input) vec.Vec {
		y := in[1]()
		y.AccumulateProduct(a, in[0]())
		return y
	})
}

func fill(f *vec.File) {
	a := scalar(f, "a")
	elementwise(f, nil, func(vec.Step, []input) vec.Vec { return a })
}

// uniform is SplitMix64, as in simd's random.go.
func uniform(f *vec.File) {
	const step uint64 = 0x9e3779b97f4a7c15
	times := func(n int) uint64 { return uint64(n) * step }

	counter := f.Spread(f.Int("state")).AddInt(f.Ramp(step))
	elementwise(f, nil, func(s vec.Step, _ []input) vec.Vec {
		var strands []vec.Vec
		for i := range s.Strands {
			strands = append(strands, counter.AddInt(f.Bits(times(i*f.Lanes()))))
		}
		counter.Set(counter.AddInt(f.Bits(times(s.Strands * f.Lanes()))))
		z := vec.Join(strands...)
		z = z.Xor(z.ShiftRight(30)).MulInt(0xbf58476d1ce4e5b9)
		z = z.Xor(z.ShiftRight(27)).MulInt(0x94d049bb133111eb)
		one := f.Const(1)
		return z.Xor(z.ShiftRight(31)).ShiftRight(64 - vec.FractionBits).Or(one).Sub(one)
	})
}
