package main

import (
	"math"

	"gdsh/internal/linalg/simd/gen/vec"
)

func sum(f *vec.File) {
	x, total := f.Base("x"), f.Zeros(f.Strands())
	f.Sweep(f.Length("x"), func(s vec.Step) { s.Of(total).Accumulate(s.Load(x)) })
	setResult(f, fold(total, vec.Vec.Add))
}

func dot(f *vec.File) {
	x, y, total := f.Base("x"), f.Base("y"), f.Zeros(f.Strands())
	f.Sweep(f.Length("x", "y"), func(s vec.Step) { s.Of(total).AccumulateProduct(s.Load(x), s.Load(y)) })
	setResult(f, fold(total, vec.Vec.Add))
}

// extreme finds the entry that is least as seen through mirror, which must be its own inverse.
func extreme(mirror func(vec.Vec) vec.Vec) func(*vec.File) {
	return func(f *vec.File) {
		x, least := f.Base("x"), f.Zeros(f.Strands())
		least.Set(f.Const(math.Inf(1)))
		f.Sweep(f.Length("x"), func(s vec.Step) {
			s.Of(least).Set(lesser(s.Of(least), s.Pad(mirror(s.Load(x)), math.Inf(1))))
		})
		setResult(f, mirror(fold(least, lesser)))
	}
}

// largestSize keeps the sum of the sizes too, which is NaN only if one of them is.
func largestSize(f *vec.File) {
	x, most, total := f.Base("x"), f.Zeros(f.Strands()), f.Zeros(f.Strands())
	f.Sweep(f.Length("x"), func(s vec.Step) {
		size := s.Load(x).Abs()
		s.Of(most).Set(s.Of(most).AtLeast(size))
		s.Of(total).Accumulate(size)
	})
	total = fold(total, vec.Vec.Add)
	setResult(f, total.Compare(vec.NotEqual, total).Select(total, fold(most, vec.Vec.AtLeast)))
}

func fold(v vec.Vec, combine func(a, b vec.Vec) vec.Vec) vec.Vec {
	return v.FoldStrands(combine).FoldLanes(combine)
}

func setResult(f *vec.File, v vec.Vec) { v.StoreFirst(f.Address(f.ReturnIndex(0))) }
