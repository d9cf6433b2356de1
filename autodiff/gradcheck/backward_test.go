package gradcheck_test

import (
	"cmp"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gdsh/autodiff"
	"gdsh/autodiff/gradcheck"
	g "gdsh/internal/ir/graph"
	"gdsh/internal/sym/derive"
	"gdsh/internal/sym/format"
)

// A pass is a forward formula and a right backward pass for one variable, whose last statement is the claim.
type pass struct{ unknowns, forward, output, upstream, variable, backward string }

var passes = map[string]pass{
	"batch norm": {"X[N,D], gam[D], dY[N,D], eps",
		"mu = mean(X, axis=0); v = mean((X - mu)^2, axis=0); Xh = (X - mu)/sqrt(v + eps)", "Xh@diag(gam)", "dY", "X",
		"dXh = dY@diag(gam); " +
			"(N*dXh - sum(dXh, axis=0) - Xh*sum(dXh*Xh, axis=0, keepdims=true))/(N*sqrt(v + eps))"},
	"layer norm": {"x[n], g[n], dy[n]", "s = sqrt(var(x) + 0.001); xh = (x - mean(x))/s", "g*xh", "dy", "x",
		"dxh = dy*g; (dxh - mean(dxh) - xh*mean(dxh*xh))/s"},
	"layer norm of rows": {"X[B,D], G[B,D]",
		"C = X - mean(X, axis=1, keepdims=true); r = 1/sqrt(mean(C^2, axis=1, keepdims=true) + 0.001); Z = C*r",
		"Z", "G", "X", "r*(G - mean(G, axis=1, keepdims=true) - Z*mean(G*Z, axis=1, keepdims=true))"},
	"attention": {"Q[T,d], K[T,d], V[T,k], dO[T,k]", "S = Q@K.T/sqrt(d); P = softmax(S, axis=1)", "P@V", "dO", "K",
		"dP = dO@V.T; dS = P*(dP - sum(dP*P, axis=1, keepdims=true)); dS.T@Q/sqrt(d)"},
	"recurrent": {"W[h,h], x1[h], x2[h], h0[h], t[h]", "h1 = tanh(W@h0 + x1); h2 = tanh(W@h1 + x2)",
		"sum((h2 - t)^2)/2", "", "W",
		"d2 = (h2 - t)*(1 - h2^2); d1 = (W.T@d2)*(1 - h1^2); outer(d2, h1) + outer(d1, h0)"},
	"gated cell": {"U[n,n], R[n,n], h[n], x[n], dh[n]", "z = sigmoid(U@h + x); c = tanh(R@h)", "z*h + (1 - z)*c", "dh",
		"h", "dz = dh*(h - c)*z*(1 - z); dc = dh*(1 - z)*(1 - c^2); dh*z + U.T@dz + R.T@dc"},
	"two layers": {"X[m,d], W[d,h], b[h], V[h,k], Y[m,k]", "H = tanh(X@W + b); E = H@V - Y",
		"sum(E^2)/m + 0.1*sum(W^2)", "", "W", "dH = 2*E@V.T/m; dZ = dH*(1 - H^2); X.T@dZ + 0.2*W"},
	"temperature": {"z[k], dp[k], tau", "p = softmax(z/tau)", "p", "dp", "z", "p*(dp - sum(p*dp))/tau"},
	"convolution": {"x[n], w[3]", "y = w[0]*x[:-2] + w[1]*x[1:-1] + w[2]*x[2:]; a = tanh(y)", "sum(a^2)", "", "x",
		"dy = 2*a*(1 - a^2); w[0]*concat(dy, 0, 0) + w[1]*concat(0, dy, 0) + w[2]*concat(0, 0, dy)"},
}

// check judges a backward pass, with a name for each statement. It returns nil if the pass is no valid formula.
func (p pass) check(t testing.TB, backward string) *gradcheck.Report {
	t.Helper()
	source := "sym " + p.unknowns + "; " + p.forward + "; "
	claim, err := autodiff.Parse(source + backward)
	if err != nil {
		return nil
	}
	options := gradcheck.Options{Names: map[string]*autodiff.Func{}}
	for _, name := range definedNames(source + backward) {
		options.Names[name] = parse(t, source+backward+"; "+name)
	}
	if p.upstream != "" {
		options.Upstream = parse(t, source+p.upstream)
	}
	claims := map[string]*autodiff.Func{p.variable: claim}
	report, err := gradcheck.CheckEach(t.Context(), parse(t, source+p.output), claims, options)
	require.NoError(t, err, backward)
	return report
}

func definedNames(source string) (names []string) {
	for _, match := range regexp.MustCompile(`(\w+) = `).FindAllStringSubmatch(source, -1) {
		names = append(names, match[1])
	}
	return names
}

func TestRightBackwardPassesAreRight(t *testing.T) {
	for name, p := range passes {
		report := p.check(t, p.backward)
		require.NotNil(t, report, name)
		assert.True(t, report.OK(), "%s\n%s", name, report)
	}
}

