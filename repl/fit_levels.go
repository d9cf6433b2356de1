package repl

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"gdsh/internal/base/prose"
	"gdsh/internal/base/xslices"
	"gdsh/internal/data/table"
	"gdsh/internal/interp/display"
	"gdsh/internal/interp/eval"
	"gdsh/internal/ir/graph"
	"gdsh/lang"
	"gdsh/optim"
)

// grouping is the index of a parameter such as Vm[state], with its value in each row.
type grouping struct {
	index  lang.Expr
	labels *table.Column
}

// groupings finds the parameters of a model that are numbers, and yet have a column for an index.
func (r *fitReader) groupings(scope *eval.Scope, d *fitData) (groups map[string]grouping, err error) {
	groups = map[string]grouping{}
	lang.Inspect(d.model, func(n lang.Node) bool {
		e, isIndex := n.(*lang.Index)
		if !isIndex || len(e.Indexes) != 1 || err != nil {
			return true
		}
		name, isName := e.X.(*lang.Name)
		if _, isSlice := e.Indexes[0].(*lang.Slice); isSlice || !isName || !r.mayBeGrouped(scope, name.Name) {
			return true
		}
		index := e.Indexes[0]
		var labels *table.Column
		labels, err = r.labels(scope, index, d.height)
		if before, known := groups[name.Name]; known && before.index.Span().Text() != index.Span().Text() {
			err = lang.Errorf(e.Span(), "%s already has a value for each level of %s",
				name.Span().Text(), before.index.Span().Brief()).WithHint("give this parameter another name")
		}
		groups[name.Name] = grouping{index, labels}
		r.held = slices.DeleteFunc(r.held, func(h heldNumber) bool { return h.name == name.Name })
		return true
	})
	maps.DeleteFunc(groups, func(_ string, g grouping) bool { return g.labels == nil })
	return groups, err
}

func (r *fitReader) mayBeGrouped(scope *eval.Scope, name string) bool {
	v := scope.Lookup(name)
	if m, isMath := v.(eval.Math); isMath && !r.isParameter(name) {
		return m.Node.Shape.IsScalar()
	}
	return (v == nil || r.isParameter(name)) && scope.Unknown(name).Shape.IsScalar()
}

