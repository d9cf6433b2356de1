package repl

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"gdsh/internal/data/table"
	"gdsh/internal/interp/eval"
	"gdsh/internal/ir/array"
	"gdsh/lang"
)

// prelude gives fuzzed statements a value of every kind to work on.
const prelude = `
v = [1, 2, 3]; A = [[2, 1, 0], [1, 3, 1], [0, 1, 4]]; B = [[1, 2, 3], [4, 5, 6]]; none = zeros(0)
t = [{p: 1, q: 2, name: "a"}, {p: 2, q: 4.5, name: "b"}, {p: 4, q: 7, name: ""}]; holes = (t.name == "a")*v
sym u[3], s[n], M[3,3], S[n,n] posdef
f(x) = (x - 1)^2 + sin(3*x); g(x, y) = x^2 + abs(y - x); h(w[3]) = sum((A@w - v)^2); k(z[m]) = logsumexp(z)
`

var (
	atoms = strings.Fields(`0 1 2 -1 0.5 3 1e-300 1e300 inf -inf (0/0) pi true x y x y v A B none t holes u s M S
		n f g h k sin t.p t.name gaps gaps.x "a" "" "adam" "sample" "go" -1..2 0..inf 1..1
		{x:1} {x:0..1,y:2} {w:v} [] [x,y] ["a","b"] [f,g] [1,2] f' v>1`)
	forms = strings.Split("_ + _|_ - _|_*_|_/_|_^_|_@_|-_|_ < _|_ == _|_ and _|not _|_[_]|_[_, _]|_[_:_]|"+
		"_[::_]|_.T|_'|_(_)|_(_, _)|_(x=_)|[_, _]|{x: _, y: _}|[_ for x in _]|sum(_ for i in _ if _)|_.._|_.at|"+
		"_.history|_.model|_.witness|q ~ _*p + _|_ ~ a*_", "|")
)

// randomExpr returns an expression that parses, but is seldom sensible.
func randomExpr(r *rand.Rand, builtins []*eval.Builtin, depth int) string {
	inner := func() string { return randomExpr(r, builtins, r.IntN(depth)) }
	if depth == 0 {
		return atoms[r.IntN(len(atoms))]
	}
	if r.IntN(2) == 0 {
		parts := strings.Split(forms[r.IntN(len(forms))], "_")
		text := parts[0]
		for _, part := range parts[1:] {
			if operand := inner(); lang.IsPlainName(operand) {
				text += operand + part
			} else {
				text += "(" + operand + ")" + part
			}
		}
		return text
	}
	b := builtins[r.IntN(len(builtins))]
	args := []string{inner()}
	further := strings.Count(b.Signature, ",") - len(b.Options()) + strings.Count(b.Signature, "...")
	for range r.IntN(max(0, min(3, further)) + 1) {
		args = append(args, inner())
	}
	for _, option := range b.Options() {
		if r.IntN(2*len(b.Options())) == 0 {
			args = append(args, option+"="+inner())
		}
	}
	return fmt.Sprintf("%s(%s)", b.Name(), strings.Join(args, ", "))
}

// sealedShell returns a shell that cannot touch files, and the built-ins to draw from, the simplest left out.
func sealedShell(t *testing.T, asJSON bool) (*Shell, []*eval.Builtin) {
	sh := New(Options{Stdout: io.Discard, Stderr: io.Discard, JSON: asJSON})
	for _, b := range sh.fileCommands() {
		sh.interpreter.Builtin(b.Name()).Run = func(*eval.Call) (eval.Value, error) {
			return nil, errors.ErrUnsupported
		}
	}
	na := array.Missing()
	gaps, err := table.New(table.Numbers("x", []float64{1, 2, na, 4, 5}), table.Numbers("y", []float64{2, na, 5, 9, 9}))
	require.NoError(t, err)
	sh.interpreter.Set("gaps", eval.Table{Table: gaps})
	require.NoError(t, sh.Run(t.Context(), "prelude", prelude))
	builtins := slices.Clone(sh.interpreter.Builtins())
	return sh, slices.DeleteFunc(builtins, func(b *eval.Builtin) bool {
		return b.Group == eval.Elementary && !strings.Contains("log sqrt abs exp floor where missing", b.Name())
	})
}

// requireOrderly requires a script to end with a value or with an error that has a position.
func requireOrderly(t *testing.T, sh *Shell, script string) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	defer time.AfterFunc(300*time.Millisecond, cancel).Stop() // as a user would press Ctrl-C
	var err error
	require.NotPanics(t, func() { err = sh.Run(ctx, "fuzz", script) }, script)
	if _, positioned := errors.AsType[*lang.Error](err); !positioned && !errors.Is(err, context.Canceled) {
		require.NoError(t, err, script)
	}
}

func runRandomScript(t *testing.T, seed uint64) {
	r := rand.New(rand.NewPCG(seed, 0))
	sh, builtins := sealedShell(t, seed%2 == 0)
	for range 50 {
		requireOrderly(t, sh, randomExpr(r, builtins, 1+r.IntN(3)))
	}
}

// FuzzCalls gives every operator and built-in arguments of every kind.
func FuzzCalls(f *testing.F) {
	for seed := range uint64(100) {
		f.Add(seed)
	}
	f.Fuzz(runRandomScript)
}

// FuzzScript mutates the examples of the built-ins.
func FuzzScript(f *testing.F) {
	for _, b := range New(Options{}).interpreter.Builtins() {
		f.Add(b.Example)
	}
	f.Fuzz(func(t *testing.T, script string) {
		sh, _ := sealedShell(t, false)
		requireOrderly(t, sh, script)
	})
}
