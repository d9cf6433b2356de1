package gradcheck_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"gdsh/autodiff"
	"gdsh/autodiff/gradcheck"
	"gdsh/optim"
)

// check runs "declarations; f | name: claim | name: claim". With one variable, the name may be left out.
func check(t *testing.T, text string, over ...optim.Range) *gradcheck.Report {
	t.Helper()
	report, err := tryCheck(t, text, over...)
	require.NoError(t, err)
	return report
}

func tryCheck(t testing.TB, text string, over ...optim.Range) (*gradcheck.Report, error) {
	t.Helper()
	pieces := strings.Split(text, " | ")
	declarations := pieces[0][:strings.LastIndex(pieces[0], ";")+1]
	f, opts := parse(t, pieces[0]), gradcheck.Options{Over: over}
	claims := map[string]*autodiff.Func{}
	for _, piece := range pieces[1:] {
		name, claim, isNamed := strings.Cut(piece, ": ")
		if !isNamed {
			return gradcheck.Check(t.Context(), f, parse(t, declarations+piece), opts)
		}
		claims[name] = parse(t, declarations+claim)
	}
	return gradcheck.CheckEach(t.Context(), f, claims, opts)
}

func parse(t testing.TB, source string) *autodiff.Func {
	t.Helper()
	f, err := autodiff.Parse(source)
	require.NoError(t, err, source)
	return f
}
