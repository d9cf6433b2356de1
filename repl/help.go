package repl

import (
	"fmt"
	"slices"
	"strings"

	"gdsh/internal/interp/display"
	"gdsh/internal/interp/eval"
	"gdsh/lang"
)

func (sh *session) shellCommands() []eval.Builtin {
	return []eval.Builtin{{
		Signature: "print(...)", Group: shellGroup, Run: sh.printAll,
		Doc:     "Prints its arguments on one line, with spaces between.",
		Example: `print("slope:", diff(x^2))`,
	}, {
		Signature: "vars()", Group: shellGroup, Run: sh.vars,
		Doc:     "Lists the names that are defined.",
		Example: "a = [1, 2]; f(x) = x^2; vars()",
	}, {
		Signature: "forget(name, ...)", Group: shellGroup, Run: sh.forget,
		Doc:     "Drops names and their values, which frees their memory and makes them unknowns again.",
		Example: "a = 1; forget(a); diff(a^2)",
	}, {
		Signature: "help(name?)", Group: shellGroup, Run: sh.help,
		Doc: "A one-screen start, the signature and an example of one built-in, or a topic of the manual. " +
			`help("all") lists them.`,
		Example: "help(sqrt)",
	}}
}

func (sh *session) printAll(c *eval.Call) (eval.Value, error) {
	values, texts := make(eval.List, len(c.Args)), make([]string, len(c.Args))
	for i, arg := range c.Args {
		var err error
		if values[i], err = arg.Computed(); err == nil && !sh.options.JSON {
			texts[i], err = display.Text(values[i], sh.screen())
		}
		if err != nil {
			return nil, err
		}
	}
	sh.status.clear()
	switch {
	case !sh.options.JSON:
		_, err := fmt.Fprintln(sh.stdout, joinShown(texts))
		return nil, err
	case len(values) == 1:
		return nil, sh.print(c.Context(), values[0])
	}
	return nil, sh.print(c.Context(), values)
}

// joinShown puts texts on one line, but starts one of several lines on its own so that it stays aligned.
func joinShown(texts []string) string {
	joined := ""
	for i, text := range texts {
		switch {
		case i == 0:
		case strings.Contains(text, "\n") || strings.Contains(texts[i-1], "\n"):
			joined += "\n"
		default:
			joined += " "
		}
		joined += text
	}
	return joined
}

func (sh *session) vars(*eval.Call) (eval.Value, error) {
	var rows [][]string
	for _, name := range sh.interpreter.Names() {
		rows = append(rows, []string{lang.QuoteName(name), display.Summary(name, sh.interpreter.Get(name))})
	}
	if rows == nil {
		return eval.Text("Nothing is defined yet."), nil
	}
	return eval.Text(strings.TrimSuffix(display.Aligned(rows), "\n")), nil
}

func (sh *session) forget(c *eval.Call) (eval.Value, error) {
	names := make([]string, len(c.Args))
	for i, arg := range c.Args {
		var err error
		names[i], err = topicOf(arg)
		switch {
		case err != nil:
			return nil, err
		case c.InBody():
			return nil, lang.Errorf(c.Span, "a function cannot forget names")
		case sh.interpreter.Get(names[i]) == nil:
			return nil, eval.NoSuch(arg.Span(), "name", names[i], sh.interpreter.Names())
		}
	}
	sh.interpreter.Forget(names...)
	return nil, nil
}

// tour is the one-screen start: statements that run in order, and what each does.
var tour = [][]string{
	{"f(w) = (w-0.5)^2 + 2 + sin(4*w)", "define a function"},
	{"diff(f)", "its derivative; also grad, hessian, jacobian"},
	{"run = descend(f, from=0)", "gradient descent, step by step"},
	{"plot(run)", "draw it; save(plot(run), \"run.png\") keeps it"},
	{"minimize(f, from=3)", "a local minimum, with no tuning"},
	{"globalmin(f)", "the lowest of all, proved"},
	{"critical(f)", "where its slope is 0; solve takes any equations"},
	{"convex(f)", "a proof, or a chord that refutes it"},
	{"check(f, 2*(w-0.5) + cos(4*w))", "what is wrong with a derivative"},
	{`data = load("heights.csv")`, "a table from a file"},
	{"fit(weight ~ a + b*height, data)", "least squares, with standard errors"},
	{"sym A[m,n], x[n], b[m]", "unknown matrices and vectors"},
	{"grad(sum((A@x - b)^2), x)", "matrix calculus"},
}

func (sh *session) help(c *eval.Call) (eval.Value, error) {
	if len(c.Args) == 0 {
		return eval.Text("Type a formula to see it, or try these in order:\n\n" + display.Aligned(tour) +
			"\nhelp descend explains a built-in, help arrays a topic, and help all lists both; vars, your names.\n" +
			"Tab completes, Ctrl-R searches the history, Ctrl-C stops a command, and quit or Ctrl-D leaves."), nil
	}
	topic, err := topicOf(c.Args[0])
	if err != nil {
		return nil, err
	}
	if text := sh.helpOn(topic); text != "" {
		return eval.Text(text), nil
	}
	names := sh.topicNames()
	for _, b := range sh.interpreter.Builtins() {
		names = append(names, b.Name())
	}
	if eval.Nearest(topic, names) != "" {
		return nil, eval.NoSuch(c.Args[0].Span(), "built-in", topic, names)
	}
	return nil, c.Args[0].Errorf("there is no built-in %s", lang.QuoteName(topic)).WithHint(`help("all") lists them`)
}

// helpOn returns what there is to say of a built-in, one of the user's names or a topic, or "".
func (sh *session) helpOn(topic string) string {
	switch b := sh.interpreter.Builtin(topic); {
	case b != nil:
		example := "  " + strings.ReplaceAll(b.Example, "; ", "\n  ")
		return display.Wrapped(b.Signature, display.ReportWidth) + "\n\n" +
			display.Wrapped(b.Doc, display.ReportWidth) + "\n\n" + example
	case topic == "all":
		return sh.index()
	case sh.interpreter.Get(topic) != nil:
		return display.Summary(topic, sh.interpreter.Get(topic))
	}
	return plainText(topics()[topic])
}

func topicOf(arg *eval.Arg) (string, error) {
	if name, ok := arg.Expr.(*lang.Name); ok {
		return name.Name, nil
	}
	return arg.Text()
}

// groups returns the built-ins under their headings, in the order of their table.
func (sh *session) groups() [][]*eval.Builtin {
	var groups [][]*eval.Builtin
	for _, b := range sh.interpreter.Builtins() {
		i := slices.IndexFunc(groups, func(group []*eval.Builtin) bool { return group[0].Group == b.Group })
		if i < 0 {
			i, groups = len(groups), append(groups, nil)
		}
		groups[i] = append(groups[i], b)
	}
	return groups
}

func (sh *session) index() string {
	const width = display.ReportWidth - 24
	rows := [][]string{{"Constants", strings.Join(eval.Constants, " ")}}
	for _, group := range sh.groups() {
		names := make([]string, len(group))
		for i, b := range group {
			names[i] = b.Name()
		}
		rows = append(rows, []string{group[0].Group, display.Wrapped(strings.Join(names, " "), width)})
	}
	rows = append(rows, []string{"Topics", display.Wrapped(strings.Join(sh.topicNames(), " "), width)})
	return strings.TrimSuffix(display.Aligned(rows), "\n")
}
