package render

import (
	"math"
	"slices"
	"strconv"
	"strings"
)

type tick struct {
	place float64
	label string
	minor bool // it gives way to the others, as a time of day does to dates
}

// tickGaps is the most gaps between ticks on an axis.
const tickGaps = 8

func (s scale) roundTicks(whole bool) []tick {
	if s.log && s.span.half() > 0.5 {
		return s.decadeTicks()
	}
	r := Range{s.value(0), min(s.value(1), math.MaxFloat64)}.opened()
	step := roundStep(r, tickGaps)
	if whole {
		step = max(step, 1)
	}
	values := multiples(r, step)
	labels := formatAlike(values)
	var ticks []tick
	for i, v := range values {
		ticks = appendTick(ticks, s.place(v), labels[i])
	}
	return ticks
}

// decadeTicks marks powers of ten, and 2 and 5 times them when there are few.
func (s scale) decadeTicks() []tick {
	leads := []int{1}
	if s.span.half() < 1.25 {
		leads = []int{1, 2, 5}
	}
	var ticks []tick
	for _, power := range multiples(Range{s.span.Lo - 1, s.span.Hi}, max(1, roundStep(s.span, tickGaps))) {
		for _, lead := range leads {
			label := strconv.Itoa(lead) + "e" + strconv.Itoa(int(power))
			if s.span.Lo > -5 && s.span.Hi < 6 || power == 0 || power == 1 {
				label = formatNumber(decimal(float64(lead), int(power)))
			}
			ticks = appendTick(ticks, s.span.fraction(power+log10(float64(lead))), label)
		}
	}
	return ticks
}

// minorTicks returns the places of 2 to 9 times the powers of ten, on a log axis with a tick at each of those.
func (s scale) minorTicks() (ticks []tick) {
	if !s.log || s.span.half() <= 0.5 || roundStep(s.span, tickGaps) > 1 {
		return nil
	}
	for _, power := range multiples(Range{s.span.Lo - 1, s.span.Hi}, 1) {
		for lead := 2.0; lead < 10; lead++ {
			ticks = appendTick(ticks, s.span.fraction(power+log10(lead)), "")
		}
	}
	return ticks
}

func appendTick(ticks []tick, place float64, label string) []tick {
	if math.Abs(place-0.5) <= 0.5+1e-9 {
		return append(ticks, tick{place: clamp(place, 0, 1), label: label})
	}
	return ticks
}

// decimal is the float64 nearest to digits times a power of ten, which a product would often miss.
func decimal(digits float64, power int) float64 {
	// The only possible error is overflow, for which the infinity returned is the answer.
	v, _ := strconv.ParseFloat(strconv.FormatFloat(digits, 'f', 0, 64)+"e"+strconv.Itoa(power), 64)
	return v
}

// roundStep is the least of 1, 2 or 5 times a power of ten that cuts r into at most n parts.
func roundStep(r Range, n float64) float64 {
	least := r.half() / n * 2
	power := int(math.Floor(log10(least)))
	for _, lead := range []float64{1, 2, 5} {
		if step := decimal(lead, power); step >= least*(1-1e-9) {
			return step
		}
	}
	return decimal(1, power+1)
}

// multiples lists the multiples of a round step that lie in r, each as its shortest decimal.
func multiples(r Range, step float64) []float64 {
	power := int(math.Floor(log10(step) + 1e-9))
	lead := math.Round(step / decimal(1, power))
	first := math.Ceil(r.Lo/step - 1e-9)
	var values []float64
	for k := range int(math.Floor(r.Hi/step+1e-9)-first) + 1 {
		values = append(values, decimal((first+float64(k))*lead, power))
	}
	return values
}

func formatNumber(v float64) string { return formatAlike([]float64{v})[0] }

// formatAlike writes round numbers in one notation, with the same number of decimals.
func formatAlike(values []float64) []string {
	size, decimals := 0.0, 0
	for _, v := range values {
		_, fraction, _ := strings.Cut(strconv.FormatFloat(v, 'f', -1, 64), ".")
		size, decimals = max(size, math.Abs(v)), max(decimals, len(fraction))
	}
	labels := make([]string, len(values))
	for i, v := range values {
		switch {
		case v == 0:
			labels[i] = "0"
		case size >= 1e6 || size < 1e-4:
			digits, power, _ := strings.Cut(strconv.FormatFloat(v, 'e', -1, 64), "e")
			labels[i] = digits + "e" + strings.NewReplacer("+0", "", "+", "", "-0", "-").Replace(power)
		default:
			labels[i] = strconv.FormatFloat(v, 'f', decimals, 64)
		}
	}
	return labels
}

// spacedTicks keeps every k-th tick, for the least k at which neighbours have the room they need. It keeps 0,
// and dates before times of day.
func spacedTicks(ticks []tick, room float64) []tick {
	closest, zero := math.Inf(1), 0
	for i := 1; i < len(ticks); i++ {
		closest = min(closest, ticks[i].place-ticks[i-1].place)
		if ticks[i].label == "0" || ticks[i-1].minor && !ticks[i].minor {
			zero = i
		}
	}
	stride := int(clamp(math.Ceil(room/closest-1e-9), 1, float64(len(ticks)+1)))
	major := slices.DeleteFunc(slices.Clone(ticks), func(t tick) bool { return t.minor })
	if stride > 1 && 1 < len(major) && len(major) < len(ticks) {
		return spacedTicks(major, room)
	}
	var kept []tick
	for i := zero % stride; i < len(ticks); i += stride {
		kept = append(kept, ticks[i])
	}
	return kept
}

func widestLabel(ticks []tick, width measure) float64 {
	widest := 0.0
	for _, t := range ticks {
		widest = max(widest, width(t.label))
	}
	return widest
}
