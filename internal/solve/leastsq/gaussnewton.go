package leastsq

import (
	"context"
	"math"
	"slices"

	"gdsh/internal/ir/number"
	"gdsh/internal/linalg/qr"
	"gdsh/internal/linalg/simd"
)

// Linearization is the linear problem that stands for the true one near a point.
type Linearization struct {
	X        []float64
	Next     []float64 // the solution of the linear problem
	Norm     float64   // of the residual at X
	Offset   float64   // how far the step to Next moves the curve
	Noise    float64   // how far rounding and the errors of the curve alone may move it
	Gradient []float64 // of the sum of squares

	Factor *qr.Pivoted // of the Jacobian
	size   float64     // the norm of the response
}

// Linearize returns the linearization at x, or nil if there is none.
func (s *System) Linearize(ctx context.Context, x []float64) *Linearization {
	return s.linearize(ctx, x, nil)
}

// linearize takes over the memory of a linearization that is no longer needed, if it is given one.
func (s *System) linearize(ctx context.Context, x []float64, spare *Linearization) *Linearization {
	triangle := s.full.run(ctx, x)
	if triangle == nil {
		return nil
	}
	n, columns := len(x), triangle.Columns()
	l := spare
	if l == nil {
		vectors := make([]float64, 3*n)
		l = &Linearization{
			X: vectors[:n:n], Next: vectors[n : 2*n : 2*n], Gradient: vectors[2*n:],
			Factor: qr.NewPivoted(n+1, s.rankTolerance()), size: s.Size,
		}
	}
	copy(l.X, x)
	copy(l.Next, x)
	l.Norm, l.Noise = simd.Norm(columns[n]), (number.Epsilon+s.Accuracy)*s.Size
	l.Factor.Minimize(ctx, triangle, s.all, l.Next, s.Box.Lo, s.Box.Hi)
	move := s.shift
	clear(move)
	for j, column := range columns[:n] {
		simd.ScaleAdd(move, l.Next[j]-x[j], column, move)
		l.Noise += number.Epsilon * math.Abs(x[j]) * simd.Norm(column)
		l.Gradient[j] = -2 * simd.Dot(column, columns[n])
	}
	l.Offset = simd.Norm(move)
	if l.Rank() < n && ctx.Err() == nil {
		l.Factor.Factor(triangle, s.all)
	}
	return l
}

// rankTolerance is the share of a column that rounding could have put outside the span of the others.
func (s *System) rankTolerance() float64 { return number.Epsilon * (200 + math.Sqrt(float64(s.Rows))) }

// Rank returns that of the Jacobian.
func (l *Linearization) Rank() int { return len(l.Factor.Kept) }

// IsExact reports whether the curve goes through the data to rounding, so that no fit can be better.
func (l *Linearization) IsExact() bool { return l.Norm <= min(8*l.Noise, 1e-9*l.size) }

// IsSolved reports whether the step to Next is lost in rounding, or has been taken.
func (l *Linearization) IsSolved() bool { return l.Offset <= 8*l.Noise || slices.Equal(l.X, l.Next) }

// IsStationary reports whether the residual is at right angles to the Jacobian, as far as rounding lets it be
// (the relative offset of Bates and Watts, 1981). Terms that cancel so badly as to hide the answer do not count.
func (l *Linearization) IsStationary() bool {
	angle := max(1e-7, min(1e-4, 10*number.Epsilon*l.Factor.Condition()))
	harmless := max(1e-3*l.Norm, 8*number.Epsilon*l.size) // no fit does better than the rounding of the data
	return l.Offset <= angle*l.Norm+min(8*l.Noise, harmless) || l.IsExact()
}

// Polish takes Gauss-Newton steps from x, by QR, for as long as they shrink, and returns where they end; or nil if x is
// unusable. The sum of squares stops falling when half the digits are still wrong, so it only has to not rise.
func (s *System) Polish(ctx context.Context, x []float64, maxSteps int, observe Observer) *Linearization {
	l, spare := s.Linearize(ctx, x), (*Linearization)(nil)
	for step := 0; step < maxSteps && l != nil && l.Offset > l.Noise/8; step++ {
		next := s.linearize(ctx, l.Next, spare)
		if next == nil || next.Offset > 0.9*l.Offset || next.Norm > l.Norm+4*l.Noise {
			break
		}
		shrinkage := next.Offset / l.Offset
		l, spare = next, l
		observe(l.X, l.Norm*l.Norm, l.Gradient)
		// A last step that will not show in the residual, and will leave next to nothing, needs no pass to check it.
		if left := shrinkage * l.Offset; l.Offset <= 1e-12*l.Norm && left <= l.Noise ||
			s.isLarge() && l.Offset <= 1e-8*l.Norm && left <= 8*l.Noise+1e-11*l.Norm {
			l.X = l.Next
			break
		}
	}
	return l
}
