package render

import (
	"fmt"
	"math"
	"slices"
	"time"
)

const minute, hour, day = 60, 3600, 86400

// timeSteps are the round lengths of time between a second and a month, in seconds.
var timeSteps = []float64{
	1, 2, 5, 10, 15, 30, minute, 2 * minute, 5 * minute, 10 * minute, 15 * minute, 30 * minute,
	hour, 2 * hour, 3 * hour, 6 * hour, 12 * hour, day, 2 * day, 7 * day, 14 * day,
}

// timeTicks marks round times, and returns what their labels leave out: the date, if all are within a day or two.
func (s scale) timeTicks(unit Unit) (ticks []tick, omitted string) {
	least := 2 * s.span.half() / tickGaps
	k := slices.IndexFunc(timeSteps, func(step float64) bool { return step >= least })
	var step float64
	switch {
	case least < 0.5:
		step = roundStep(s.span, tickGaps)
	case k >= 0:
		step = timeSteps[k]
	case unit == Clock:
		step = hour * roundStep(Range{s.span.Lo / hour, s.span.Hi / hour}, tickGaps)
	default:
		return s.monthTicks(), ""
	}
	for n := math.Ceil(s.span.Lo / step); n*step <= s.span.Hi && len(ticks) <= 2*tickGaps; n++ {
		at := n * step
		label := clockLabel(at, step)
		if unit == Dates {
			label = clockLabel(at-day*math.Floor(at/day), step)
			if math.Mod(at, day) == 0 {
				label = moment(at).Format(time.DateOnly)
			}
		}
		ticks = append(ticks, tick{clamp(s.place(at), 0, 1), label, unit == Dates && math.Mod(at, day) != 0})
	}
	if unit == Dates && math.Floor(s.span.Lo/day) == math.Floor(s.span.Hi/day) {
		omitted = moment(s.span.Lo).Format(time.DateOnly)
	}
	return ticks, omitted
}

func moment(seconds float64) time.Time { return time.Unix(int64(math.Floor(seconds)), 0).UTC() }

// clockLabel writes seconds as h:mm, with as much more as ticks that are a step apart need.
func clockLabel(seconds, step float64) string {
	if seconds < 0 {
		return "-" + clockLabel(-seconds, step)
	}
	label := fmt.Sprintf("%.0f:%02.0f", math.Floor(seconds/hour), math.Floor(math.Mod(seconds, hour)/minute))
	switch decimals := int(math.Ceil(-log10(step) - 1e-9)); {
	case step < 1:
		label += fmt.Sprintf(":%0*.*f", decimals+3, decimals, math.Mod(seconds, minute))
	case step < minute:
		label += fmt.Sprintf(":%02.0f", math.Mod(seconds, minute))
	}
	return label
}

// monthTicks marks the first days of months or years.
func (s scale) monthTicks() (ticks []tick) {
	const year = 365.2425 * day
	years := Range{s.span.Lo / year, s.span.Hi / year}
	months, layout := 12*int(max(1, roundStep(years, tickGaps))), "2006"
	for _, few := range []int{6, 3, 2, 1} {
		if 24*years.half() <= tickGaps*float64(few) {
			months, layout = few, "2006-01"
		}
	}
	for n := 12 * moment(s.span.Lo).Year() / months; ; n++ {
		at := time.Date(0, time.Month(1+n*months), 1, 0, 0, 0, 0, time.UTC)
		if float64(at.Unix()) > s.span.Hi {
			return ticks
		}
		ticks = appendTick(ticks, s.place(float64(at.Unix())), at.Format(layout))
	}
}
