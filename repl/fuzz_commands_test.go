package repl

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// awkwardData names the columns X and Y, each pair a way in which real data goes wrong.
var awkwardData = []string{
	"X = linspace(0, 3, 12); Y = 2*exp(-X) + normal(12)/10",
	"X = normal(40); Y = 1*(X + normal(40) > 0)",
	"X = normal(9000); Y = X + normal(9000)",
	"X = zeros(0); Y = X",
	"X = [2]; Y = [3]",
	"X = [1, 2]; Y = [0, 0]",
	"X = ones(7); Y = 5*X",
	"X = 1e300*range(5); Y = -X",
	"X = 1e-310*range(5); Y = 1e9 + range(5)",
	"X = [1, 2, inf, 4]; Y = [1, 0/0, 3, 4]",
	"X = gaps.x; Y = gaps.y",
}

// grammar gives the forms that each capital letter in angle brackets may take. The first form has no such letter,
// or only ones that lead to an end. All that it makes is well formed, so it reaches the insides of the commands.
var grammar = map[string][]string{
	"K": strings.Fields("1 2 3 0 (-1) 0.5 (1/3) (-2.5) 10 pi 1e-9 1e9 1e-300 1e300 700"),
	"U": strings.Fields("exp log sqrt abs sin cos tan tanh sigmoid softplus relu floor sign cbrt asin acosh atanh " +
		"atan erf gamma lgamma log1p expm1 cosh -"),
	"S": choices("x|x|y|<K>|(x - <K>)^2|<U>(<S>)|<U>(<S>)|(<S> + <S>)|(<S> - <S>)|<S>*<S>|<S>/(<S>)|(<S>)^<K>|" +
		"(<S>)^(<S>)|max(<S>, <S>)|min(<S>, <S>)|where(<S> < <S>, <S>, <S>)|atan2(<S>, <S>)|polygamma(1, <S>)"),
	"R": choices("X|Y|(x*X + y - Y)|(w[0] + w[1]*X - Y)|<U>(<R>)|(<R> + <R>)|<R>*<S>|<R>/(<R>)|(<R>)^<K>|" +
		"max(<R>, <S>)|(columns(1, X, X^2)@w - Y)"),
	"V": choices("w|w|(w - [1, 2, 3])|<U>(<V>)|(<V> + <V>)|<V>*<V>|<V>*<S>|(<V>)^<K>|((<M>)@(<V>))|(<V>)[::-1]|" +
		"(<V>)[[0, 0, 2]]|softmax(<V>)|[<S>, <S>, <A>]|solve(<M>, <V>)|diag(<M>)|sum(<M>, axis=0)|max(<M>, axis=0)|" +
		"concat((<V>)[1:], <S>)|where(<V> > <K>, <V>, <S>)"),
	"M": choices("A|M|P|eye(3)|zeros([3, 3])|outer(<V>, <V>)|diag(<V>)|(<M>).T|((<M>)@(<M>))|(<M> + <M>)|" +
		"inv(<M>)|<U>(<M>)"),
	"A": choices("sum(w^2)|sum(<V>)|sum((<V>)^2)|norm(<V>)|norm(<V>, 1)|norm(<V>, inf)|max(<V>)|min(<V>)|" +
		"prod(<V>)|std(<V>)|logsumexp(<V>)|dot(<V>, <V>)|(<V>)[1]|trace(<M>)|det(<M>)|log(det(<M>))|norm(<M>)|" +
		"sum((<V>)[:0])|<U>(<A>)|(<A> + <A>)|<A>*<A>"),
	"L": choices("mean((x*X - Y)^2)|mean((<R>)^2)|sum(<R>)|sum(abs(<R>))|max(<R>)|norm(<R>)|(<L> + <S>)"),
	"F": choices("<S>|<S>|<S> + <S>|<A>|<A>|<L>"),
	"I": choices("-3..3|0..1|1..1|0..inf|-inf..0|-inf..inf|-1e308..1e308|0..1e-320|1..1 + 1e-15|1e15..2e15|" +
		"-1..0|inf..inf"),
	"C": choices("x >= <K>|<S> <= <S>|<S> == <K>|<K> <= <S> <= <K>|<V> >= <K>|<A> == <K>|<R> <= <K>|sum(w) == 1"),
	"O": choices("||, over=<I>|, over=<I>|, over={x: <I>}"),
	"B": choices("<O>|<O>|, from=<K><O>|, from=<I><O>|, from={x: <K>}"),
	"D": choices(`|, lr=<K>|, lr=<K>, gtol=<K>|, eps=0|, starts=<N>|, batch=<N>, epochs=<N>|, beta=0`),
	"N": choices("1|2|3|17|40"),
	"G": choices("a + b*X|a*<U>(b*X) + c|a*X^b|a/(b + X)|a*b*X|<R> + a|<S>|<G> + <G>|<U>(<G>)|where(X < a, b, <G>)"),
	"Q": choices(`descend(<F><B><D>, nmax=<N>)|descend(<F><B><D>, nmax=<N>, method="<E>")|` +
		`descend(<L><B>, batch=<N>, epochs=2)|minimize(<F><B>)|maximize(<F><B>, nmax=<N>)|` +
		`minimize(<F><B>, method="<H>")|minimize(<F><B>, subject_to=[<C>])|" +
		"minimize(<F><B>, subject_to=[<C>, <C>])|fit(Y ~ <G><O>)|fit(<U>(Y) ~ <G>, from={a: <K>}, sigma=<R>)|` +
		`fit(Y ~ <G>, sigma=<K>, where=X > <K>)|convex(<F><O>)|convex(<F><O>, method="sample", samples=<N>)`),
	"E": choices("gd|momentum|nesterov|adam|backtracking"),
	"H": choices("newton|lm|newton-cg|lbfgs"),
	"T": choices(`<Q>|<Q>|<Q>|<Q>|plot(<Q>)|plot(<Q><O>, log="xy")|(<Q>).history|globalmin(<F><O>, effort=0.01)|` +
		`globalmin(<F>, over=<I>, effort=0.01)|check(<S>, <S><O>)|check(<A>, {w: <V>}<O>)|` +
		`f = <F>; check(f, grad(f)<O>)|f = <F>; check(f, grad(f + <K>*f^2))|plot(<S><O>)|` +
		`plot(<S>, <S><O>, log=true)|plot(X, <U>(Y), log="x")|export(<F>, "go", hessian=true)|export(<F>, "c")|` +
		`export(<F>, "python")|export(grad(<F>), "latex")|export(<M>, "latex")|simplify(<F>)|simplify(grad(<F>))|" +
		"expand(<F>)|expand(<M>)|hessian(<F>)|jacobian(<V>)|` +
		`hessian(<S>, x)(x=<K>)|hessian(<A>, w)(w=[<K>, 0, <K>])`),
}

