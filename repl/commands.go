package repl

import (
	"slices"

	"gdsh/internal/interp/eval"
)

// The groups that help lists the shell's own built-ins under.
const (
	commandGroup = "Commands"
	fileGroup    = "Files and pictures"
	shellGroup   = "The shell"
)

// commands returns the rows of all built-ins that the shell adds to the mathematical ones.
func (sh *session) commands() []eval.Builtin {
	return slices.Concat(
		sh.descendCommands(),
		sh.minimizeCommands(),
		sh.fitCommands(),
		convexCommands(),
		sh.globalCommands(),
		solveCommands(),
		criticalCommands(),
		checkCommands(),
		plotCommands(),
		exportCommands(),
		sh.fileCommands(),
		sh.shellCommands(),
	)
}
