package lang

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func outline(e Expr) (parts []string) {
	Inspect(e, func(n Node) bool {
		parts = append(parts, fmt.Sprintf("%T %s", n, n.Span().Text()))
		return true
	})
	return parts
}

func withoutPlaces(err error) string {
	mistake, _ := errors.AsType[*Error](err)
	return regexp.MustCompile(`column \d+`).ReplaceAllString(mistake.Message, "")
}

func TestATermOfALongSumParsesAsItDoesAlone(t *testing.T) {
	forms := []string{"sin(x[%d]*y)", "exp(z[%d]/-w)", "(a - %d)^2*f(b, c)(d)", "g(k=%d)[1:].T", "h()*[%d, (u)]"}
	var terms []string
	for i := range 300 {
		terms = append(terms, fmt.Sprintf(forms[i%len(forms)], i))
	}
	sum, err := ParseExpr("", strings.Join(terms, " + "))
	require.NoError(t, err)
	for i, term := range sum.(*Chain).Operands {
		alone, err := ParseExpr("", terms[i])
		require.NoError(t, err)
		assert.Equal(t, outline(alone), outline(term))
	}
	for _, mistake := range []string{"sin(x y)", "x[]", "(a *)", "f(a]", ")", "-"} {
		_, alone := ParseExpr("", "1 + "+mistake)
		_, last := ParseExpr("", strings.Join(terms, " + ")+" + "+mistake)
		assert.Equal(t, withoutPlaces(alone), withoutPlaces(last))
	}
}
