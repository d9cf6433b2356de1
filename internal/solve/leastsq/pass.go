package leastsq

import (
	"context"

	"gdsh/internal/linalg/qr"
)

// A Stream computes long columns a block of rows at a time, so that they never exist whole.
type Stream interface {
	// Parts returns how many runs of rows there are.
	Parts() int
	// Cost returns the rough number of floating-point operations in one Run.
	Cost() int
	// Run hands the columns at x to read. The blocks of one part come in order, but parts may come at the same time.
	Run(ctx context.Context, x []float64, read func(Block)) error
}

// A Block is some rows of the columns of a [Stream].
type Block struct {
	Part, First int // which part it belongs to, and its first row
	Columns     [][]float64
}

// passOverhead is the work of a pass over no rows, in the units of [Stream.Cost].
const passOverhead = 20_000

// pass streams columns through all rows, and keeps their factor R.
type pass struct {
	stream Stream
	parts  []*qr.Triangle
	grams  []*qr.Gram // stand in for the parts while the columns are far from dependent; or nil
	read   func(Block)
	cost   int
	work   int // of all runs so far
}

func (p *Problem) newPass(derivatives int) (*pass, error) {
	stream, err := p.Columns(derivatives)
	if err != nil {
		return nil, err
	}
	return newPass(stream, p.Rows, derivatives+1), nil
}

// Factor returns the factor R of the n columns of a stream at x, or nil if any entry is not finite.
func Factor(ctx context.Context, stream Stream, n int, x []float64) *qr.Triangle {
	return newPass(stream, 0, n).run(ctx, x)
}

func newPass(stream Stream, rows, n int) *pass {
	p := &pass{stream: stream, parts: make([]*qr.Triangle, stream.Parts())}
	for i := range p.parts {
		p.parts[i] = qr.NewTriangle(n)
	}
	p.read = func(b Block) { p.parts[b.Part].Add(b.Columns) }
	p.cost = passOverhead + stream.Cost() + 2*n*n*(rows+n)
	return p
}

// run returns the factor at x until the next run, or nil if any entry is not finite or ctx is cancelled.
func (p *pass) run(ctx context.Context, x []float64) *qr.Triangle {
	p.work += p.cost
	if p.grams != nil {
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
		whole.Add(part.Columns())
		if ctx.Err() != nil {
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
	if p.stream.Run(ctx, x, func(b Block) { p.grams[b.Part].Add(b.Columns) }) != nil {
		return false
	}
	for _, gram := range p.grams[1:] {
		p.grams[0].Merge(gram)
	}
	return p.grams[0].Factor(p.parts[0])
}
