package convex_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gdsh/autodiff"
	"gdsh/internal/ir/graph"
	"gdsh/internal/verify/ball"
	"gdsh/internal/verify/enclose"
)

// Random trees are seldom convex for a subtle reason. These grammars stay close to the rules instead, so that
// most of their formulas are convex or only just fail to be. Each capital letter is replaced by one of its rows.
var grammars = map[string]map[rune][]string{
	"pieces": {
		'F': {"f(x) = G", "f(x) = G + G", "f(x) = G + P", "f(x) = exp(G)", "f(x) = (G)^2", "f(x, y) = G + y^2"},
		'G': {
			"where(C, P, P)", "where(C, P, K)", "where(C, P, where(C, P, P))", "max(P, P)", "min(P, P)", "abs(P)",
			"K*abs(x - K)", "(P)*sign(x)", "(P)*(C)", "(P)*relu(x)", "where(C, P, inf)",
		},
		'C': {
			"x < K", "x <= K", "x > K", "x >= K", "abs(x) < 1", "x^2 <= 1", "x == K", "x > 0 and x < 1", "log(x) < 0",
		},
		'P': {
			"x", "K*x", "x^2", "x^2/2", "x^3", "2*x - 1", "abs(x) - 1/2", "x*log(x)", "-log(x)", "-sqrt(x)", "1/x",
			"exp(x) - 1", "-sqrt(1 - x^2)", "(x - 1)^2", "x - 1", "K",
		},
		'K': {"0", "0", "1", "1", "(-1)", "2", "0.5"},
	},
	"powers": {
		'F': {"f(x, y) = G", "f(x, y) = G + P", "f(x, y) = G - P", "f(x, y) = log(G)", "f(x, y) = (G)^K"},
		'G': {
			"(P)^K*(P)^K", "((P)^K + (P)^K)^K", "(P)*(P)", "(P)/(P)", "((P)*(P) - (P)^2)^K", "(P)*log((P)/(P))",
			"P + P", "(P)^2 + K*(P)*(P) + (P)^2", "(P)^(P)", "sqrt((P)^2 - (P)^2)", "(P)*exp((P)/(P))",
		},
		'P': {"x", "y", "x", "y", "x + y", "x - y", "1 - x", "-y", "exp(x)", "abs(y)", "log(x)", "x^2", "sqrt(y)", "K"},
		'K': {"2", "2", "3", "0.5", "0.5", "(1/3)", "(-1)", "(-2)", "(-0.5)", "1.5", "4", "1"},
	},
	"arrays": {
		'F': {"f(x[2]) = S", "f(x[2]) = S + K*S", "f(x[2]) = log(S)", "f(x[2]) = (S)^K", "f(x[2]) = (S)/(S)"},
		'S': {
			"sum(V)", "sum(V)", "max(V)", "min(V)", "prod(V)", "norm(V)", "logsumexp(V)", "(V)@(V)", "(V)@M@(V)",
			"(V)[0]", "x@solve(M, x)", "det(M + diag(x))", "trace(inv(M + diag(x)))", "x[1]", "std(V)",
		},
		'V': {
			"x", "x", "x", "M@x", "M@(V)", "(V)^K", "exp(V)", "log(V)", "abs(V)", "(V)*(V)", "V + K", "V - (V)", "-(V)",
			"[1, -1]*(V)", "[0, 2]*(V)", "x[[1, 0]]", "softmax(V)", "[S, x[0]]", "where([1, 0], V, V)",
		},
		'M': {"[[2, 1], [1, 1]]", "[[1, 2], [2, 1]]", "[[1, -1], [-1, 1]]", "[[1, 3], [-3, 1]]", "eye(2)"},
		'K': {"2", "2", "3", "0.5", "(-1)", "1"},
	},
}

func expand(grammar map[rune][]string, text string, random *rand.Rand, depth int) string {
	var out strings.Builder
	for _, r := range text {
		rows := grammar[r]
		if depth > 3 {
			rows = rows[:min(len(rows), 4)]
		}
		if rows == nil {
			out.WriteRune(r)
		} else {
			out.WriteString(expand(grammar, rows[random.IntN(len(rows))], random, depth+1))
		}
	}
	return out.String()
}

func TestSamplingRefutesNoProofNearTheRules(t *testing.T) {
	for name, grammar := range grammars {
		t.Run(name, func(t *testing.T) {
			proved := 0
			for seed := range *formulas {
				random := rand.New(rand.NewPCG(uint64(seed), 7))
				source := expand(grammar, "F", random, 0)
				parsed, err := autodiff.Parse(source)
				if err != nil {
					continue // a constant such as log(0)
				}
				f := (*graph.Function)(parsed)
				tape, err := enclose.Compile(f.Params(), []*graph.Node{f.Body()}, f.Guards())
				require.NoError(t, err, source)
				tr := trial{name: source, f: f, over: randomBox(f.Len(), random), random: random}
				tr.at = func(x []ball.Ball) ball.Ball {
					values, _ := tape.At(t.Context(), x, precision)
					return values[0]
				}
				proved += tr.checkProofs(t)
			}
			assert.Greater(t, proved, *formulas/10)
		})
	}
}
