// Package problems holds published test problems with their known answers. Each file credits the authors of its set.
package problems

import (
	_ "embed"
	"math"
	"strconv"
	"strings"
)

// nistText has a paragraph for each problem: a line with its name and formula, then lines of a label and numbers.
// Lines with the same label continue one another.
//
//go:embed nist.txt
var nistText string

// Regression is a model with its data and the certified least-squares fit.
type Regression struct {
	Name     string
	Model    string // in the columns and the parameters b1, b2, ...
	Columns  map[string][]float64
	Response []float64
	Starts   [][]float64 // the far one and the near one; none if the model is linear

	Estimates, StdErr []float64
	RSS               float64
}

// NIST returns the 27 nonlinear and 11 linear regressions of NIST's Statistical Reference Datasets.
func NIST() []Regression {
	var all []Regression
	for _, paragraph := range strings.Split(nistText, "\n\n")[1:] {
		heading, body, _ := strings.Cut(paragraph, "\n")
		name, formula, _ := strings.Cut(heading, ": ")
		response, model, _ := strings.Cut(formula, " ~ ")
		lists := labelledNumbers(body)
		take := func(label string) []float64 {
			defer delete(lists, label)
			return lists[label]
		}
		r := Regression{
			Name: name, Model: model, Columns: lists, Response: take("y"),
			Estimates: take("estimate"), StdErr: take("stderr"), RSS: take("rss")[0],
		}
		if lists["start1"] != nil {
			r.Starts = [][]float64{take("start1"), take("start2")}
		}
		if response == "log(y)" {
			for i, y := range r.Response {
				r.Response[i] = math.Log(y)
			}
		}
		all = append(all, r)
	}
	return all
}

func labelledNumbers(text string) map[string][]float64 {
	lists := map[string][]float64{}
	for line := range strings.Lines(text) {
		words := strings.Fields(line)
		for _, word := range words[1:] {
			x, err := strconv.ParseFloat(word, 64)
			if err != nil {
				panic(err)
			}
			lists[words[0]] = append(lists[words[0]], x)
		}
	}
	return lists
}

// Digits returns how many leading digits the worst of got shares with its certified value, which has 15 at most.
// Where that is 0 it counts the zeros after the point, as NIST's log relative error does.
func Digits(certified, got []float64) float64 {
	digits := 15.0
	for i, want := range certified {
		miss := math.Abs(got[i] - want)
		if want != 0 {
			miss /= math.Abs(want)
		}
		digits = min(digits, -math.Log10(miss))
	}
	return digits
}
