package repl

import (
	"cmp"
	"strings"

	"gdsh/autodiff/codegen"
	"gdsh/internal/interp/eval"
)

func exportCommands() []eval.Builtin {
	return []eval.Builtin{{
		Signature: `export(f, language, hessian=false, name=, package="model")`, Group: fileGroup, Run: export,
		Doc: `Source text for the value and the gradient of f in "go", "c" or "python", with named data as ` +
			`arguments; or the formula in "latex". save writes it to a file.`,
		Example: `f(w) = (w - 0.5)^2 + sin(4*w); save(export(f, "python"), "f.py")`,
	}}
}

func export(c *eval.Call) (eval.Value, error) {
	f, err := c.Args[0].Function()
	if err != nil {
		return nil, err
	}
	language, err := c.Args[1].Text(
		string(codegen.Go), string(codegen.C), string(codegen.Python), string(codegen.LaTeX))
	if err != nil {
		return nil, err
	}
	options := codegen.Options{
		Name:    cmp.Or(c.TextOption("name", ""), f.Name),
		Package: c.TextOption("package", ""),
		Hessian: c.BoolOption("hessian", false),
	}
	if c.Err() != nil {
		return nil, c.Err()
	}
	source, err := codegen.Export(c.Context(), public(f), codegen.Language(language), options)
	return eval.Text(strings.TrimSuffix(source, "\n")), err
}
