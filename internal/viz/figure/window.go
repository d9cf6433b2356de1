package figure

import (
	"errors"
	"math"
	"slices"

	"gdsh/internal/ir/number"
	"gdsh/internal/viz/render"
	"gdsh/optim"
)

// The range of a variable is the first of these that there is: the one asked for, that of the data, the bounds of
// a search, and one chosen from the function and the places that must be in view.

// smallestShare is the least part of the width of a picture that a path or a chord may take.
const smallestShare = 1.0 / 30

// frame gives each backdrop its window, and returns the ranges of the axes. A zero range fits the layers.
func (s *sheet) frame(outlines []outline, items []Item) (view [2]render.Range, err error) {
	axes := 1
	if s.plane {
		axes = 2
	}
	for axis := range axes {
		if view[axis], err = s.frameAxis(outlines, items, axis); err != nil {
			return view, err
		}
	}
	isSet := func(o outline) bool { return o.snug || o.bounds != nil }
	isFree := s.limits == [2]render.Range{} && !slices.ContainsFunc(items, Item.hasRange)
	if s.plane && isFree && !slices.ContainsFunc(outlines, isSet) {
		view = toScale(view, s.aspect)
		for _, b := range s.backdrops {
			b.window = view
		}
	}
	return view, nil
}

func (item Item) hasRange() bool { return item.Over != nil }

// toScale widens one range so that both axes have the same scale, unless that would take much. Circles are then
// round, and a descent crosses the contours at right angles.
func toScale(view [2]render.Range, aspect float64) [2]render.Range {
	const most = 6
	stretch := aspect * (view[1].Hi - view[1].Lo) / (view[0].Hi - view[0].Lo)
	switch {
	case 1 < stretch && stretch < most:
		view[0] = view[0].Widened((stretch - 1) / 2)
	case 1 < 1/stretch && 1/stretch < most:
		view[1] = view[1].Widened((1/stretch - 1) / 2)
	}
	return view
}

func (s *sheet) frameAxis(outlines []outline, items []Item, axis int) (render.Range, error) {
	var asked, data, places []float64
	limit, allAsked := optim.Anywhere(), true
	if s.limits[axis] != (render.Range{}) {
		limit = optim.Range(s.limits[axis])
	}
	for i, o := range outlines {
		over := along(items[i].Over, axis)
		if isWindow(over) {
			asked = append(asked, over.Lo, over.Hi)
			continue
		}
		limit, allAsked = optim.Range{Lo: max(limit.Lo, over.Lo), Hi: min(limit.Hi, over.Hi)}, false
		if ends := s.ends(o.places[axis]); o.snug {
			data = append(data, ends...)
		} else {
			places = append(places, ends...)
		}
	}
	window := render.Extent(slices.Concat(asked, data, places)...)
	switch {
	case s.plane && len(asked) == 0 && len(data) > 0:
		window = window.Widened(0.06)
	case len(asked)+len(data) == 0:
		window = s.choose(outlines, axis, places)
	}
	window = limited(window, limit)
	if s.log.X && len(asked) > 0 && window.Lo <= 0 {
		return window, errors.New("a logarithmic axis needs a range above 0, as in over=0.01..100")
	}
	for i, o := range outlines {
		if over := along(items[i].Over, axis); o.own != nil && isWindow(over) && !s.plane {
			o.own.window[axis] = render.Range(over)
		} else if o.own != nil {
			o.own.window[axis] = window
		}
	}
	if len(data) > 0 && !allAsked && !s.plane &&
		(limit == optim.Anywhere() || limit == optim.Range(s.limits[0])) {
		return render.Range{}, nil // leaves a margin round the points
	}
	return window, s.ctx.Err()
}

// ends returns the least and the greatest of the values that the x axis can show, if there are any.
func (s *sheet) ends(values []float64) []float64 {
	if s.log.X {
		values = slices.DeleteFunc(slices.Clone(values), func(x float64) bool { return x <= 0 })
	}
	if r := render.Extent(values...); r.Lo <= r.Hi {
		return []float64{r.Lo, r.Hi}
	}
	return nil
}

// choose returns a range that holds the places, and shows enough of the functions round them.
func (s *sheet) choose(outlines []outline, axis int, places []float64) render.Range {
	var ends []float64
	for _, o := range outlines {
		if o.own == nil {
			continue
		}
		bounds := along(o.bounds, axis)
		r := render.Range(bounds)
		if !isWindow(bounds) {
			r = limited(s.natural(o.own, axis, places), bounds)
		}
		ends = append(ends, r.Lo, r.Hi)
	}
	r := render.Extent(append(ends, places...)...)
	if s.log.X && r.Lo <= 0 {
		r.Hi = max(r.Hi, 100)
		r.Lo = slices.Min(append(places, r.Hi/1e4))
	}
	return r
}

// natural is where a function does something, unless the places would be lost in that.
func (s *sheet) natural(b *backdrop, axis int, places []float64) render.Range {
	held := render.Extent(places...)
	if s.plane && held.Lo < held.Hi {
		return render.Around(places...)
	}
	f := b.curve
	if s.plane {
		f = b.section(axis)
	}
	r := render.ChooseRange(s.ctx, f, b.samples()/8/len(s.backdrops), places...)
	if width := held.Hi - held.Lo; width > 0 && width < smallestShare*(r.Hi-r.Lo) {
		return held.Widened(1)
	}
	return r
}

// section is a function of two variables along an axis, or beside it if it is undefined there.
func (b *backdrop) section(axis int) render.Func {
	from, direction := make([]float64, 2), make([]float64, 2)
	direction[axis] = 1
	values := []float64{-2, -0.5, 0.5, 2}
	b.along(from, direction)(slices.Clone(values), values)
	if r := render.Extent(values...); r.Lo > r.Hi {
		from[1-axis] = 1
	}
	return b.along(from, direction)
}

// along returns the range of one variable.
func along(ranges []optim.Range, axis int) optim.Range {
	if len(ranges) == 0 {
		return optim.Anywhere()
	}
	return ranges[min(axis, len(ranges)-1)]
}

// isWindow reports whether an axis can show all of r.
func isWindow(r optim.Range) bool {
	return r.Lo < r.Hi && number.IsFinite(r.Lo) && number.IsFinite(r.Hi)
}

// limited cuts r to the limits. If nothing would be left, it gives a stretch beside the limit that r lies beyond.
func limited(r render.Range, limits optim.Range) render.Range {
	cut := render.Range{Lo: max(r.Lo, limits.Lo), Hi: min(r.Hi, limits.Hi)}
	switch {
	case isWindow(limits):
		return render.Range(limits)
	case cut.Lo < cut.Hi || limits == optim.Anywhere():
		return cut
	case math.IsInf(limits.Hi, 1):
		return render.Range{Lo: limits.Lo, Hi: limits.Lo + max(10, math.Abs(limits.Lo))}
	case math.IsInf(limits.Lo, -1):
		return render.Range{Lo: limits.Hi - max(10, math.Abs(limits.Hi)), Hi: limits.Hi}
	}
	return r
}