// labels evaluates what puts rows in groups. It returns nil for one number, which is an ordinary index.
func (r *fitReader) labels(scope *eval.Scope, e lang.Expr, rows int) (*table.Column, error) {
	v, err := scope.Eval(e)
	if m, isMath := v.(eval.Math); isMath && !m.IsKnown() && r.table != nil {
		_, err = r.known(scope, e)
	} else if isMath && m.Node.Shape.IsScalar() {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	labels, err := scope.Labels(v, cmp.Or(dataName(e), "level"), e.Span())
	if err == nil && rows > 0 && labels.Len() != rows {
		err = lang.Errorf(e.Span(), "this has %s, and the response %d", prose.Count(labels.Len(), "row"), rows)
	}
	if err != nil {
		return nil, err
	}
	return labels.Renamed(cmp.Or(dataName(e), "level")), nil
}

// setLevels gives each response its factors, which have the levels that any of them has rows of.
func setLevels(all []*fitData) {
	columns, rows := map[string][]*table.Column{}, map[string][][]int{}
	for _, d := range all {
		for name, g := range d.groups {
			columns[name], rows[name] = append(columns[name], g.labels), append(rows[name], d.Rows)
		}
	}
	for name := range columns {
		factors := factorsOf(columns[name], rows[name])
		for _, d := range all {
			if _, isGrouped := d.groups[name]; !isGrouped {
				continue
			}
			if d.Levels == nil {
				d.Levels = map[string]optim.Factor{}
			}
			d.Levels[name], factors = factors[0], factors[1:]
		}
	}
}

// factorsOf returns a factor for each column, of its given rows or of all if they are nil. The factors share their
// levels, which are in rising order.
func factorsOf(columns []*table.Column, rows [][]int) []optim.Factor {
	type level struct {
		number float64
		text   string
	}
	var levels []level
	found, factors := map[string]int{}, make([]optim.Factor, len(columns))
	for i, c := range columns {
		factors[i] = optim.Factor{Name: c.Name(), Codes: slices.Repeat([]int{-1}, c.Len())}
		numbers, _ := c.Numbers() // nil for text
		used, last := rows[i], -1
		if used == nil {
			used = xslices.Indexes(c.Len())
		}
		for _, row := range used {
			if numbers != nil && last >= 0 && numbers.Data[row] == numbers.Data[last] { // which spares writing it out
				factors[i].Codes[row] = factors[i].Codes[last]
				continue
			}
			next := level{text: c.Text(row)}
			if next.text == "" {
				continue
			}
			if numbers != nil {
				next.number = numbers.Data[row]
			}
			if _, seen := found[next.text]; !seen {
				found[next.text], levels = len(levels), append(levels, next)
			}
			factors[i].Codes[row], last = found[next.text], row
		}
	}
	slices.SortFunc(levels, func(a, b level) int {
		return cmp.Or(cmp.Compare(a.number, b.number), cmp.Compare(a.text, b.text))
	})
	texts, rank := make([]string, len(levels)), make([]int, len(levels))
	for i, l := range levels {
		texts[i], rank[found[l.text]] = l.text, i
	}
	for i := range factors {
		factors[i].Levels = texts
		for row, code := range factors[i].Codes {
			if code >= 0 {
				factors[i].Codes[row] = rank[code]
			}
		}
	}
	return factors
}

// fitLayout is the parameters of a fit, with from and over.
type fitLayout struct {
	request
	levels map[string][]string // of those that have a value for each
}

func (r *fitReader) layoutOf(data []*fitData) (l fitLayout, err error) {
	signature, err := optim.FitParameters(responsesOf(data)...)
	if err != nil {
		return l, err
	}
	l.f, l.levels = data[0].function.With((*graph.Function)(signature)), map[string][]string{}
	l.f.Unordered = l.f.Unordered || len(data) > 1
	if len(l.f.Params()) == 0 {
		err := lang.Errorf(data[0].model.Span(), "the model has no parameters: every name in it has a value")
		if len(r.held) > 0 {
			err = err.WithHint("name those to fit in from, as in from={%s: 1}", lang.QuoteName(r.held[0].name))
		}
		return l, err
	}
	for _, d := range data {
		if len(d.function.Params()) > 0 {
			err = cmp.Or(err, checkUnknowns(r.Call, d.function))
		}
		for name, factor := range d.Levels {
			l.levels[name] = factor.Levels
		}
	}
	var errFrom, errOver error
	l.from, errFrom = r.readRanges("from", l)
	l.over, errOver = r.readRanges("over", l)
	return l, cmp.Or(err, errFrom, errOver)
}

// readRanges reads from or over, in which a parameter may have a record by level.
func (r *fitReader) readRanges(option string, l fitLayout) ([]optim.Range, error) {
	arg := r.Option(option)
	if arg == nil || len(l.levels) == 0 {
		return readRanges(r.Call, option, l.f)
	}
	v, err := arg.Computed()
	byName, isRecord := v.(*eval.Record)
	if !isRecord || err != nil {
		return readRanges(r.Call, option, l.f)
	}
	listed := &eval.Record{}
	for _, field := range byName.Fields {
		v, err := field.Value()
		if byLevel, isRecord := v.(*eval.Record); isRecord && l.levels[field.Name] != nil {
			v, err = inOrder(byLevel, l.levels[field.Name], arg.Span())
		}
		if err != nil {
			return nil, err
		}
		listed.Add(field.Name, v)
	}
	ranges, err := rangeReader{call: r.Call, at: arg.Span(), numbers: option == "from"}.byName(listed, l.f)
	return roundedRanges(ranges), err
}

// inOrder returns the fields of a record in the order of the levels, with the whole line for those that it lacks.
func inOrder(byLevel *eval.Record, levels []string, at lang.Span) (list eval.List, err error) {
	list = slices.Repeat(eval.List{eval.Range{Low: math.Inf(-1), High: math.Inf(1)}}, len(levels))
	for _, field := range byLevel.Fields {
		i := slices.Index(levels, field.Name)
		if i < 0 {
			return nil, eval.NoSuch(at, "level", field.Name, levels)
		}
		if list[i], err = field.Value(); err != nil {
			return nil, err
		}
	}
	return list, nil
}

// point returns x as a record of the parameters, in which those that have levels are records too.
func (l fitLayout) point(x []float64) *eval.Record {
	values := display.SplitPoint(l.f.Function, x)
	return l.record(func(i int) eval.Value { return eval.Numbers(values[i], "") },
		func(i, level int) eval.Value { return eval.Number(values[i].Data[level]) })
}

// unknowns returns the parameters as a formula in them names them.
func (l fitLayout) unknowns() *eval.Record {
	params := l.f.Params()
	return l.record(func(i int) eval.Value { return eval.Math{Node: params[i]} },
		func(i, level int) eval.Value { return eval.Math{Node: graph.Item(params[i], level)} })
}

func (l fitLayout) record(whole func(i int) eval.Value, entry func(i, level int) eval.Value) *eval.Record {
	record := &eval.Record{}
	for i, name := range l.f.ParamNames() {
		if l.levels[name] == nil {
			record.Add(name, whole(i))
			continue
		}
		byLevel := &eval.Record{}
		for k, level := range l.levels[name] {
			byLevel.Add(level, entry(i, k))
		}
		record.Add(name, byLevel)
	}
	return record
}
