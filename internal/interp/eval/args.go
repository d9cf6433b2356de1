package eval

import (
	"iter"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"gdsh/internal/ir/array"
	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/number"
	"gdsh/lang"
)

// Call is one call of a built-in, whose arguments fit its signature in number and names.
//
// The methods that read simple options return the default when an option is absent or wrong, and keep the
// first error, which becomes the result of the call. Read them all, then test Err before doing real work.
type Call struct {
	*Scope
	Span lang.Span
	Args []*Arg // those given by position

	builtin *Builtin
	options []*Arg
	err     error
}

// Arg is an argument, evaluated on first use.
type Arg struct {
	lang.Expr
	name  string
	call  *Call
	value Value
}

// Name returns the name of the built-in.
func (c *Call) Name() string { return c.builtin.Name() }

// Option returns the argument given by that name, or nil.
func (c *Call) Option(name string) *Arg {
	if i := slices.IndexFunc(c.options, func(a *Arg) bool { return a.name == name }); i >= 0 {
		return c.options[i]
	}
	return nil
}

// Options yields the arguments given by name, in their order.
func (c *Call) Options() iter.Seq2[string, *Arg] {
	return func(yield func(string, *Arg) bool) {
		for _, arg := range c.options {
			if !yield(arg.name, arg) {
				return
			}
		}
	}
}

// Err returns the first error met in reading options.
func (c *Call) Err() error { return c.err }

// Warn passes on a remark about the call.
func (c *Call) Warn(format string, args ...any) { c.WarnAt(c.Span, format, args...) }

// WarnAt passes on a remark about a part of the call.
func (c *Call) WarnAt(at lang.Span, format string, args ...any) {
	c.warn(lang.Errorf(at, format, args...))
}

// option reads an option, keeping any error.
func option[T float64 | int | bool | string](c *Call, name string, otherwise T, read func(*Arg) (T, error)) T {
	arg := c.Option(name)
	if arg == nil || c.err != nil {
		return otherwise
	}
	v, err := read(arg)
	c.err = err
	if err != nil {
		return otherwise
	}
	return v
}

// NumberOption reads an option for which valid holds; wanted says what that is, as in "a positive number".
func (c *Call) NumberOption(name string, otherwise float64, wanted string, valid func(float64) bool) float64 {
	return option(c, name, otherwise, func(a *Arg) (float64, error) {
		x, err := a.Float()
		if err == nil && (math.IsNaN(x) || !valid(x)) {
			err = a.Errorf("%s must be %s, and it is %s", name, wanted, number.Text(x))
		}
		return x, err
	})
}

// PositiveOption reads a finite number above zero.
func (c *Call) PositiveOption(name string, otherwise float64) float64 {
	return c.NumberOption(name, otherwise, "a positive number",
		func(x float64) bool { return x > 0 && !math.IsInf(x, 0) })
}

// CountOption reads a whole number from least to most. If most is math.MaxInt, inf stands for it.
func (c *Call) CountOption(name string, otherwise, least, most int) int {
	return option(c, name, otherwise, func(a *Arg) (int, error) {
		x, err := a.Float()
		switch {
		case err != nil:
			return 0, err
		case x != math.Trunc(x) || x < float64(least):
			return 0, a.Errorf("%s must be a whole number, %d or more, and it is %s", name, least, number.Text(x))
		case x >= float64(most) && most == math.MaxInt:
			return most, nil
		case x > float64(most):
			return 0, a.Errorf("%s is too large: the limit is %d", name, most)
		}
		return int(x), nil
	})
}

// BoolOption reads true or false.
func (c *Call) BoolOption(name string, otherwise bool) bool {
	return option(c, name, otherwise, func(a *Arg) (bool, error) {
		x, err := a.Float()
		if err == nil && x != 0 && x != 1 {
			err = a.Errorf("%s must be true or false", name)
		}
		return x == 1, err
	})
}

