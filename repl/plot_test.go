package repl

import (
	"bytes"
	"image/png"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func printed(t *testing.T, script string) string {
	var output bytes.Buffer
	require.NoError(t, New(Options{Stdout: &output, Stderr: &output}).Run(t.Context(), "test", script))
	return output.String()
}

func TestPicturesAreSaved(t *testing.T) {
	t.Chdir(t.TempDir())
	assert.Empty(t, printed(t, `p = plot(descend(x^2, from=1), title="a < b")
[save(p, name) for name in ["p.png", "p.svg", "p.PDF", "p.txt"]]`))
	read := func(name string) []byte {
		file, err := os.ReadFile(name)
		require.NoError(t, err)
		return file
	}
	img, err := png.Decode(bytes.NewReader(read("p.png")))
	require.NoError(t, err)
	assert.Greater(t, img.Bounds().Dx(), 1000)
	assert.Contains(t, string(read("p.svg")), ">a &lt; b<")
	assert.True(t, bytes.HasPrefix(read("p.PDF"), []byte("%PDF-")))
	assert.Contains(t, string(read("p.txt")), "S start")
}

func TestPicturesAreLabelled(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, os.WriteFile("gaps.csv", []byte("Dose (mg),effect\n1,2\n2,\n3,5\n"), 0o600))
	for script, want := range map[string]string{
		`t = load("gaps.csv"); plot(t["Dose (mg)"], t.effect)`: `(?s)effect\n.* Dose \(mg\)\n.*1 of 3 points`,
		`plot(convex(x*y))`:                                     `(?s)Not convex between a = .*chord.*gap`,
		`plot(globalmin(x))`:                                    `(?s)No minimum found.* f\n$`,
		`plot(descend(x^2, starts=5), view="value")`:            `(?s)best of 5 starts.*step`,
		`plot(convex(x^3), descend(x^2, from=1))`:               `x\^3 .* x\^2`,
		`plot([3, 1, 2])`:                                       `0 +1 +2\n +position`,
		`plot([plot(sin(k*x)) for k in [2, 3]])`:                `sin\(2\*x\) .* sin\(3\*x\)`,
		`both = [x, x^2]; plot(both, label=["one", "two"])`:     `one .* two`,
		`w = 3; plot(w^2, over={w: 0..1}, ylabel="square")`:     `(?s)square.* 1.0\n +w\n`,
		`plot(descend(x^2, from=1), descend(x^2, from=-2))`:     `(?s)from 1 .*from -2 `,
		`plot(descend(x^2, from=1, lr=1.5))`:                    `(?s)Diverged.*ends outside the picture`,
		`plot(descend(x^2 - 1, from=1), view="value")`:          `value − lowest value reached`,
		`plot(minimize(x^2 + y^2, subject_to=[x + 2*y >= 3]))`:  `x \+ 2\*y >= 3`,
		`u = range(9); plot(descend(mean((a - u)^2), batch=3))`: `passes over the data`,

		`u = range(6); v = u^2; z = sin(u); plot(fit(z ~ a*u + b*v))`: `(?s)observed z.*residual.*fitted z`,
	} {
		assert.Regexp(t, want, printed(t, script), script)
	}
}
