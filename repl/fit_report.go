package repl

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"gdsh/internal/base/prose"
	"gdsh/internal/interp/display"
	"gdsh/internal/interp/eval"
	"gdsh/internal/ir/array"
	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/number"
	"gdsh/lang"
	"gdsh/optim"
)

// fitResult is what fit gives. A picture of it takes the points from fit.Data and response, the error bars from
// sigma, the curve from fit.Model and the residuals from fit.Residuals, all of which hold the rows used.
type fitResult struct {
	request
	*fitData
	fit   *optim.FitResult
	typed *lang.Model
	held  []heldNumber
}

func (r *fitResult) record() *eval.Record {
	fit, f := r.fit, r.f
	record := (&runResult{request: r.request, run: &fit.Run}).record()
	record.Result = r
	record.
		Add("stderr", pointRecord(f, fit.StdErr)).
		Add("covariance", eval.Numbers(array.Matrix(f.Len(), f.Len(), slices.Concat(fit.Covariance...)), "")).
		Add("rss", eval.Number(fit.RSS)).
		Add("dof", eval.Int(fit.DOF)).
		Add("r2", eval.Number(fit.R2)).
		Add("rows", eval.Int(fit.Rows)).
		AddBulky("residuals", func() (eval.Value, error) {
			if fit.Residuals == nil {
				return nil, errors.New("the fit was interrupted before it had residuals")
			}
			return eval.Numbers(array.Vector(fit.Residuals), ""), nil
		})
	if fit.Model == nil {
		return record.AddBulky("model", func() (eval.Value, error) {
			return nil, errors.New("this model works across rows; its values are the response less the residuals")
		})
	}
	return record.Add("model", &eval.Func{Function: (*graph.Function)(fit.Model)})
}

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
	first, message := headline(&fit.Run)+" ("+fit.Method+")", ""
	if fit.Method == "qr" && fit.Converged() {
		first = "solved directly, as the model is linear (qr)"
	} else if fit.Starts > 0 && fit.Status != optim.StepLimit {
		first = fmt.Sprintf("%s, the best of %s (%s)", fit.Status, prose.Count(fit.Starts, "start"), fit.Method)
	}
	if !fit.Converged() || fit.StartReplaced {
		message = fit.Message
	}
	return first + "\n" + display.Aligned(r.estimates()) + "\n" + display.Aligned(r.summary()) +
		paragraphs(append(r.notes(), message)...)
}

func (r *fitResult) estimates() [][]string {
	const longest, few = 40, 10
	fit, intervals := r.fit, r.fit.Intervals(0.95)
	rows := [][]string{{"", "estimate", "std error", "95% interval"}}
	for _, i := range display.Ends(len(fit.At), longest, few) {
		if i < 0 {
			rows = append(rows, []string{"...", "", "", ""})
			continue
		}
		// A place such as a timestamp needs more digits than usual before its error shows.
		digits := number.BriefDigits
		if ratio := math.Abs(fit.At[i]) / fit.StdErr[i]; ratio > 1e4 && ratio < 1e12 {
			digits = int(math.Log10(ratio)) + 3
		}
		stdErr := number.Rounded(fit.StdErr[i], 3)
		interval := number.Rounded(intervals[i].Lo, digits-1) + " .. " + number.Rounded(intervals[i].Hi, digits-1)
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
	used := strings.Fields(prose.Count(fit.Rows, "row"))[0]
	var left []string
	if r.lacking > 0 {
		left = append(left, prose.Count(r.lacking, "row")+" with missing values")
	}
	if r.unpicked > 0 {
		left = append(left, prose.Count(r.unpicked, "row")+" by where=")
	}
	if len(left) > 0 {
		used += " (left out: " + strings.Join(left, ", ") + ")"
	}
	rows := [][]string{{"rows used", used}}
	if freedom := " on " + prose.Count(fit.DOF, "degree") + " of freedom"; r.sigma != nil && fit.DOF > 0 {
		rows = append(rows, []string{"residual deviation", number.Rounded(fit.Deviation, 4) + " times sigma"},
			[]string{"χ²", number.Brief(fit.RSS) + freedom})
	} else if fit.DOF > 0 {
		rows = append(rows, []string{"residual deviation", number.Rounded(fit.Deviation, 4) + freedom})
	}
	if !math.IsNaN(fit.R2) {
		rows = append(rows, []string{"R²", number.Brief(fit.R2)})
	}
	if len(r.held) > 0 {
		held := make([]string, len(r.held))
		for i, h := range r.held {
			held[i] = lang.QuoteName(h.name) + " = " + number.Brief(h.value)
		}
		rows = append(rows, []string{"held fixed", strings.Join(held, ", ")})
	}
	return rows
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
		notes = append(notes, "on a bound: "+listOf(bounded)+"; standard errors take no account of bounds")
	}
	if fit.StartMoved {
		notes = append(notes, startMovedNote)
	}
	if fit.DOF == 0 && r.sigma == nil {
		notes = append(notes, "with as many parameters as rows, nothing is left to estimate the errors from")
	}
	if fit.Converged() {
		notes = append(notes, r.undetermined())
	}
	return notes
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
