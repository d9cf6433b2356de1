package eval

import (
	"slices"
	"strings"

	"gdsh/lang"
)

// Builtin is a row of the table of built-in functions. Help, completion, the checking of
// arguments and the reference page all come from these rows.
type Builtin struct {
	// Signature is as help shows it: "norm(x, order?)", "max(x, ..., axis=)", "descend(f, lr=0.01)".
	// A name with ? may be left out, ... stands for any more, and a name with = is an option, given by name.
	// ...= stands for options of any name.
	Signature string
	Group     string // the heading that help lists it under
	Doc       string // a sentence or a few
	Example   string // statements that run as they are
	// Either lets each argument be given by position or by name. Run reads them all as options.
	Either bool

	// Run gets its arguments unevaluated, so that it can decide which names are unknowns in them.
	// An error that has no position gets that of the call.
	Run func(*Call) (Value, error)
}

// Elementary is the group of the built-ins that work entry by entry.
const Elementary = "Entry by entry"

// Kind implements Value.
func (*Builtin) Kind() string { return "a built-in function" }

// Name returns the name that calls it.
func (b *Builtin) Name() string {
	name, _, _ := strings.Cut(b.Signature, "(")
	return name
}

// isElementary reports whether b exists and is a function of one number.
func (b *Builtin) isElementary() bool {
	return b != nil && b.Group == Elementary && strings.HasSuffix(b.Signature, "(x)")
}

// signature is a parsed Signature.
type signature struct {
	least, most int
	options     []string
	anyOption   bool
}

func (b *Builtin) parse() (sig signature) {
	_, params, _ := strings.Cut(strings.TrimSuffix(b.Signature, ")"), "(")
	for param := range strings.SplitSeq(params, ", ") {
		switch option, _, isOption := strings.Cut(param, "="); {
		case param == "...=":
			sig.anyOption = true
		case isOption:
			sig.options = append(sig.options, option)
		case param == "...":
			sig.most = maxSteps
		case strings.HasSuffix(param, "?"):
			sig.most++
		case param != "":
			sig.least, sig.most = sig.least+1, sig.most+1
		}
	}
	return sig
}

// Options returns the names of the options.
func (b *Builtin) Options() []string { return b.parse().options }

func (s *Scope) callBuiltin(b *Builtin, e *lang.Call) (Value, error) {
	if b.Either {
		return s.callEitherWay(b, e)
	}
	sig := b.parse()
	switch {
	case len(e.Args) < sig.least:
		return nil, lang.Errorf(e.Span(), "too few arguments for %s", b.Name()).WithHint("it is %s", b.Signature)
	case len(e.Args) > sig.most && len(sig.options) > 0:
		return nil, lang.Errorf(e.Args[sig.most].Span(), "too many arguments for %s", b.Name()).
			WithHint("options go by name: %s", b.Signature)
	case len(e.Args) > sig.most:
		return nil, lang.Errorf(e.Args[sig.most].Span(), "too many arguments for %s", b.Name()).
			WithHint("it is %s", b.Signature)
	}
	call := s.newCall(b, e.Span(), e.Args)
	for _, option := range e.Named {
		if !sig.anyOption && !slices.Contains(sig.options, option.Name.Name) {
			return nil, noSuchOption(b, option.Name)
		}
		call.options = append(call.options, &Arg{Expr: option.Value, name: option.Name.Name, call: call})
	}
	return call.run()
}

func (s *Scope) callEitherWay(b *Builtin, e *lang.Call) (Value, error) {
	params := strings.Split(strings.TrimSuffix(strings.TrimPrefix(b.Signature, b.Name()+"("), ")"), ", ")
	if len(e.Args) > len(params) {
		return nil, lang.Errorf(e.Args[len(params)].Span(), "too many arguments for %s", b.Name()).
			WithHint("it is %s", b.Signature)
	}
	call, names := s.newCall(b, e.Span(), nil), make([]string, len(params))
	for i, param := range params {
		names[i], _, _ = strings.Cut(param, "=")
		if i < len(e.Args) {
			call.options = append(call.options, &Arg{Expr: e.Args[i], name: names[i], call: call})
		}
	}
	for _, named := range e.Named {
		switch name := named.Name; {
		case !slices.Contains(names, name.Name):
			return nil, NoSuch(name.Span(), "parameter", name.Name, names)
		case call.Option(name.Name) != nil:
			return nil, lang.Errorf(name.Span(), "%s is given twice, by position and by name", name.Name)
		}
		call.options = append(call.options, &Arg{Expr: named.Value, name: named.Name.Name, call: call})
	}
	for i, name := range names {
		if name == params[i] && call.Option(name) == nil {
			return nil, lang.Errorf(e.Span(), "%s needs its %s", b.Name(), name).WithHint("it is %s", b.Signature)
		}
	}
	return call.run()
}

func (s *Scope) newCall(b *Builtin, at lang.Span, args []lang.Expr) *Call {
	call := &Call{Scope: s, Span: at, builtin: b, Args: make([]*Arg, len(args))}
	for i, arg := range args {
		call.Args[i] = &Arg{Expr: arg, call: call}
	}
	return call
}

func (c *Call) run() (Value, error) {
	v, err := c.builtin.Run(c)
	if c.err != nil {
		err = c.err
	}
	if err != nil {
		return nil, Locate(err, c.Span)
	}
	return v, nil
}
