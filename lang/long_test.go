package lang

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// outline lists the nodes of e, with each Variant as what it stands for.
func outline(e Expr) (parts []string) {
	Inspect(e, func(n Node) bool {
		if _, isVariant := n.(*Variant); !isVariant {
			parts = append(parts, fmt.Sprintf("%T %s", n, n.Span().Text()))
		}
		return true
	})
	return parts
}

func randomParts(random *rand.Rand, count int) []string {
	forms := []string{
		"sin(x[#]*y)", "exp(z[#]/-w)", "((a - #)^2*f(b, c)(d))", "g(k=#)[1:].T", "(h()*[#, (u)])", "#", "(#x1)",
		"x²", "{a: #}.a", "sum(i for i in v if i > #)", "(#" + strings.Repeat(" - y[#]", 2*longRun) + ")",
	}
	parts := make([]string, count)
	for i := range parts {
		parts[i] = strings.ReplaceAll(forms[random.IntN(len(forms))], "#", strconv.Itoa(1+random.IntN(200)))
	}
	return parts
}

func TestAPartOfALongRunParsesAsItDoesAlone(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, count := range []int{2, longRun, longRun + 1, longRun + 2, longRun + 3, 300} {
		for _, joint := range []string{" + ", " -\n", "*", ", "} {
			parts := randomParts(random, count)
			script, err := ParseCompact("", "["+strings.Join(parts, joint)+"]")
			require.NoError(t, err)
			got := script.Statements[0].(*ExprStmt).X.(*List).Items
			if joint != ", " {
				sum := got[0].(*Chain)
				got = sum.Operands
				require.Len(t, sum.Ops, count-1)
			}
			require.Len(t, got, count)
			for i, part := range parts {
				alone, err := ParseExpr("", part)
				require.NoError(t, err)
				assert.Equal(t, outline(alone), outline(got[i]))
			}
		}
	}
}

func TestALongProductKeepsItsFactorsWithoutSigns(t *testing.T) {
	product, err := ParseExpr("", strings.Repeat(strings.Repeat("a*", 2*longRun)+"2x*b/c*", 3)+"d")
	require.NoError(t, err)
	assert.Len(t, product.(*Chain).Operands, 3*(2*longRun+4)+1)
}

func TestAMistakeInALongRunReadsAsInAShortOne(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	describe := func(before, rest string) string {
		_, err := ParseCompact("", before+rest)
		mistake, ok := errors.AsType[*Error](err)
		require.True(t, ok, rest)
		message := regexp.MustCompile(`column \d+`).ReplaceAllString(mistake.Message, "")
		return fmt.Sprint(message, mistake.Span.Start-len(before))
	}
	for _, mistake := range []string{"sin(x y)", "x[]", "(a *)", "f(a]", ")", "a *", "x.", "(1/2x)", "f(k=1, k=2)"} {
		for _, joint := range []string{" + ", "*", ", "} {
			for _, count := range []int{longRun - 2, longRun - 1, longRun, longRun + 1, 100} {
				rest := mistake + joint + strings.Repeat("y"+joint, 3) + ";]"
				before := "[" + strings.Join(randomParts(random, count), joint) + joint
				assert.Equal(t, describe("[y"+joint, rest), describe(before, rest))
			}
		}
	}
}
