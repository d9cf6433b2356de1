package optim_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"

	"gdsh/optim"
)

// planted is a convex problem built around a point and multipliers that meet its optimality conditions, or around a
// ray or a conflict. Its formulas are written in other units, from 1e-8 to 1e12, for each row and column.
type planted struct {
	*rand.Rand
	want      optim.Status
	isScaled  bool
	x, units  []float64
	ray       []float64 // which all constraints allow, if the problem is to be unbounded
	gradient  []float64 // that the objective must have at x
	over      []optim.Range
	rows      [][]float64 // of the linear inequalities, each with its right side last
	subjectTo []string
}

func (p *planted) unit() float64 {
	if !p.isScaled {
		return 1
	}
	return math.Pow(10, -8+20*p.Float64())
}

// multiplier is 0 at times, which makes the problem degenerate.
func (p *planted) multiplier() float64 { return float64(min(1, p.IntN(5))) * (0.1 + p.Float64()) }

// vector returns a random vector with some zeros, at right angles to the ray.
func (p *planted) vector() []float64 {
	v := make([]float64, len(p.x))
	for i := range v {
		v[i] = float64(min(1, p.IntN(4))) * p.NormFloat64()
	}
	v[p.IntN(len(v))] = 1
	if p.ray != nil {
		v[0] -= floats.Dot(v, p.ray) / p.ray[0]
	}
	return v
}

// affine writes scale*(a·x + b) in the scaled variables.
func (p *planted) affine(scale float64, a []float64, b float64) string {
	terms := make([]string, len(a))
	for i := range a {
		terms[i] = fmt.Sprint(scale * a[i] / p.units[i])
	}
	return fmt.Sprintf("(dot([%s], x) + %v)", strings.Join(terms, ", "), scale*b)
}

func (p *planted) addBounds() {
	for i, x := range p.x {
		r := optim.Range{Lo: math.Inf(-1), Hi: math.Inf(1)}
		switch kind := p.IntN(4); {
		case kind == 0:
			r.Lo = x * p.units[i]
			p.gradient[i] += p.multiplier()
		case kind == 1:
			r.Lo = (x - 1) * p.units[i]
		case kind == 2 && p.ray == nil:
			r.Lo, r.Hi = (x-2)*p.units[i], x*p.units[i]
			p.gradient[i] -= p.multiplier()
		}
		p.over = append(p.over, r)
	}
}

func (p *planted) addRow() {
	a, relation, slack, y := p.vector(), "<=", 0.0, p.multiplier()
	switch p.IntN(4) {
	case 0:
		relation, y = "==", p.NormFloat64()
	case 1:
		slack, y = 0.1+p.Float64(), 0
	}
	floats.AddScaled(p.gradient, -y, a)
	b := floats.Dot(a, p.x) + slack
	for range 1 + p.IntN(8)/7 { // at times the same constraint twice
		p.subjectTo = append(p.subjectTo, p.affine(p.unit(), a, -b)+relation+"0")
	}
	p.rows = append(p.rows, append(a, b))
}

// addCone adds norm(u) <= t, with x on the side of the cone, at its tip or inside it.
func (p *planted) addCone() {
	scale, kind, y := p.unit(), p.IntN(4), 0.1+p.Float64()
	u := []float64{p.NormFloat64(), p.NormFloat64(), p.NormFloat64()}
	length, slack, share := floats.Norm(u, 2), 0.0, 1.0
	floats.Scale(1/length, u)
	switch kind {
	case 0:
		length, share = 0, 0.5
	case 1:
		slack, y = 1, 0
	}
	var entries []string
	for _, entry := range u {
		a := p.vector()
		floats.AddScaled(p.gradient, -y*share*entry, a)
		entries = append(entries, p.affine(scale, a, length*entry-floats.Dot(a, p.x)))
	}
	t := p.vector()
	floats.AddScaled(p.gradient, y, t)
	p.subjectTo = append(p.subjectTo,
		"norm(["+strings.Join(entries, ", ")+"]) <= "+p.affine(scale, t, length+slack-floats.Dot(t, p.x)))
}

// addConflict asks a sum of the rows to be larger than they allow.
func (p *planted) addConflict() {
	sum := make([]float64, len(p.x)+1)
	for _, row := range p.rows[:1+p.IntN(len(p.rows))] {
		floats.AddScaled(sum, 0.1+p.Float64(), row)
	}
	p.subjectTo = append(p.subjectTo, p.affine(p.unit(), sum[:len(p.x)], -sum[len(p.x)]-0.1)+">=0")
}

// objective returns a function with the planted gradient whose minimum is its scale.
func (p *planted) objective(squares int) (text string, scale float64) {
	scale = p.unit()
	if p.ray != nil {
		floats.AddScaled(p.gradient, -(1+floats.Dot(p.gradient, p.ray))/floats.Dot(p.ray, p.ray), p.ray)
	}
	text = p.affine(scale, p.gradient, 1-floats.Dot(p.gradient, p.x))
	for range squares {
		a := p.vector()
		text += "+" + p.affine(math.Sqrt(scale), a, -floats.Dot(a, p.x)) + "^2"
	}
	return text, scale
}

// testPlanted solves the problems of the first seeds, and of any others.
func testPlanted(t *testing.T, isQuadratic bool, cones int, seeds ...uint64) {
	for seed := range uint64(120) {
		seeds = append(seeds, seed)
	}
	for _, seed := range seeds {
		p := &planted{Rand: rand.New(rand.NewPCG(seed, 13)), isScaled: seed%7 > 0}
		p.want = []optim.Status{optim.Converged, optim.Converged, optim.Infeasible, optim.Unbounded}[seed%4]
		n := 3 + p.IntN(10)
		p.gradient = make([]float64, n)
		for range n {
			p.x, p.units = append(p.x, p.NormFloat64()), append(p.units, p.unit())
			if p.want == optim.Unbounded {
				p.ray = append(p.ray, 0.5+p.Float64())
			}
		}
		p.addBounds()
		for range 1 + p.IntN(2*n) {
			p.addRow()
		}
		for range cones {
			p.addCone()
		}
		if p.want == optim.Infeasible {
			p.addConflict()
		}
		squares := 0
		if isQuadratic {
			squares = 1 + p.IntN(n)
		}
		declaration := fmt.Sprintf("sym x[%d]; ", n)
		f, least := p.objective(squares)
		options := optim.MinimizeOptions{Over: p.over}
		for _, c := range p.subjectTo {
			options.SubjectTo = append(options.SubjectTo, formula(t, declaration+c))
		}
		run, err := optim.Minimize(t.Context(), formula(t, declaration+f), options)
		require.NoError(t, err, "seed %d", seed)
		assert.Equal(t, p.want, run.Status, "seed %d", seed)
		if run.Converged() {
			assert.InEpsilon(t, least, run.Value, 1e-9, "seed %d", seed)
		}
	}
}

func TestLinearProgramsAtAnyScale(t *testing.T) { testPlanted(t, false, 0) }
func TestConeProgramsAtAnyScale(t *testing.T)   { testPlanted(t, false, 2) }

// At the further seeds, the iterates of an unbounded problem jam before they point along its ray.
func TestQuadraticProgramsAtAnyScale(t *testing.T) { testPlanted(t, true, 0, 295, 5083, 5539) }