// TextOption reads a text, which must be one of choices if there are any.
func (c *Call) TextOption(name, otherwise string, choices ...string) string {
	return option(c, name, otherwise, func(a *Arg) (string, error) { return a.Text(choices...) })
}

// Seed returns the option seed, or else the next seed of the script's stream. In a function
// body, which must give the same each time, there is no stream and the seed is 0.
func (c *Call) Seed() uint64 {
	if c.Option("seed") == nil && c.frame == nil {
		return c.in.nextSeed()
	}
	return uint64(c.CountOption("seed", 0, 0, 1<<53))
}

// Random returns a source of random numbers for a call whose result is those numbers.
func (c *Call) Random() (*rand.Rand, error) {
	if c.Option("seed") == nil && c.frame != nil {
		return nil, lang.Errorf(c.Span, "%s needs seed= inside a function, which must give the same each time",
			c.Name()).
			WithHint("add seed=1, or draw the numbers outside and give them a name")
	}
	return rand.New(source(c.Seed())), c.err
}

// Errorf returns an error at the argument.
func (a *Arg) Errorf(format string, args ...any) *lang.Error {
	return lang.Errorf(a.Span(), format, args...)
}

// Value evaluates the argument. Work on arrays may be pending.
func (a *Arg) Value() (v Value, err error) {
	if a.value == nil {
		a.value, err = a.call.Eval(a.Expr)
	}
	if err != nil {
		a.value = nil
	}
	return a.value, err
}

// convert evaluates a and applies one of the conversions of Scope.
func convert[T Math | *array.Array | float64 | int | graph.Dim | Sequence](
	a *Arg, to func(Value, lang.Span) (T, error),
) (T, error) {
	v, err := a.Value()
	if err != nil {
		var zero T
		return zero, err
	}
	return to(v, a.Span())
}

// Computed evaluates the argument with no work pending.
func (a *Arg) Computed() (Value, error) {
	v, err := a.Value()
	if err != nil {
		return nil, err
	}
	return a.call.Force(v, a.Span())
}

// Math evaluates a number, an array or a formula.
func (a *Arg) Math() (Math, error) { return convert(a, a.call.Math) }

// Array evaluates known numbers.
func (a *Arg) Array() (*array.Array, error) { return convert(a, a.call.Array) }

// Float evaluates a known number.
func (a *Arg) Float() (float64, error) { return convert(a, a.call.Float) }

// Int evaluates a whole number.
func (a *Arg) Int() (int, error) { return convert(a, a.call.Int) }

// Size evaluates the length of an axis.
func (a *Arg) Size() (graph.Dim, error) { return convert(a, a.call.Size) }

// Items evaluates something that has items.
func (a *Arg) Items() (Sequence, error) { return convert(a, a.call.Items) }

// Function evaluates a function or a formula, as [Scope.EvalFunction] does.
func (a *Arg) Function(variables ...string) (*Func, error) {
	if a.value != nil {
		return a.call.Function(a.value, a.Span())
	}
	return a.call.EvalFunction(a.Expr, variables...)
}

// Text evaluates a text, which must be one of choices if there are any.
func (a *Arg) Text(choices ...string) (string, error) {
	v, err := a.Value()
	text, isText := v.(Text)
	if name, isName := a.Expr.(*lang.Name); isName && a.call.Lookup(name.Name) == nil {
		return "", a.Errorf("this must be a text").WithHint("put it in quotes: %s", lang.QuoteText(name.Name))
	}
	switch {
	case err != nil:
		return "", err
	case !isText:
		return "", a.Errorf("this must be a text, and it is %s", KindOf(v))
	case len(choices) == 0 || slices.Contains(choices, string(text)):
		return string(text), nil
	}
	quoted := make([]string, len(choices))
	for i, choice := range choices {
		quoted[i] = lang.QuoteText(choice)
	}
	return "", a.Errorf("%s is not a choice here", lang.QuoteText(string(text))).
		WithHint("the choices are %s", strings.Join(quoted, ", "))
}
