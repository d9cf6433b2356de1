// Gdsh is a shell for optimisation: it differentiates formulas, minimises them, fits models
// to data, decides convexity and checks gradients. Run gdsh --help for its flags.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"

	"golang.org/x/term"

	"gdsh/internal/base/memory"
	"gdsh/internal/base/prose"
	"gdsh/internal/jupyter"
	"gdsh/repl"
)

const usage = `Usage: gdsh [flags] [file.gd | -e text]...

Runs the files and texts in order, sharing their names. With none it opens the
prompt, or runs what is piped to it. At the prompt, help shows how to start.

  -e text            run text as a script
  -i                 stay at the prompt afterwards
  --json             print each value as one line of JSON
  --time             report how long each statement takes, on standard error
  --install-kernel   register gdsh with Jupyter, which then runs it with --kernel
  --version          print the version
  --help             print this

Exit status: 0 success, 1 a failed assert, 2 an error, 130 interrupted.
`

const (
	exitAssertion   = 1
	exitError       = 2
	exitInterrupted = 130
)

// input is a file to run, or a text.
type input struct {
	text   string
	isFile bool
}

type arguments struct {
	options                       repl.Options
	inputs                        []input
	connectionFile                string // of a notebook
	interactive, version, install bool
}

func main() {
	memory.LimitGarbage()
	os.Exit(run(os.Args[1:]))
}

func run(words []string) int {
	args, err := parse(words)
	switch {
	case errors.Is(err, flag.ErrHelp):
		fmt.Print(usage)
		return 0
	case err != nil:
		fmt.Fprintf(os.Stderr, "gdsh: %s\ngdsh --help lists the flags\n", prose.Plain(err.Error()))
		return exitError
	case args.version:
		fmt.Println("gdsh", version())
		return 0
	}
	sh := repl.New(args.options)
	switch {
	case args.install:
		return exitStatus(sh, installKernel())
	case args.connectionFile != "":
		return exitStatus(sh, repl.ServeKernel(context.Background(), args.connectionFile, version()))
	}
	atTerminal := term.IsTerminal(int(os.Stdin.Fd()))
	status := exitStatus(sh, runInputs(sh, args.inputs, len(args.inputs) == 0 && !atTerminal && !args.interactive))
	if args.interactive || len(args.inputs) == 0 && atTerminal {
		if len(args.inputs) == 0 && atTerminal {
			fmt.Printf("gdsh %s. Type help for a start, quit to leave.\n", version())
		}
		return exitStatus(sh, sh.Prompt(context.Background()))
	}
	return status
}

// parse reads flags and files in any order.
func parse(words []string) (args arguments, err error) {
	flags := flag.NewFlagSet("gdsh", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.Func("e", "", func(text string) error {
		args.inputs = append(args.inputs, input{text: text})
		return nil
	})
	flags.BoolVar(&args.interactive, "i", false, "")
	flags.BoolVar(&args.options.JSON, "json", false, "")
	flags.BoolVar(&args.options.Time, "time", false, "")
	flags.BoolVar(&args.install, "install-kernel", false, "")
	flags.StringVar(&args.connectionFile, "kernel", "", "")
	flags.BoolVar(&args.version, "version", false, "")
	for err = flags.Parse(words); err == nil && flags.NArg() > 0; err = flags.Parse(flags.Args()[1:]) {
		args.inputs = append(args.inputs, input{text: flags.Arg(0), isFile: true})
	}
	return args, err
}

func runInputs(sh *repl.Shell, inputs []input, piped bool) (err error) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	context.AfterFunc(ctx, stop) // a second Ctrl-C ends the process at once
	if piped {
		return sh.RunFrom(ctx, "<stdin>", os.Stdin)
	}
	for i := 0; i < len(inputs) && err == nil; i++ {
		if inputs[i].isFile {
			err = sh.RunFile(ctx, inputs[i].text)
		} else {
			err = sh.Run(ctx, "-e", inputs[i].text)
		}
	}
	return err
}

func installKernel() error {
	binary, err := os.Executable()
	if err != nil {
		return err
	}
	path, err := jupyter.Install(context.Background(), "gdsh", binary, "--kernel")
	if err == nil {
		fmt.Printf("Jupyter will find gdsh through %s, as long as it stays at %s.\n", path, binary)
	}
	return err
}

// exitStatus reports err, and returns the status that goes with it.
func exitStatus(sh *repl.Shell, err error) int {
	switch {
	case err == nil:
		return 0
	case errors.Is(err, context.Canceled):
		return exitInterrupted
	}
	sh.Report(err)
	if errors.Is(err, repl.ErrAssertion) {
		return exitAssertion
	}
	return exitError
}

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(unknown version)"
}
