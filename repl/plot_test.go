package repl

import (
	"bytes"
	"image/gif"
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

func TestRunsAreAnimatedAtTheSizeAskedFor(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, view := range []string{"path", "value", "surface"} {
		assert.Empty(t, printed(t, `save(plot(descend(x^2 + y^2, from=[1, 2], lr=0.1, nmax=4), size=[4, 3], view="`+
			view+`"), "run.gif")`))
		file, err := os.ReadFile("run.gif")
		require.NoError(t, err)
		film, err := gif.DecodeAll(bytes.NewReader(file))
		require.NoError(t, err)
		require.Len(t, film.Image, 5)
		assert.Equal(t, 3*film.Config.Width, 4*film.Config.Height)
		assert.NotEqual(t, film.Image[2].Pix, film.Image[3].Pix)
	}
}

func TestPicturesAreLabelled(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, os.WriteFile("gaps.csv", []byte("Dose (mg),effect\n1,2\n2,\n3,5\n"), 0o600))
	for script, want := range map[string]string{
		`t = load("gaps.csv"); plot(t["Dose (mg)"], t.effect)`: `(?s)effect\n.* Dose \(mg\)\n.*1 of 3 points`,
		`plot(minimize(x^2 + y^2, subject_to=[x + y >= 3]))`:   `feasible`,
		`plot(x > 0, y > 1)`:                                       `(?s) y\n.* x\n.*x > 0 .* y > 1`,
		`plot((x - 40)^2 + y^2 < 900 and y > x - 40)`:              `(?s)-20 ┤.* 20 +40 +60`,
		`plot(x^2 == 2)`:                                           `x\^2 == 2 .* x\^2 .* 2`,
		`plot([1, 2], [3, 4], xlim=[0, 70], ylim=0..inf)`:          `(?s)\n0 ┤[^┤]* 70\n`,
		`plot([{d: "2024-01-01", y: 1}, {d: "2024-06-09", y: 2}])`: `2024-02 +2024-03`,
		`hist([1, 2, 9], bins=[0, 1.5, 3], density=true)`:          `(?s)density.*1 of 3 values`,
		`plot(convex(x*y))`:                                        `(?s)Not convex between a = .*chord.*gap`,
		`plot(globalmin(x))`:                                       `(?s)No minimum found.* f\n$`,
		`plot(descend(x^2, starts=5), view="value")`:               `(?s)best of 5 starts.*step`,
		`plot(convex(x^3), descend(x^2, from=1))`:                  `x\^3 .* x\^2`,
		`plot([3, 1, 2])`:                                          `0 +1 +2\n +position`,
		`plot([plot(sin(k*x)) for k in [2, 3]])`:                   `sin\(2\*x\) .* sin\(3\*x\)`,
		`both = [x, x^2]; plot(both, label=["one", "two"])`:        `one .* two`,
		`w = 3; plot(w^2, over={w: 0..1}, ylabel="square")`:        `(?s)square.* 1.0\n +w\n`,
		`plot(descend(x^2, from=1), descend(x^2, from=-2))`:        `(?s)from 1 .*from -2 `,
		`plot(descend(x^2, from=1, lr=1.5))`:                       `(?s)Diverged.*ends outside the picture`,
		`plot(descend(x^2 - 1, from=1), view="value")`:             `value − lowest value reached`,
		`plot(minimize(x^2 + y^2, subject_to=[x + 2*y >= 3]))`:     `x \+ 2\*y >= 3`,
		`u = range(9); plot(descend(mean((a - u)^2), batch=3))`:    `passes over the data`,

		`u = range(6); v = u^2; z = sin(u); plot(fit(z ~ a*u + b*v))`:         `(?s)observed z.*residual.*fitted z`,
		`u = range(6); g = u > 2; plot(fit(u^2 ~ a[g]*u), band="prediction")`: `(?s)residual.*false.*true`,
		`u = range(1, 9); plot(fit(u ~ Gamma(k, r)))`:                         `(?s)density.*data.*fit`,
		`u = range(1, 9); plot(fit(u ~ Poisson(m)))`:                          `(?s)probability.*data.*fit`,
		`u = range(1, 9); plot(fit(u ~ Weibull(k, s), censored=u > 6))`:       `share surviving`,
	} {
		assert.Regexp(t, want, printed(t, script), script)
	}
}