func TestPrintedDerivativesAreShortAndParseBack(t *testing.T) {
	for name, p := range passes {
		source := "sym " + p.unknowns + "; " + p.forward + "; " + p.backward + "; "
		node := func(text string) *g.Node { return (*g.Function)(parse(t, source+text)).Body() }
		output, upstream := node(p.output), node(cmp.Or(p.upstream, "1"))
		var names format.Names
		for _, defined := range definedNames(source) {
			names = append(names, format.Name{Text: defined, Formula: node(defined)})
		}
		derivative, err := derive.Pullback(t.Context(), output, upstream, []*g.Node{node(p.variable)})
		require.NoError(t, err)
		text := format.Text(names.For(g.Vars(output, upstream)).Fold(format.Textbook(derivative[0])))
		assert.LessOrEqual(t, len(text), 110, "%s: %s", name, text)
		report := p.check(t, p.backward+"; "+text)
		require.NotNil(t, report, text)
		assert.True(t, report.OK(), "%s\n%s", text, report)
	}
}

// A planting rewrites one match of a pattern. The first hint names the slip if it has the kind and the words,
// in which $1 is the pattern's group.
type planting struct {
	pattern, by string
	kind        gradcheck.Kind
	words       string
}

const term = `((?:[\w.@*]|\[\d\]|\((?:[^()]|\([^()]*\))*\))+)`

var plantings = []planting{
	{` - `, " + ", gradcheck.Sign, "sign"},
	{` \+ ([a-zA-Z])`, " - $1", gradcheck.Sign, "sign"},
	{` [-+] ` + term + `([;)]|$)`, "$2", gradcheck.Term, "missing"},
	{`\b([A-Z]\w*)\.T`, "$1", gradcheck.Transpose, "$1.T"},
	{`/(sqrt\(d\)|m|tau|s)([;]|$)`, "$2", gradcheck.Factor, "$1"},
	{`([ (])(2|N)\*`, "$1", gradcheck.Factor, "$2"},
	{`\*\((1 - \w+(\^2)?)\)`, "", gradcheck.Factor, "$1"},
	{`\bmean\(`, "sum(", gradcheck.Factor, "1/"},
	{`axis=1`, "axis=0", gradcheck.Other, "axis=1"},
	{`axis=0(, keepdims=true)?`, "axis=1, keepdims=true", gradcheck.Other, "axis=0"},
	{`(\w+)\^2`, "$1", gradcheck.Other, "$1^2"},
	{`\b([a-zA-Z]\w*)\b([^(=]|$)`, "?$2", gradcheck.Other, "should be $1"}, // one name for another
}

// plant returns a backward pass with one slip, and what a hint must say, or "" if this slip has no place in it.
func (p pass) plant(random *rand.Rand, how planting) (backward, words string) {
	pattern := regexp.MustCompile(how.pattern)
	matches := pattern.FindAllStringSubmatchIndex(p.backward, -1)
	if matches == nil {
		return "", ""
	}
	at := matches[random.IntN(len(matches))]
	expand := func(template string) string { return string(pattern.ExpandString(nil, template, p.backward, at)) }
	names := slices.Concat(definedNames(p.forward+"; "+p.backward[:at[0]]), []string{p.variable})
	by := strings.Replace(expand(how.by), "?", names[random.IntN(len(names))], 1)
	backward = p.backward[:at[0]] + by + p.backward[at[1]:]
	if strings.HasPrefix(p.backward[at[1]:], "= ") || strings.Contains(backward, "*(1)") { // that drops a factor
		return "", ""
	}
	return backward, expand(strings.Replace(how.words, "$1", "${1}", 1))
}

func TestTheFirstHintNamesAPlantedSlip(t *testing.T) {
	const trials = 40
	random, names := rand.New(rand.NewPCG(1, 2)), slices.Sorted(maps.Keys(passes))
	tried, named := map[string]bool{}, 0
	for len(tried) < trials {
		p, how := passes[names[random.IntN(len(names))]], plantings[random.IntN(len(plantings))]
		backward, words := p.plant(random, how)
		if backward == "" || tried[backward] || !p.isWellFormed(backward) {
			continue
		}
		report := p.check(t, backward)
		if report == nil || report.Witness == nil && !report.OK() { // the shapes give this one away
			continue
		}
		tried[backward] = true
		require.Equal(t, gradcheck.Wrong, report.Verdict, backward)
		hint := report.Hints[0]
		assert.LessOrEqual(t, len(hint.Text), 120, hint.Text)
		if hint.Kind == how.kind && strings.Contains(hint.Text, words) {
			named++
		} else {
			t.Logf("%s\nwanted %s with %q, got %s: %s", backward, how.kind, words, hint.Kind, hint.Text)
		}
	}
	t.Logf("named %d of %d", named, trials)
	assert.GreaterOrEqual(t, named, trials*9/10)
}

// isWellFormed reports whether a backward pass is another than the right one, and brings in no unknown.
func (p pass) isWellFormed(backward string) bool {
	source := "sym " + p.unknowns + "; " + p.forward + "; "
	claim, err := autodiff.Parse(source + backward)
	right, _ := autodiff.Parse(source + p.backward)
	isNew := func(name string) bool { return !regexp.MustCompile(`\b` + name + `(\[|$)`).MatchString(p.unknowns) }
	return err == nil && claim.String() != right.String() && !slices.ContainsFunc(claim.Params(), isNew)
}
