package gradcheck_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func BenchmarkCheck(b *testing.B) {
	nested := strings.Repeat("tanh(x + ", 30) + "x" + strings.Repeat(")", 30)
	for name, text := range map[string]string{
		"right":        "(w - 0.5)^2 + sin(4*w) | 2*w + 3 - 8*sin(2*w)^2",
		"wrong":        "(w - 0.5)^2 + sin(4*w) | 2*w - 1 + cos(4*w)",
		"wrong matrix": leastSquares + "mean((A@x - b)^2) | x: 2*A.T@(A@x - b)",
		"network":      network + "sum(E^2)/2 | W: X.T@((E@V.T)*(H > 0)) | V: H.T@E",
		"nested":       nested + " | 2*diff(" + nested + ")",
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				_, err := tryCheck(b, text)
				require.NoError(b, err)
			}
		})
	}
}

func BenchmarkASlipInBatchNorm(b *testing.B) {
	p := passes["batch norm"]
	backward := strings.Replace(p.backward, " - sum(dXh, axis=0)", "", 1)
	for b.Loop() {
		p.check(b, backward)
	}
}
