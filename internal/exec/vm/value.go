package vm

import (
	"math"

	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
)

// kind is one of the few primitives that all operations of the graph are lowered to.
type kind uint8

const (
	// These take no work.

	constant kind = iota // a known number
	data                 // a known array
	point                // the entries of all variables
	kept                 // computed beforehand from the steady variables
	view                 // entries of args[0], which is never a view, at regular strides

	// These give each row of the result from that row of their arguments, so they run block by block.

	apply    // entry by entry, on numbers and arrays of the result's shape
	diagonal // the matrix with args[0] on its diagonal
	across   // reduces each row
	product  // args[0]@args[1], reading args[1] whole
	gather   // the entries at places[0] of args[0], which is read whole
	join     // a scatter of pieces that span all rows

	// These take their arguments block by block, and have a result only at the end.

	fold  // reduces all entries
	dot   // sum(args[0]*args[1])
	down  // reduces each column
	cross // args[0].T@args[1], times args[2] if fusion has given it one; ofSymmetric if it is so
	visit // hands its arguments to the reader of a Stream

	// These read their arguments whole.

	list       // an array of the numbers in args
	scatter    // zeros, with each argument added at its place
	position   // ArgMax or ArgMin of each row
	factors    // a number that stands for the factors of a matrix, which the machine keeps aside
	factored   // what follows from factors: Inv, Det, LogDet, Solve, or Cofactors without directions
	decomposed // what takes factors of its own: Cholesky, or Cofactors with directions
	columnwise // CumSum, ArgSort or SortBy of one argument; SortBy or Scatter of one and the positions
	nested     // a node with a body
)

// code says what an apply value computes.
type code uint8

const (
	move code = iota
	add
	sub
	mul
	div
	sqrt
	unary   // by op
	binary  // by op
	ternary // by op
	where
	tanhSlope   // of an array, given its tanh too
	ofTranspose // not of an apply value, but of a factored or a columnwise one
	ofSymmetric // of factors
	ofPositions // of a product or cross, whose first argument stands for a matrix; see [builder.positionsIn]

	// Fusion gives the rest. Each operation in them is rounded on its own.

	mulAdd  // a*b + c
	mulSub  // a*b - c
	combine // a*(x*y) + b*z over a block, for numbers a and b
)

// A value is a matrix computed by one primitive. A vector is one column, and a number is 1x1.
type value struct {
	kind       kind
	code       code
	op         op.Op
	varying    bool // depends on the variables
	strict     bool // must be rounded as written
	isDivisor  bool // it, or a power of it, divides some value already
	id         int32
	rows, cols int
	args       []*value

	firstUser *value // see [builder.shared]

	number float64 // constant
	layout layout  // view
	*contents
}

// contents are what few values have. Keeping them apart keeps the others small.
type contents struct {
	wanted  []int     // a sort, of which only these rows are read
	data    []float64 // data
	places  []place   // gather, join and scatter
	routine routine   // nested
}

// layout puts entry (i, j) at offset + i*rowStride + j*colStride.
type layout struct{ offset, rowStride, colStride int }

func (l layout) index(i, j int) int { return l.offset + i*l.rowStride + j*l.colStride }

// place is a part of a matrix.
type place struct{ rows, cols *graph.Span }

func (v *value) size() int { return v.rows * v.cols }

func (v *value) isScalar() bool { return v.rows == 1 && v.cols == 1 }

func (v *value) is(x float64) bool { return v.kind == constant && v.number == x }

func (v *value) computes(c code) bool { return v.kind == apply && v.code == c }

// streams reports whether v is an array that can be computed a block of rows at a time.
func (v *value) streams() bool { return apply <= v.kind && v.kind <= join && !v.isScalar() }

func (v *value) accumulates() bool { return fold <= v.kind && v.kind <= visit }

// takesRows reports whether v reads argument i a block of rows at a time.
func (v *value) takesRows(i int) bool {
	if v.kind == gather || v.kind == product && i == 1 {
		return false
	}
	return (v.streams() || v.accumulates()) && !v.args[i].isScalar()
}

// source returns the value that holds the entries of v, and where in it they lie.
func (v *value) source() (*value, layout) {
	if v.kind == view {
		return v.args[0], v.layout
	}
	return v, layout{rowStride: v.cols, colStride: 1}
}

// isUniform reports whether v is one number, or repeats one.
func (v *value) isUniform() bool {
	_, l := v.source()
	return (v.rows == 1 || l.rowStride == 0) && (v.cols == 1 || l.colStride == 0)
}

// isDense reports whether the entries of v lie one after another, by rows.
func (v *value) isDense() bool {
	_, l := v.source()
	return (v.cols == 1 || l.colStride == 1) && (v.rows == 1 || l.rowStride == v.cols)
}

// isTransposed reports whether the entries of v lie one after another by columns, and not by rows.
func (v *value) isTransposed() bool {
	_, l := v.source()
	return v.rows > 1 && v.cols > 1 && l.rowStride == 1 && l.colStride == v.rows
}

