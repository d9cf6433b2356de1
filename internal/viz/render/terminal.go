package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"gdsh/internal/base/prose"
)

// A Terminal describes where a picture is printed.
type Terminal struct {
	Width  int // in columns, 80 if zero; kept between 32 and 500
	Height int // in lines, 24 if zero, at most 200; exceeded if the labels would leave a panel under three rows
	Colour bool
}

// Text draws the picture in braille characters. Every line ends with a newline.
func (s Scene) Text(t Terminal) string {
	t.Width, t.Height = max(32, min(cmp.Or(t.Width, 80), 500)), min(cmp.Or(t.Height, 24), 200)
	return screen{Terminal: t, Scene: s}.text()
}

func (s screen) text() string {
	for _, f := range s.frames {
		s.margin = max(s.margin, int(widestLabel(f.y.ticks, columns))+1)
	}
	var lines []string
	for _, line := range wrap(s.title, float64(s.Width), columns) {
		lines = append(lines, s.centred(line))
	}
	footer := s.footer()
	rows := s.shareRows(s.Height - len(lines) - len(footer))
	for i, f := range s.frames {
		lines = append(lines, s.frameLines(f, rows[i])...)
	}
	return strings.Join(append(lines, footer...), "\n") + "\n"
}

type screen struct {
	Terminal
	Scene
	margin int // columns left of the y axis
}

// columns is the measure of a terminal.
func columns(text string) float64 { return float64(prose.Width(text)) }

func spaces(n int) string { return strings.Repeat(" ", max(n, 0)) }

// centred sets text over the middle of the frames, or as near as fits.
func (s screen) centred(text string) string {
	spare := s.Width - int(columns(text))
	return spaces(min(spare, (spare+s.margin+1)/2)) + text
}

// shareRows divides what the axes leave of height among the frames.
func (s screen) shareRows(height int) []int {
	weights := 0.0
	for _, f := range s.frames {
		if f.stage == nil {
			height -= len(s.heading(f)) + len(s.xAxis(f, newCanvas(s.Width-s.margin-1, 1)))
		}
		weights += f.weight()
	}
	rows := make([]int, len(s.frames))
	for i, f := range slices.Backward(s.frames) {
		rows[i] = max(3, int(float64(height)*f.weight()/weights+0.5))
		height, weights = height-rows[i], weights-f.weight()
	}
	return rows
}

// weight is a frame's share of the height.
func (f frame) weight() float64 {
	switch {
	case f.strip:
		return 0.375
	case f.stage != nil:
		return 1.3
	}
	return 1
}

func (s screen) heading(f frame) []string {
	if f.y.label == "" {
		return nil
	}
	label := shorten(f.y.label, float64(s.Width-s.margin), columns)
	return []string{spaces(s.margin-int(columns(label))/2) + label}
}

func (s screen) frameLines(f frame, rows int) []string {
	if f.stage != nil {
		return s.stageLines(f, rows)
	}
	c := newCanvas(s.Width-s.margin-1, rows)
	for _, one := range f.series {
		s.draw(c, one)
		if one.region != nil {
			stipple(c, f, one)
		}
	}
	if s.tagged() {
		tagLines(c, f.series)
	}
	labels := make([]string, rows)
	for _, t := range spacedTicks(f.y.ticks, 1.3/float64(rows)) {
		_, y := c.dot(point{0, t.place})
		labels[y/4] = t.label
	}
	lines := s.heading(f)
	for row, label := range labels {
		axis := " ┤"
		if label == "" {
			axis = " │"
		}
		lines = append(lines, spaces(s.margin-1-len(label))+label+axis+c.row(row, s.Colour))
	}
	return append(lines, s.xAxis(f, c)...)
}

func (s screen) xAxis(f frame, c *canvas) []string {
	rule := slices.Repeat([]rune{'─'}, c.cols)
	labels := ""
	for _, t := range spacedTicks(f.x.ticks, (widestLabel(f.x.ticks, columns)+2)/float64(c.cols)) {
		x, _ := c.dot(point{t.place, 0})
		rule[x/2] = '┬'
		if start := min(s.margin+1+x/2-len(t.label)/2, s.Width-len(t.label)); start > len(labels) {
			labels += spaces(start-len(labels)) + t.label
		}
	}
	lines := []string{spaces(s.margin) + "└" + string(rule)}
	if f.xHidden {
		return lines
	}
	lines = append(lines, labels)
	if f.x.label != "" {
		lines = append(lines, s.centred(shorten(f.x.label, float64(s.Width), columns)))
	}
	return lines
}

func (s screen) footer() []string {
	const keyAndGaps = 7
	var lines []string
	for _, row := range flow(s.legend, float64(s.Width), keyAndGaps, columns) {
		var entries []string
		for _, e := range row {
			entries = append(entries, e.front().ink().paint(s.key(e.styles), s.Colour)+" "+e.label)
		}
		lines = append(lines, "  "+strings.Join(entries, "   "))
	}
	for _, note := range s.notes {
		lines = append(lines, wrap("("+note+")", float64(s.Width), columns)...)
	}
	return lines
}

func (in ink) paint(text string, colour bool) string {
	if !colour || in.colour == 0 {
		return text
	}
	return fmt.Sprintf("\x1b[38;5;%dm%s\x1b[0m", in.colour, text)
}
