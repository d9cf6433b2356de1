package problems

import (
	_ "embed"
	"math"
	"slices"
	"strings"
)

//go:embed hs.txt
var hsText string

// Constrained is a function to minimise from a start, within bounds and under constraints.
type Constrained struct {
	Name         string
	Script       string   // ends in the function
	Constraints  []string // comparisons
	Start        []float64
	Lower, Upper []float64 // one for each variable
	Minima       []float64 // the values of those known
}

// IsSolvedBy reports whether a value is a known minimum to 1e-7.
func (c Constrained) IsSolvedBy(value float64) bool {
	return slices.ContainsFunc(c.Minima, func(known float64) bool {
		return math.Abs(value-known) <= 1e-7*math.Abs(known)+1e-12
	})
}

// HS returns 24 problems of Hock and Schittkowski (1981).
func HS() []Constrained {
	var all []Constrained
	for _, paragraph := range strings.Split(strings.TrimSpace(hsText), "\n\n")[1:] {
		name, body, _ := strings.Cut(paragraph, "\n")
		numbers, formulas, _ := strings.Cut(body, "\nf(")
		lists, lines := labelledNumbers(numbers), strings.Split("f("+formulas, "\n")
		limits := func(label string, otherwise float64) []float64 {
			given := append(lists[label], otherwise)[:max(1, len(lists[label]))]
			return slices.Repeat(given, len(lists["start"])/len(given))
		}
		all = append(all, Constrained{
			name, lines[0], lines[1:], lists["start"],
			limits("lower", math.Inf(-1)), limits("upper", math.Inf(1)), lists["minima"],
		})
	}
	return all
}
