package tablefile

import (
	"cmp"
	"errors"
	"fmt"

	"gdsh/internal/base/prose"
	"gdsh/internal/base/xslices"
)

// layout is what the first records of a file say about all of it.
type layout struct {
	shape
	firstLine int             // rows start here
	heading   map[string]bool // the text of the lines above that, which a logger writes again when it restarts
	names     []string
	isText    []bool
	notations []notation
	notes     []string
}

func findLayout(sample []record, sep separator, opts Options) (*layout, error) {
	o := newOutline(sample, shape{separator: sep, pad: opts.Pad || sep == sheetCells})
	switch {
	case len(o.records) == 0 && opts.Skip > 0:
		return nil, fmt.Errorf("there is no table after the %s that skip= passes over", prose.Count(opts.Skip, "line"))
	case len(o.records) == 0:
		return nil, errors.New("there is no table: the file is empty, or holds only comments")
	case o.most > maxColumns:
		return nil, fmt.Errorf("a table may have %s, and this has %d", prose.Count(maxColumns, "column"), o.most)
	}
	from, to := longestRun(o.records)
	o.findKinds(o.records[from:], to-from)
	top, err := o.findTop(from, opts)
	if err = cmp.Or(err, top.header.checkText()); err != nil {
		return nil, err
	}
	l := &layout{shape: o.shape, firstLine: o.records[0].line, heading: map[string]bool{}}
	if top.titles > 0 {
		l.note("passed over %s above the table, from line %d", prose.Count(top.titles, "line"), l.firstLine)
	}
	for i, r := range o.records[:top.firstRow] {
		l.firstLine, l.heading[r.text()] = r.nextLine(), true
		if i > top.titles {
			l.note("passed over the units on line %d: %s", r.line, prose.QuoteSome(r.cells))
		}
	}
	if err := l.name(top.header, opts.Names); err != nil {
		return nil, err
	}
	l.least, l.most = len(l.names), len(l.names)
	l.kinds = append(l.kinds, make([]kind, l.most)...)[:l.most]
	l.isText = xslices.Map(l.kinds, func(k kind) bool { return k == wordCell || k == timeCell })
	rows := o.fitting(o.records[top.firstRow:])
	if top.firstRow < len(o.records) {
		l.firstLine = o.records[top.firstRow].line
	}
	if opts.Rows > 0 {
		rows = rows[:min(opts.Rows, len(rows))]
	}
	l.notations = findNotations(rows, l.isText, sep, opts.Decimal)
	return l, nil
}

func newOutline(sample []record, s shape) *outline {
	o := &outline{shape: s}
	if len(sample) > 0 {
		o.measure(withoutHashed(sample))
	}
	for _, r := range sample {
		if r.isComment(o.separator, o.least) {
			o.comments = append(o.comments, r)
			continue
		}
		o.records = append(o.records, r)
		if o.fits(r) {
			o.least = max(o.least, r.extent())
		}
	}
	return o
}

func (l *layout) note(format string, args ...any) {
	l.notes = append(l.notes, fmt.Sprintf(format, args...))
}
