package repl

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"gdsh/internal/base/prose"
	"gdsh/internal/base/xslices"
	"gdsh/internal/interp/display"
	"gdsh/internal/ir/number"
	"gdsh/lang"
	"gdsh/optim"
)

// Warning implements eval.Result.
func (r *fitResult) Warning() string {
	if !r.fit.Converged() {
		return headline(&r.fit.Run) + ": " + r.fit.Message
	}
	return r.undetermined()
}

// Report implements eval.Result.
func (r *fitResult) Report() string {
	fit := r.fit
	first := headline(&fit.Run) + " (" + fit.Method + ")"
	if fit.Method == "qr" && fit.Converged() {
		first = "solved directly, as the model is linear (qr)"
	} else if fit.Starts > 1 && fit.Status != optim.StepLimit {
		first = fmt.Sprintf("%s, the best of %s (%s)", fit.Status, prose.Count(fit.Starts, "start"), fit.Method)
	}
	notes := append(r.notes(), r.contradiction())
	if !fit.Converged() || fit.StartReplaced {
		notes = append(notes, fit.Message)
	}
	return first + "\n" + display.Aligned(r.estimates()) + "\n" + display.Aligned(r.summary()) + paragraphs(notes...)
}

func (r *fitResult) estimates() [][]string {
	const longest, few = 40, 10
	fit, shown := r.fit, display.Ends(len(r.fit.At), longest, few)
	entries := slices.DeleteFunc(slices.Clone(shown), func(i int) bool { return i < 0 })
	parameters, err := fit.Table(r.statement.context(), reportLevel, entries...)
	rows := [][]string{{"", "estimate", "std error", "95% interval"}}
	for _, i := range shown {
		if i < 0 {
			rows = append(rows, []string{"...", "", "", ""})
			continue
		}
		// A place such as a timestamp needs more digits than usual before its error shows.
		digits := number.BriefDigits
		if ratio := math.Abs(fit.At[i]) / fit.StdErr[i]; ratio > 1e4 && ratio < 1e12 {
			digits = int(math.Log10(ratio)) + 3
		}
		stdErr, interval := number.Rounded(fit.StdErr[i], 3), "not computed"
		if err == nil {
			p := parameters[slices.Index(entries, i)]
			interval = number.Rounded(p.Low, digits-1) + " .. " + number.Rounded(p.High, digits-1)
		}
		if r.isFixed(i) {
			stdErr, interval = "fixed", ""
		}
		rows = append(rows, []string{fit.Names[i], number.Rounded(fit.At[i], digits), stdErr, interval})
	}
	return rows
}

// bounds returns the range that over= gives entry i.
func (r *fitResult) bounds(i int) optim.Range {
	if len(r.over) == 0 {
		return optim.Anywhere()
	}
	return r.over[min(i, len(r.over)-1)]
}

func (r *fitResult) isFixed(i int) bool { return r.bounds(i).Lo == r.bounds(i).Hi }

func (r *fitResult) summary() [][]string {
	fit := r.fit
	rows, freedom := [][]string{{"rows used", r.rowsUsed()}}, " on "+prose.Count(fit.DOF, "degree")+" of freedom"
	add := func(label, text string) { rows = append(rows, []string{label, text}) }
	switch {
	case r.isLikelihood():
		add("log-likelihood", number.Brief(fit.LogLik))
		add("AIC", number.Brief(fit.AIC))
	case r.loss != optim.Squares:
		add("loss", string(r.loss)+", with the scale "+number.Rounded(fit.Scale, 4))
	case fit.DOF <= 0:
	case r.data[0].Sigma != nil:
		add("χ²", number.Brief(fit.RSS)+freedom)
		add("reduced χ²", number.Rounded(fit.RSS/float64(fit.DOF), 4))
	default:
		add("residual deviation", number.Rounded(fit.Deviation, 4)+freedom)
	}
	if !math.IsNaN(fit.R2) && r.loss == optim.Squares {
		add("R²", number.Brief(fit.R2))
	}
	if len(r.held) > 0 {
		add("held fixed", strings.Join(xslices.Map(r.held, func(h heldNumber) string {
			return lang.QuoteName(h.name) + " = " + number.Brief(h.value)
		}), ", "))
	}
	return rows
}

func (r *fitResult) rowsUsed() string {
	used, lacking, unpicked, reason := strings.Fields(prose.Count(r.fit.Rows, "row"))[0], -r.fit.Rows, 0, ""
	for _, d := range r.data {
		lacking, unpicked = lacking+d.picked, unpicked+d.unpicked
		if slices.Contains(d.Weights, 0) {
			reason = " or no weight"
		}
	}
	var left []string
	if lacking > 0 && r.data[0].response != nil {
		left = append(left, prose.Count(lacking, "row")+" with missing values"+reason)
	}
	if unpicked > 0 {
		left = append(left, prose.Count(unpicked, "row")+" by where=")
	}
	if len(left) > 0 {
		used += " (left out: " + strings.Join(left, ", ") + ")"
	}
	return used
}

func (r *fitResult) notes() (notes []string) {
	fit := r.fit
	var bounded []string
	for i, x := range fit.At {
		if over := r.bounds(i); !r.isFixed(i) && (x == over.Lo || x == over.Hi) {
			bounded = append(bounded, fit.Names[i])
		}
	}
	if len(bounded) > 0 {
		notes = append(notes, "on a bound: "+listOf(bounded)+
			"; intervals keep to the bounds, but standard errors do not")
	}
	if fit.StartMoved {
		notes = append(notes, startMovedNote)
	}
	if fit.DOF == 0 && r.data[0].Sigma == nil && !r.isLikelihood() {
		notes = append(notes, "with as many parameters as rows, nothing is left to estimate the errors from")
	}
	if len(fit.Singular) > 0 && fit.Converged() {
		notes = append(notes, "there is no standard error for "+listOf(fit.Singular)+
			": other values fit worse, but the derivatives here do not say by how much")
	}
	if fit.Converged() {
		notes = append(notes, r.undetermined())
	}
	return notes
}

// replaced says that the given start did not lead to the fit, or returns "".
func (r *fitResult) replaced() string {
	if r.fit.StartReplaced && r.fit.Converged() {
		return r.fit.Message
	}
	return ""
}

// contradiction says that the residuals are far larger or smaller than sigma allows, or returns "".
func (r *fitResult) contradiction() string {
	const unlikely = 0.001
	if !(r.fit.ScatterP() < unlikely) || !r.fit.Converged() {
		return ""
	}
	causes, errors := "sigma is too small or the model is wrong", "too small"
	if r.fit.Deviation < 1 {
		causes, errors = "sigma is too large", "too large"
	}
	return fmt.Sprintf("the scatter contradicts sigma: the residuals are %s times as large (reduced χ² %s), so %s, "+
		"and the standard errors are %s; if only the ratios of sigma are known, give weights=1/sigma^2",
		number.Rounded(r.fit.Deviation, 3), number.Rounded(r.fit.RSS/float64(r.fit.DOF), 3), causes, errors)
}

// undetermined names the parameters that the data does not determine, or returns "".
func (r *fitResult) undetermined() string {
	switch names := r.fit.Undetermined; len(names) {
	case 0:
		return ""
	case 1:
		return fmt.Sprintf("the data does not determine %s: a small change of it leaves the fit the same", names[0])
	default:
		return fmt.Sprintf("the data cannot tell %s apart: other values fit just as well; "+
			"fix or drop one, or subtract an offset from a column that is far from 0", listOf(names))
	}
}

// listOf joins names for a sentence, and counts those past the first dozen.
func listOf(names []string) string { return prose.List(names, 12) }
