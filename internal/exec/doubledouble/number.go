// Package doubledouble computes with about 32 digits, by holding each number as the sum of two float64 (Dekker, 1971).
package doubledouble

import "math"

// Number is Hi + Lo, where Hi is that sum rounded.
type Number struct{ Hi, Lo float64 }

// Add returns a+b, to about 32 digits of the larger one.
func (a Number) Add(b Number) Number {
	sum := a.Hi + b.Hi
	fromB := sum - a.Hi
	return normal(sum, (a.Hi-(sum-fromB))+(b.Hi-fromB)+(a.Lo+b.Lo))
}

// Mul returns a*b.
func (a Number) Mul(b Number) Number {
	product := float64(a.Hi * b.Hi)
	return normal(product, math.FMA(a.Hi, b.Hi, -product)+(a.Hi*b.Lo+a.Lo*b.Hi))
}

// Pow returns a^k.
func (a Number) Pow(k int) Number {
	if k < 0 {
		quotient := 1 / a.Hi
		a, k = normal(quotient, quotient*(math.FMA(-quotient, a.Hi, 1)-quotient*a.Lo)), -k
	}
	power := Number{Hi: 1}
	for ; k > 0; k /= 2 {
		if k%2 == 1 {
			power = power.Mul(a)
		}
		a = a.Mul(a)
	}
	return power
}

func normal(large, small float64) Number {
	hi := large + small
	return Number{hi, small - (hi - large)}
}

// Dot returns the sum of the products a[i]*b[i]. Rounding errors are gathered apart and added once
// (Ogita, Rump and Oishi, 2005), which keeps the chain of dependent operations short.
func Dot(a, b []Number) Number {
	sum, lost := 0.0, 0.0
	for i, x := range a {
		y := b[i]
		product := float64(x.Hi * y.Hi)
		next := sum + product
		taken := next - sum
		lost += (sum - (next - taken)) + (product - taken) + math.FMA(x.Hi, y.Hi, -product) + (x.Hi*y.Lo + x.Lo*y.Hi)
		sum = next
	}
	return Number{Hi: sum}.Add(Number{Hi: lost})
}
