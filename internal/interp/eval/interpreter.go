// Package eval turns syntax trees into values and graphs. It is the only walker of those trees,
// for the shell and the Go API alike, and knows built-in functions only as rows of a table.
package eval

import (
	"context"
	"maps"
	"math/rand/v2"
	"slices"
	"sync"

	"gdsh/internal/ir/graph"
	"gdsh/lang"
)

// Interpreter holds the names that statements have defined.
type Interpreter struct {
	// Warn, if set, receives remarks on statements that succeed.
	Warn func(*lang.Error)
	// Show, if set, receives the values that the statements of a block would print.
	Show func(context.Context, Value) error

	table    []*Builtin
	builtins map[string]*Builtin
	globals  map[string]Value
	declared map[string]*graph.Node // the unknown that sym made of a name, while its value fits
	stream   rand.PCG
	saved    *checkpoint // while a for or an if is under way
	changing sync.Mutex  // held to change the four above, so that Inherit can read them at any time
}

// New returns an interpreter with the given built-ins and no names of its own.
func New(builtins ...[]Builtin) *Interpreter {
	in := &Interpreter{
		builtins: map[string]*Builtin{},
		globals:  map[string]Value{},
		declared: map[string]*graph.Node{},
		stream:   *source(0),
	}
	for _, rows := range builtins {
		for i := range rows {
			in.table, in.builtins[rows[i].Name()] = append(in.table, &rows[i]), &rows[i]
		}
	}
	return in
}

func source(seed uint64) *rand.PCG { return rand.NewPCG(seed, 0x67647368) }

// Inherit takes over the names and the random stream of old, which may be in the middle of a statement.
func (in *Interpreter) Inherit(old *Interpreter) {
	old.changing.Lock()
	defer old.changing.Unlock()
	in.globals, in.declared, in.stream = maps.Clone(old.globals), maps.Clone(old.declared), old.stream
	if saved := old.saved; saved != nil {
		in.globals, in.declared, in.stream = maps.Clone(saved.globals), maps.Clone(saved.declared), saved.stream
	}
}

func (in *Interpreter) nextSeed() uint64 {
	in.changing.Lock()
	defer in.changing.Unlock()
	return in.stream.Uint64()
}

// Builtins returns the built-ins in the order of their table.
func (in *Interpreter) Builtins() []*Builtin { return in.table }

// Builtin returns the built-in of that name, or nil.
func (in *Interpreter) Builtin(name string) *Builtin { return in.builtins[name] }

// Names returns the names that statements have defined, sorted.
func (in *Interpreter) Names() []string { return slices.Sorted(maps.Keys(in.globals)) }

// Get returns the value of a defined name, or nil.
func (in *Interpreter) Get(name string) Value { return in.globals[name] }

// Set gives a name a value that is already computed.
func (in *Interpreter) Set(name string, v Value) {
	v = named(v, lang.QuoteName(name))
	in.changing.Lock()
	defer in.changing.Unlock()
	m, isMath := v.(Math)
	if sym := in.declared[name]; sym != nil && (!isMath || m.Node.Shape.Rank != sym.Shape.Rank) {
		delete(in.declared, name)
	}
	in.globals[name] = v
}

// Forget drops names, with what sym declared of them.
func (in *Interpreter) Forget(names ...string) {
	in.changing.Lock()
	defer in.changing.Unlock()
	for _, name := range names {
		delete(in.globals, name)
		delete(in.declared, name)
	}
}

// Scope returns the outermost scope, for one statement's worth of work.
func (in *Interpreter) Scope(ctx context.Context) *Scope {
	return &Scope{task: &task{in: in, ctx: ctx}}
}

// task is the state of one statement.
type task struct {
	in       *Interpreter
	ctx      context.Context
	steps    int
	nesting  int          // of the expressions under evaluation, through all calls
	unknowns []*lang.Name // the first use of each unknown, for warnings
	seen     map[string]*graph.Node
	entries  graph.Table[*graph.Node] // of unknown arrays, so that each is kept once
	calls    map[callKey]pastCall
	compiled map[*graph.Function]*compiled
	lanes    *lanes                        // of the comprehension being evaluated at once, if any
	spelt    map[*lang.Comprehension]error // those that have had to go item by item, and why
}

func (t *task) warn(remark *lang.Error) {
	if t.in.Warn != nil && !t.in.isRepeat(remark) {
		t.in.Warn(remark)
	}
}
