package problems

import (
	_ "embed"
	"fmt"
	"math"
	"slices"
	"strings"

	"gdsh/internal/base/xslices"
)

//go:embed mgh.txt
var mghText string

// Unconstrained is a function to minimise from a start.
type Unconstrained struct {
	Name   string
	Script string // ends in the function
	Start  []float64
	Minima []float64 // the values of those known, local ones and limits included
}

// IsSolvedBy reports whether a value is a known minimum to 1e-6.
func (u Unconstrained) IsSolvedBy(value float64) bool {
	return slices.ContainsFunc(u.Minima, func(known float64) bool { return math.Abs(value-known) <= 1e-6*known+1e-12 })
}

// MGH returns 24 problems of Moré, Garbow and Hillstrom (1981), each from 1, 10 and 100 times its standard start.
func MGH() []Unconstrained {
	var all []Unconstrained
	for _, paragraph := range strings.Split(mghText, "\n\n")[1:] {
		name, body, _ := strings.Cut(paragraph, "\n")
		starts, body, _ := strings.Cut(body, "minima")
		minima, script, _ := strings.Cut(body, "\n")
		lists := labelledNumbers(starts + "minima" + minima)
		for _, factor := range []float64{1, 10, 100} {
			start := xslices.Map(lists["start"], func(x float64) float64 { return factor * x })
			if factor > 1 && slices.Max(start) == 0 && slices.Min(start) == 0 { // as the paper says
				start = slices.Repeat([]float64{factor}, len(start))
			}
			all = append(all, Unconstrained{fmt.Sprintf("%s x%g", name, factor), script, start, lists["minima"]})
		}
	}
	return all
}