// keepsRows reports whether each row of v lies within the same row of its source.
func (v *value) keepsRows() bool {
	base, l := v.source()
	first, last := l.offset, l.index(0, v.cols-1)
	return v.rows == base.rows && (v.rows == 1 || l.rowStride == base.cols) && max(first, last) < base.cols
}

// A builder makes values, and gives one value for equal computations.
type builder struct {
	unroll      int  // arrays of up to this many entries are computed as separate numbers
	strict      bool // whether the values now being made are strict
	steadyLen   int  // the entries of the point that seldom change
	count       int32
	metSingular bool // in what has been computed beforehand
	made        map[recipe]*value
	views       map[viewRecipe]*value
	numbers     map[uint64]*value

	zero, one *value
	steady    *steadyPart
	kept      []*value // in the order in which they lie

	// Room for the next values and their arguments, which are too many to allocate one by one.
	spare     []value
	spareArgs []*value
}

type recipe struct {
	kind kind
	code code
	op   op.Op
	_    uint8 // without padding the key hashes as plain memory
	args [3]int32
}

type viewRecipe struct {
	base, rows, cols int
	layout           layout
}

func newBuilder(unroll int) *builder {
	b := &builder{
		unroll:  unroll,
		made:    map[recipe]*value{},
		views:   map[viewRecipe]*value{},
		numbers: map[uint64]*value{},
	}
	b.zero, b.one = b.number(0), b.number(1)
	return b
}

// fresh returns a new value like v, with the given arguments.
func (b *builder) fresh(v value, args ...*value) *value {
	batch := min(max(int(b.count), 8), 512)
	made := &take(&b.spare, 1, batch)[0]
	b.count++
	v.id = b.count
	*made = v
	made.args = append(take(&b.spareArgs, max(len(args), tapeOperands), tapeOperands*batch)[:0], args...)
	for _, arg := range args {
		made.varying = made.varying || arg.varying
	}
	return made
}

// take cuts n elements from spare, which it renews with a batch of them when it runs short.
func take[T any](spare *[]T, n, batch int) (taken []T) {
	if len(*spare) < n {
		*spare = make([]T, max(n, batch))
	}
	taken, *spare = (*spare)[:n:n], (*spare)[n:]
	return taken
}

// shared returns the one value like v, which its kind, code, op and up to three arguments must determine.
// Most values are the first user of their newest argument and are remembered there, which keeps the map small.
func (b *builder) shared(v value, args ...*value) *value {
	newest := args[0]
	for _, arg := range args[1:] {
		if arg.id > newest.id {
			newest = arg
		}
	}
	if newest.firstUser == nil {
		newest.firstUser = b.fresh(v, args...)
	}
	made := newest.firstUser
	if key := v.recipe(args); made.recipe(made.args) != key {
		made = b.made[key]
		if made == nil {
			made = b.fresh(v, args...)
			b.made[key] = made
		}
	}
	made.strict = made.strict || b.strict
	return made
}

func (v *value) recipe(args []*value) recipe {
	key := recipe{kind: v.kind, code: v.code, op: v.op}
	for i, arg := range args[:min(len(args), len(key.args))] {
		key.args[i] = arg.id
	}
	if commutes := v.computes(add) || v.computes(mul) || v.kind == dot; commutes && key.args[0] > key.args[1] {
		key.args[0], key.args[1] = key.args[1], key.args[0]
	}
	return key
}

func (b *builder) number(x float64) *value {
	bits := math.Float64bits(x)
	made := b.numbers[bits]
	if made == nil {
		made = b.fresh(value{kind: constant, rows: 1, cols: 1, number: x})
		b.numbers[bits] = made
	}
	return made
}

func (b *builder) data(rows, cols int, entries []float64) *value {
	if len(entries) == 1 {
		return b.number(entries[0])
	}
	return b.fresh(value{kind: data, rows: rows, cols: cols, contents: &contents{data: entries}})
}

// tabulate returns the array of the given numbers.
func (b *builder) tabulate(rows, cols int, entry func(i, j int) *value) *value {
	if rows == 1 && cols == 1 {
		return entry(0, 0)
	}
	entries := make([]*value, rows*cols)
	for k := range entries {
		entries[k] = entry(k/cols, k%cols)
	}
	return b.fresh(value{kind: list, rows: rows, cols: cols}, entries...)
}

// reachable returns the values that roots need, arguments first. Going depth first keeps few alive at once.
func (b *builder) reachable(roots []*value) []*value {
	type frame struct {
		v    *value
		next int
	}
	order := make([]*value, 0, b.count)
	seen := make([]bool, b.count+1)
	stack := []frame{{v: &value{args: roots}}}
	for {
		top := &stack[len(stack)-1]
		switch {
		case top.next < len(top.v.args):
			arg := top.v.args[top.next]
			top.next++
			if !seen[arg.id] {
				seen[arg.id] = true
				stack = append(stack, frame{v: arg})
			}
		case len(stack) == 1:
			return order
		default:
			order = append(order, top.v)
			stack = stack[:len(stack)-1]
		}
	}
}
