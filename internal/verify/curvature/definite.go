package curvature

import (
	"math/big"
	"slices"

	"gdsh/internal/verify/branch"
)

type definiteness = branch.Definiteness

const (
	unproved     = branch.Unproved
	semidefinite = branch.Semidefinite
	definite     = branch.Definite
)

// eliminate decides an n×n symmetric matrix exactly, by Gaussian elimination, which overwrites it.
func (j *job) eliminate(a []*big.Rat, n int) definiteness {
	result := definite
	var factor, product big.Rat
	for k := range n {
		pivot, row := a[k*n+k], a[k*n:(k+1)*n]
		isCoupled := slices.ContainsFunc(row[k+1:], func(x *big.Rat) bool { return x.Sign() != 0 })
		if pivot.Sign() < 0 || pivot.Sign() == 0 && isCoupled {
			return unproved
		}
		if pivot.Sign() == 0 {
			result = semidefinite
		}
		for i := k + 1; i < n; i++ {
			if row[i].Sign() == 0 {
				continue
			}
			if !j.spend((n - i) * (20 + pivot.Num().BitLen()/4)) {
				return unproved
			}
			factor.Quo(row[i], pivot)
			for c := i; c < n; c++ {
				a[i*n+c] = new(big.Rat).Sub(a[i*n+c], product.Mul(&factor, row[c]))
			}
		}
	}
	return result
}
