package leastsq

import (
	"context"

	"gdsh/internal/exec/vm"
	"gdsh/internal/ir/graph"
	"gdsh/internal/linalg/qr"
)

// passOverhead is the work of a pass over no rows, in the units of [vm.Program.Cost].
const passOverhead = 20_000

// pass streams columns through all rows, and keeps their factor R.
type pass struct {
	stream *vm.Stream
	parts  []*qr.Triangle
	grams  []*qr.Gram // stand in for the parts while the columns are far from dependent; or nil
	read   func(vm.Block)
	cost   int
	work   int // of all runs so far
}

func newPass(ctx context.Context, m *model, columns []*graph.Node) (*pass, error) {
	stream, err := vm.CompileStream(ctx, m.params, m.rows, columns)
	if err != nil {
		return nil, err
	}
	n := len(columns)
	p := &pass{stream: stream, parts: make([]*qr.Triangle, stream.Parts())}
	for i := range p.parts {
		p.parts[i] = qr.NewTriangle(n)
	}
	p.read = func(b vm.Block) { p.parts[b.Part].Add(b.Columns) }
	p.cost = passOverhead + stream.Cost() + 2*n*n*(m.rows+n)
	return p, nil
}

// run returns the factor at x until the next run, or nil if any entry is not finite or ctx is cancelled.
func (p *pass) run(ctx context.Context, x []float64) *qr.Triangle {
	if p.work += p.cost; p.grams != nil {
		if p.runGrams(ctx, x) {
			return p.parts[0]
		}
		p.grams = nil
	}
	for _, part := range p.parts {
		part.Reset()
	}
	if p.stream.Run(ctx, x, p.read) != nil {
		return nil
	}
	whole := p.parts[0]
	for _, part := range p.parts[1:] {
		if whole.Add(part.Columns()); ctx.Err() != nil {
			return nil
		}
	}
	if !whole.IsFinite() {
		return nil
	}
	return whole
}

// tryGrams makes the pass take the cheaper way to its factor, until that once proves inaccurate.
func (p *pass) tryGrams() {
	p.grams = make([]*qr.Gram, len(p.parts))
	for i := range p.grams {
		p.grams[i] = qr.NewGram(len(p.parts[0].Columns()))
	}
}

func (p *pass) runGrams(ctx context.Context, x []float64) bool {
	for _, gram := range p.grams {
		gram.Reset()
	}
	if p.stream.Run(ctx, x, func(b vm.Block) { p.grams[b.Part].Add(b.Columns) }) != nil {
		return false
	}
	for _, gram := range p.grams[1:] {
		p.grams[0].Merge(gram)
	}
	return p.grams[0].Factor(p.parts[0])
}