func choices(forms string) []string { return strings.Split(forms, "|") }

// spellOut replaces the letters in form at random, and by their first forms once depth is used up.
func spellOut(r *rand.Rand, form string, depth int) string {
	for i := 0; i+2 < len(form); i++ {
		if forms := grammar[form[i+1:i+2]]; form[i] == '<' && form[i+2] == '>' {
			if depth <= 0 && strings.Contains("SRVMALG", form[i+1:i+2]) {
				forms = forms[:3]
			}
			return form[:i] + spellOut(r, forms[r.IntN(len(forms))], depth-1) + spellOut(r, form[i+3:], depth)
		}
	}
	return form
}

// FuzzCommands gives every command formulas that are well formed, with odd options and awkward data.
func FuzzCommands(f *testing.F) {
	for seed := range uint64(40) {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, seed uint64) {
		r := rand.New(rand.NewPCG(seed, 1))
		sh, _ := sealedShell(t, seed%4 == 0)
		data := awkwardData[r.IntN(len(awkwardData))]
		require.NoError(t, sh.Run(t.Context(), "data", "sym w[3], P[3,3] posdef; "+data))
		for range 5 {
			requireOrderly(t, sh, fmt.Sprintf("%s # %s", spellOut(r, "<T>", 3+r.IntN(4)), data))
		}
	})
}
