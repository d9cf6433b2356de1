package repl

import (
	"context"
	"slices"
	"sync/atomic"

	"gdsh/internal/interp/eval"
	"gdsh/lang"
)

// underWay is a statement that is being run or printed.
type underWay struct {
	ctx   context.Context
	stmt  lang.Stmt
	noted []string
}

// statementSlot holds the statement under way. It outlives a session that is abandoned, as its results do.
type statementSlot struct{ atomic.Pointer[underWay] }

func (s *statementSlot) context() context.Context {
	if current := s.Load(); current != nil {
		return current.ctx
	}
	return context.Background()
}

// willReport reports whether the result of a call is all that the statement is, so that its report will be printed.
func (sh *session) willReport(c *eval.Call) bool {
	e, isExpr := sh.current.stmt.(*lang.ExprStmt)
	return isExpr && e.X.Span() == c.Span && !sh.options.JSON
}

// note tells what a report would have, once in a statement however often it loops.
func (sh *session) note(c *eval.Call, notes ...string) {
	for _, note := range notes {
		if !slices.Contains(sh.current.noted, note) {
			sh.current.noted = append(sh.current.noted, note)
			sh.remark("note: " + c.Name() + ": " + note)
		}
	}
}
