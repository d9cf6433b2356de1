package optim

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"gdsh/internal/base/prose"
	"gdsh/internal/interp/display"
	"gdsh/internal/ir/number"
)

// shownNames is how many names a sentence lists before it counts the rest.
const shownNames = 12

// Preface is what happened to the data and the model before a fit, for its report to tell.
type Preface struct {
	LeftOut []string // rows, as in "2 rows by where="
	Held    []string // names that are no parameters, as in "n = 3"
}

// String returns the report that the shell prints.
func (r *FitResult) String() string { return r.Report(context.Background(), Preface{}) }

// Remarks returns what must be known of a fit that converged, even if its report is not read: that its start was
// replaced, or that its scatter contradicts sigma.
func (r *FitResult) Remarks() []string {
	remarks := []string{r.replaced(), r.contradiction()}
	return slices.DeleteFunc(remarks, func(remark string) bool { return remark == "" })
}

// Warning says why the estimates cannot be relied on, or returns "".
func (r *FitResult) Warning() string {
	if !r.Converged() {
		return r.Headline() + ": " + r.Message
	}
	return r.undetermined()
}

// Report is String with a preface. If ctx is cancelled, it leaves out the intervals.
func (r *FitResult) Report(ctx context.Context, preface Preface) string {
	first := r.Headline() + " (" + r.Method + ")"
	if r.Method == "qr" && r.Converged() {
		first = "solved directly, as the model is linear (qr)"
	} else if r.Starts > 1 && r.Status != StepLimit {
		first = fmt.Sprintf("%s, the best of %s (%s)", r.Status, prose.Count(r.Starts, "start"), r.Method)
	}
	notes := append(r.notes(), r.contradiction())
	if !r.Converged() || r.StartReplaced {
		notes = append(notes, r.Message)
	}
	return display.Report(first + "\n" + display.Aligned(r.estimates(ctx)) + "\n" +
		display.Aligned(r.summary(preface)) + display.Paragraphs(notes...))
}

func (r *FitResult) estimates(ctx context.Context) [][]string {
	const longest, few = 40, 10
	shown := display.Ends(len(r.At), longest, few)
	entries := slices.DeleteFunc(slices.Clone(shown), func(i int) bool { return i < 0 })
	parameters, err := r.Table(ctx, 0.95, entries...)
	rows := [][]string{{"", "estimate", "std error", "95% interval"}}
	for _, i := range shown {
		if i < 0 {
			rows = append(rows, []string{"...", "", "", ""})
			continue
		}
		// A place such as a timestamp needs more digits than usual before its error shows.
		digits := number.BriefDigits
		if ratio := math.Abs(r.At[i]) / r.StdErr[i]; ratio > 1e4 && ratio < 1e12 {
			digits = int(math.Log10(ratio)) + 3
		}
		stdErr, interval := number.Rounded(r.StdErr[i], 3), "not computed"
		if err == nil {
			p := parameters[slices.Index(entries, i)]
			interval = number.Rounded(p.Low, digits-1) + " .. " + number.Rounded(p.High, digits-1)
		}
		if r.isFixed(i) {
			stdErr, interval = "fixed", ""
		}
		rows = append(rows, []string{r.Names[i], number.Rounded(r.At[i], digits), stdErr, interval})
	}
	return rows
}

func (r *FitResult) isFixed(i int) bool { return r.fit.Box.Lo[i] == r.fit.Box.Hi[i] }

func (r *FitResult) summary(preface Preface) [][]string {
	used := strings.Fields(prose.Count(r.Rows, "row"))[0]
	if len(preface.LeftOut) > 0 {
		used += " (left out: " + strings.Join(preface.LeftOut, ", ") + ")"
	}
	rows, freedom := [][]string{{"rows used", used}}, " on "+prose.Count(r.DOF, "degree")+" of freedom"
	add := func(label, text string) { rows = append(rows, []string{label, text}) }
	switch {
	case r.fit.Series[0].IsLikelihood():
		add("log-likelihood", number.Brief(r.LogLik))
		add("AIC", number.Brief(r.AIC))
	case r.fit.loss != Squares:
		add("loss", string(r.fit.loss)+", with the scale "+number.Rounded(r.Scale, 4))
	case r.DOF <= 0:
	case r.fit.Known:
		add("χ²", number.Brief(r.RSS)+freedom)
		add("reduced χ²", number.Rounded(r.RSS/float64(r.DOF), 4))
	default:
		add("residual deviation", number.Rounded(r.Deviation, 4)+freedom)
	}
	if !math.IsNaN(r.R2) && r.fit.loss == Squares {
		add("R²", number.Brief(r.R2))
	}
	if len(preface.Held) > 0 {
		add("held fixed", strings.Join(preface.Held, ", "))
	}
	return rows
}

func (r *FitResult) notes() (notes []string) {
	var bounded []string
	for i, x := range r.At {
		if !r.isFixed(i) && (x == r.fit.Box.Lo[i] || x == r.fit.Box.Hi[i]) {
			bounded = append(bounded, r.Names[i])
		}
	}
	if len(bounded) > 0 {
		notes = append(notes, "on a bound: "+prose.List(bounded, shownNames)+
			"; intervals keep to the bounds, but standard errors do not")
	}
	if r.StartMoved {
		notes = append(notes, startMovedNote)
	}
	if r.DOF == 0 && !r.fit.Known && !r.fit.Series[0].IsLikelihood() {
		notes = append(notes, "with as many parameters as rows, nothing is left to estimate the errors from")
	}
	if len(r.Singular) > 0 && r.Converged() {
		notes = append(notes, "there is no standard error for "+prose.List(r.Singular, shownNames)+
			": other values fit worse, but the derivatives here do not say by how much")
	}
	if r.Converged() {
		notes = append(notes, r.undetermined())
	}
	return notes
}

// replaced says that the given start did not lead to the fit, or returns "".
func (r *FitResult) replaced() string {
	if r.StartReplaced && r.Converged() {
		return r.Message
	}
	return ""
}

// contradiction says that the residuals are far larger or smaller than sigma allows, or returns "".
func (r *FitResult) contradiction() string {
	const unlikely = 0.001
	if !(r.ScatterP() < unlikely) || !r.Converged() {
		return ""
	}
	causes, errors := "sigma is too small or the model is wrong", "too small"
	if r.Deviation < 1 {
		causes, errors = "sigma is too large", "too large"
	}
	return fmt.Sprintf("the scatter contradicts sigma: the residuals are %s times as large (reduced χ² %s), so %s, "+
		"and the standard errors are %s; if only the ratios of sigma are known, give weights=1/sigma^2",
		number.Rounded(r.Deviation, 3), number.Rounded(r.RSS/float64(r.DOF), 3), causes, errors)
}

// undetermined names the parameters that the data does not determine, or returns "".
func (r *FitResult) undetermined() string {
	switch names := r.Undetermined; len(names) {
	case 0:
		return ""
	case 1:
		return fmt.Sprintf("the data does not determine %s: a small change of it leaves the fit the same", names[0])
	default:
		return fmt.Sprintf("the data cannot tell %s apart: other values fit just as well; "+
			"fix or drop one, or subtract an offset from a column that is far from 0", prose.List(names, shownNames))
	}
}
