package autodiff

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gdsh/internal/ir/graph"
)

const laneHead = "sym x[12]; mod(a, b) = a - b*floor(a/b); at(x, k) = x[mod(k, 12)]\n"

// requireArrays holds a formula to statements that build it as total, and requires that it have few nodes.
func requireArrays(t *testing.T, random *rand.Rand, statements, formula string) {
	t.Helper()
	x := make([]float64, 12)
	for i := range x {
		x[i] = 0.5 + random.Float64()
	}
	assert.True(t, requireAlike(t, 2, laneHead+statements+"\nf = total", laneHead+"f = "+formula, x, 1e-11))
	f, err := Parse(laneHead + formula)
	require.NoError(t, err)
	assert.Less(t, len(graph.Order(f.inner().Body())), 100, "%.200s", formula)
}

func TestALongComprehensionIsItsLoopInArrays(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, item := range []string{
		"(-1)^i*sin(at(x, i))", "0.99^i*at(x, i)^2 + 2^i/3^i*at(x, 5*i)^3", "(1 + 1/(i + 1))^i/at(x, i)",
		"norm(x[mod(i, 10):mod(i, 10) + 3] - x[:3] + 1)", "prod(x[3*mod(i, 4):3*(mod(i, 4) + 1)])",
		"sum(at(x, i)*at(x, j)/50 for j in range(i))^2", "sum(log(at(x, i) + at(x, j)) for j in range(i) if j != 7)",
		"cos(sum(sum(at(x, i*k + j) for k in range(mod(j, 3))) for j in range(i - 8, i))/9)",
		"sum(at(x, i)^2 for i in range(i, i + 9))*at(x, i)",
	} {
		n := 128 + random.IntN(20)
		requireArrays(t, random, fmt.Sprintf("total = 0; for i in range(%d) { total = total + %s }", n, item),
			fmt.Sprintf("sum(%s for i in range(%d))", item, n))
	}
	requireArrays(t, random,
		"total = 0; for i in range(40) { for j in range(30) { total = total + sqrt(at(x, i*j)) } }",
		"sum(sum(sqrt(at(x, i*j)) for j in range(30)) for i in range(40))")
}

func TestWhatIsTypedOutIsItsPartsInArrays(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	forms := []string{"x[#]^2*x[#]", "x[#]^3*x[#]", "log(x[#] + #.5)", "x[#]^0.#1"}
	parts := []string{"x[0]*x[1]"}
	for range 1000 + random.IntN(200) {
		part := forms[random.IntN(len(forms))]
		for strings.Contains(part, "#") {
			part = strings.Replace(part, "#", strconv.Itoa(random.IntN(12)), 1)
		}
		parts = append(parts, part)
	}
	each := func(format string) (statements string) {
		for i, part := range parts {
			statements += fmt.Sprintf(format, part, i)
		}
		return "total = 1" + statements
	}
	requireArrays(t, random, each("\ntotal = total - %[1]s"), "1 - "+strings.Join(parts, " - "))
	requireArrays(t, random, each("\ntotal = total*(1 + %[1]s/999)"),
		"(1 + "+strings.Join(parts, "/999)*(1 + ")+"/999)")
	requireArrays(t, random, each("\ntotal = total + %s*%d"),
		fmt.Sprintf("1 + [%s]@range(%d)", strings.Join(parts, ", "), len(parts)))
}

func TestALongProductKeepsItsOrder(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for _, pair := range []string{"*(x[%d] + 99)/(x[%d] + 99.01)", "*(x[%d] + 99)*(x[%d] + 99.01)^-1"} {
		statements, product := "total = 2", "2"
		for range 600 {
			factors := fmt.Sprintf(pair, random.IntN(12), random.IntN(12))
			statements, product = statements+"\ntotal = total"+factors, product+factors
		}
		requireArrays(t, random, statements, product)
	}
}

func TestManyParametersKeepTheirNames(t *testing.T) {
	var names, terms, given []string
	for i := range 100 {
		names, given = append(names, fmt.Sprint("x", i)), append(given, fmt.Sprintf("x%d=%d", 99-i, 99-i))
		terms = append(terms, fmt.Sprintf("%d*x%d^2", i, i))
	}
	head := fmt.Sprintf("x7 = 1e9; g(%s) = %s\n", strings.Join(names, ", "), strings.Join(terms, " + "))
	for source, want := range map[string]float64{
		"g(range(100))":                         4950 * 4950,
		"g(" + strings.Join(given, ", ") + ")":  4950 * 4950,
		"grad(g, [x70, x7])(range(100))@[1, 1]": 2*70*70 + 2*7*7,
	} {
		assert.InDelta(t, want, upToOrder(t, 1, head+"y*"+source, []float64{1})[0], 1e-6, source)
	}
}
