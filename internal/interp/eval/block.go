package eval

import (
	"context"
	"errors"
	"maps"
	"math/rand/v2"

	"gdsh/internal/ir/graph"
	"gdsh/lang"
)

// errBreak carries a break to its loop, which the parser has made sure of.
var errBreak = errors.New("break")

// A checkpoint is what an outermost for or if puts back if it fails.
type checkpoint struct {
	globals  map[string]Value
	declared map[string]*graph.Node
	stream   rand.PCG

	warned map[lang.Span]bool // so that a loop warns once of each place
}

// transaction runs a statement that holds others, so that if any of them fails, none has changed a name.
func (in *Interpreter) transaction(run func() error) error {
	if in.saved != nil {
		return run()
	}
	in.changing.Lock()
	in.saved = &checkpoint{maps.Clone(in.globals), maps.Clone(in.declared), in.stream, map[lang.Span]bool{}}
	in.changing.Unlock()
	succeeded := false
	defer func() { // also after a panic, which the shell survives
		in.changing.Lock()
		defer in.changing.Unlock()
		if !succeeded {
			in.globals, in.declared, in.stream = in.saved.globals, in.saved.declared, in.saved.stream
		}
		in.saved = nil
	}()
	err := run()
	succeeded = err == nil
	return err
}

// isRepeat reports whether a block under way has made a remark at that place before.
func (in *Interpreter) isRepeat(remark *lang.Error) bool {
	if in.saved == nil {
		return false
	}
	repeat := in.saved.warned[remark.Span]
	in.saved.warned[remark.Span] = true
	return repeat
}

func (in *Interpreter) block(ctx context.Context, body []lang.Stmt) error {
	for _, stmt := range body {
		v, err := in.Exec(ctx, stmt)
		if err == nil && v != nil && in.Show != nil {
			err = Locate(in.Show(ctx, v), stmt.Span())
		}
		if err == nil {
			err = ctx.Err()
		}
		if err != nil {
			return err
		}
	}
	return ctx.Err()
}

func (s *Scope) loop(stmt *lang.For) error {
	at := stmt.Values.Span()
	values, err := s.Eval(stmt.Values)
	if err != nil {
		return err
	}
	items, err := s.Items(values, at)
	for i := 0; i < items.Len && err == nil; i++ {
		var item Value
		if item, err = items.Item(i); err == nil {
			item, err = s.Force(item, at)
		}
		if err == nil {
			s.in.Set(stmt.Var.Name, item)
			err = s.in.block(s.ctx, stmt.Body)
		}
	}
	if errors.Is(err, errBreak) {
		return nil
	}
	return err
}

func (s *Scope) choose(stmt *lang.If) error {
	for _, branch := range stmt.Branches {
		holds, err := s.holds(branch.Cond)
		if err != nil {
			return err
		}
		if holds {
			return s.in.block(s.ctx, branch.Body)
		}
	}
	return nil
}

// holds returns the value of the condition of a branch, which a last else does not have.
func (s *Scope) holds(cond lang.Expr) (bool, error) {
	if cond == nil {
		return true, nil
	}
	v, err := s.Compute(cond)
	if err != nil {
		return false, err
	}
	if r, isRecord := v.(*Record); isRecord {
		if ok, found := r.Field("ok"); found {
			v = ok.value
		}
	}
	m, isMath := v.(Math)
	switch at := cond.Span(); {
	case isMath && !m.IsKnown():
		return false, NeedsValue(m, at, "true or false")
	case !isMath || !m.Bool:
		return false, lang.Errorf(at, "if needs a condition, and this is %s", KindOf(v)).
			WithHint("compare it with ==, != or <")
	case !m.Node.Shape.IsScalar():
		return false, lang.Errorf(at, "if needs one condition, and this is %s of them", m.Kind()).
			WithHint("sum(...) counts those that hold, and where(...) chooses entry by entry")
	}
	truth := m.Array().Data[0]
	if truth != 0 && truth != 1 {
		return false, lang.Errorf(cond.Span(), "this is neither true nor false: a value in it is missing or undefined")
	}
	return truth == 1, nil
}
