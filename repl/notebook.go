package repl

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"strings"
	"unicode/utf8"

	"gdsh/autodiff"
	"gdsh/autodiff/codegen"
	"gdsh/internal/base/parallel"
	"gdsh/internal/base/prose"
	"gdsh/internal/interp/eval"
	"gdsh/internal/ir/graph"
	"gdsh/internal/jupyter"
	"gdsh/internal/sym/format"
	"gdsh/internal/viz/render"
)

// ServeKernel is a Jupyter kernel for the client that wrote the connection file, until that shuts it down.
func ServeKernel(ctx context.Context, connectionFile, version string) error {
	language := jupyter.Language{Name: "gdsh", Version: version, Extension: ".gd"}
	return jupyter.Serve(ctx, connectionFile, language, kernel{New(Options{})})
}

// kernel is a shell as a notebook uses it.
type kernel struct{ *Shell }

// Execute runs a cell as the prompt runs an entry.
func (k kernel) Execute(ctx context.Context, code string, cell *jupyter.Cell) error {
	k.writeTo(cell.Stream("stdout"), cell.Stream("stderr"))
	k.cell, k.status.draw = cell, cell.Progress
	err := k.supervise(ctx, func(s *session) error { return s.run(ctx, "", code, true) })
	if err != nil && !errors.Is(err, context.Canceled) {
		return errors.New(prose.Plain(err.Error()))
	}
	return err
}

// Complete gives what Tab would.
func (k kernel) Complete(code string, cursor int) (start int, matches []string) {
	start = cursor
	_ = parallel.Guarded(func() error { // a bug here only costs the completions
		var head string
		head, matches, _ = k.complete(code, cursor)
		start = utf8.RuneCountInString(head)
		return nil
	})()
	return start, matches
}

// Inspect gives the help on the name at the cursor, or else on the call that the cursor is in.
func (k kernel) Inspect(code string, cursor int) string {
	before := string([]rune(code)[:cursor])
	start, rest := len(strings.TrimRightFunc(before, isNamePart)), strings.TrimLeftFunc(code[len(before):], isNamePart)
	return cmp.Or(k.helpOn(code[start:len(code)-len(rest)]), k.helpOn(enclosingCall(before)))
}

// IsWhole says whether the prompt would ask for another line.
func (kernel) IsWhole(code string) bool { return isWhole(code) }

// bundleOf returns v as its plain text and, where it has one, in the form that a notebook shows better.
func bundleOf(ctx context.Context, v eval.Value, text string) (jupyter.Bundle, error) {
	bundle := jupyter.Bundle{"text/plain": text}
	switch v := v.(type) {
	case eval.Table:
		bundle["text/html"] = v.HTML()
	case *picture:
		var file bytes.Buffer
		if _, err := v.scene.Write(&file, render.PNG); err != nil {
			return nil, err
		}
		bundle["image/png"] = base64.StdEncoding.EncodeToString(file.Bytes())
	case *eval.Func:
		typeset(ctx, bundle, v.Body())
	case eval.Math:
		if !v.IsKnown() {
			typeset(ctx, bundle, v.Node)
		}
	}
	return bundle, nil
}

// typeset adds the LaTeX of a formula, unless it has none or is too long for a browser to set.
func typeset(ctx context.Context, bundle jupyter.Bundle, formula *graph.Node) {
	const mostSymbols = 1000
	if format.Symbols(formula) > mostSymbols {
		return
	}
	f := (*autodiff.Func)(graph.NewFunction(nil, formula, nil))
	if text, err := codegen.Export(ctx, f, codegen.LaTeX, codegen.Options{}); err == nil {
		bundle["text/latex"] = `$\displaystyle ` + text + "$"
	}
}
