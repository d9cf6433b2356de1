package repl

import (
	"bytes"
	"fmt"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gdsh/lang"
)

// manyRows is data of a size that the commands share among cores.
const manyRows = `
X = normal([100000, 4]); u = random(100000); y = 2*exp(-3*u) + X@[1, 2, 3, 4]/100; A = normal([150, 150])
loss(w[4]) = mean(softplus(X@w) - y*(X@w)) + sum(w^2)/10
ripple(a, b) = sin(3*a)*cos(2*b) + sin(a*b) + (a^2 + b^2)/10
`

func TestEveryCommandPrintsTheSameBytesOnAnyNumberOfCores(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	file := lang.QuoteText(filepath.Join(t.TempDir(), "rows.csv"))
	for _, script := range []string{
		"sum(y); std(X, axis=0); X.T@X; logsumexp(y); sum(inv(A)@A@A); det(A); eigvals(A + A.T)",
		"grad(loss)([1, 2, 3, 4]); hessian(loss)([1, 2, 3, 4]); hessian(ripple)",
		fmt.Sprintf("save({u: u, y: y}, %s); t = load(%[1]s); sum(t.u*t.y)", file),
		`descend(loss, nmax=10, method="adam").history; descend(loss, batch=30000, epochs=2)`,
		"descend(ripple, starts=3000, over=-3..3, nmax=50)",
		`minimize(loss); minimize(loss, method="newton-cg", over=0..1)`,
		"sym w[4]; maximize(-loss(w), subject_to=[sum(w) == 1])",
		"fit(y ~ a*exp(b*u), from={a: 1, b: -1}); fit(y ~ a + b*u)",
		"fit(y ~ Normal(a*exp(b*u), s)).table; g = floor(200*X[:, 0]); fit(y ~ a + b*u, by=g, where=abs(g) < 100)",
		`convex(ripple, over=-3..3); convex(exp(a*b)^2, method="sample", samples=100000)`,
		"globalmin(ripple(a, b) + ripple(b, c), over=-3..3, effort=0.05)",
		"check(ripple, [3*cos(3*a)*cos(2*b), 0]); sym w[4]; check(loss, X.T@(sigmoid(X@w) - y)/100000 + w/10)",
		"plot(ripple, over=-3..3); plot(u, y)",
	} {
		var outputs [3]bytes.Buffer
		for i := range outputs {
			runtime.GOMAXPROCS(i + 1)
			sh := New(Options{Stdout: &outputs[i], Stderr: &outputs[i], JSON: true})
			require.NoError(t, sh.Run(t.Context(), "", manyRows+script))
			assert.Equal(t, outputs[0].String(), outputs[i].String(), "%s on %d cores", script, i+1)
		}
	}
}
