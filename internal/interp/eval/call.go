package eval

import (
	"slices"

	"gdsh/internal/ir/graph"
	"gdsh/lang"
)

func (s *Scope) call(e *lang.Call) (Value, error) {
	callee, err := s.callee(e)
	if err != nil {
		return nil, err
	}
	switch callee := callee.(type) {
	case *Builtin:
		if s.lanes != nil && !callee.isPure() {
			return nil, errItemByItem
		}
		return s.callBuiltin(callee, e)
	case *Closure:
		args, err := s.arguments(e, callee.Params(), nil)
		if err != nil {
			return nil, err
		}
		bound := callee.with(args)
		if len(bound.Params()) > 0 {
			return bound, nil
		}
		if f := s.lossyAsCalled(callee, args, e.Span()); f != nil {
			return s.callFunc(f, args, e.Span())
		}
		return s.invoke(bound, e.Span())
	case *Record:
		if callee.isFunctions() {
			return s.callEach(callee, e)
		}
	}
	f, err := s.Function(callee, e.Func.Span())
	if err != nil {
		return nil, err
	}
	args, err := s.arguments(e, f.ParamNames(), f)
	if err != nil {
		return nil, err
	}
	return s.callFunc(f, args, e.Span())
}

func (s *Scope) callFunc(f *Func, args map[string]argument, at lang.Span) (Value, error) {
	f, err := s.withSizesOf(f, args)
	if err != nil {
		return nil, err
	}
	result, done, err := s.compute(f, args)
	if err != nil {
		return nil, err
	}
	if !done {
		bound, err := s.bind(f, args)
		if err != nil || len(bound.Params()) > 0 {
			return bound, err
		}
		result = bound.formula()
	}
	if len(f.Varied()) > 0 && result.IsKnown() {
		return s.derivativeAt(f, args, result, at)
	}
	return result, nil
}

// withSizesOf returns a derivative with the symbolic sizes that a full set of known arguments gives it.
func (s *Scope) withSizesOf(f *Func, args map[string]argument) (*Func, error) {
	sizes := map[string]graph.Dim{}
	for _, p := range f.Params() {
		m, isMath := args[p.Name].value.(Math)
		if !isMath || !m.IsKnown() || len(f.Varied()) == 0 {
			return f, nil
		}
		if p.Shape.Known() {
			continue
		}
		if err := s.matchShape(p, m, sizes, args[p.Name].at); err != nil {
			return nil, err
		}
	}
	if len(sizes) == 0 {
		return f, nil
	}
	if err := checkSizes(f.Function, sizes, args[f.Params()[0].Name].at); err != nil {
		return nil, err
	}
	return f.With(f.Bind(graph.Binding{Sizes: sizes})), nil
}

// callEach calls a record of functions of the same parameters, such as a gradient by several arrays.
func (s *Scope) callEach(functions *Record, e *lang.Call) (Value, error) {
	first := functions.Fields[0].value.(*Func)
	args, err := s.arguments(e, first.ParamNames(), first)
	if err != nil {
		return nil, err
	}
	results := &Record{}
	for _, field := range functions.Fields {
		v, err := s.callFunc(field.value.(*Func), args, e.Span())
		if err != nil {
			return nil, err
		}
		results.Add(field.Name, v)
	}
	return results, nil
}

func (r *Record) isFunctions() bool {
	return len(r.Fields) > 0 && !slices.ContainsFunc(r.Fields, func(f Field) bool {
		_, ok := f.value.(*Func)
		return !ok
	})
}

// callee returns what e calls. A built-in stays callable when its name is reused for a number.
func (s *Scope) callee(e *lang.Call) (Value, error) {
	name, isName := e.Func.(*lang.Name)
	if !isName {
		v, err := s.evalCallable(e.Func)
		if err != nil {
			return nil, err
		}
		if m, ok := v.(Math); ok && (m.IsKnown() || isCallTo(e.Func, s.in.builtins)) && len(e.Args) == 1 {
			return nil, lang.Errorf(e.Span(), "%s is %s, not a function", e.Func.Span().Brief(), m.Kind()).
				WithHint("did you mean %s*(%s)?", e.Func.Span().Brief(), e.Args[0].Span().Brief())
		}
		return v, nil
	}
	switch v := s.Lookup(name.Name).(type) {
	case *Closure, *Func:
		return v, nil
	case *Record:
		if v.isFunctions() {
			return v, nil
		}
	case Math:
		isFormula := !v.IsKnown() && !v.Node.IsVarNamed(name.Name)
		if isFormula && s.local(name.Name) == nil && s.in.builtins[name.Name] == nil {
			return v, nil
		}
	}
	if builtin := s.in.builtins[name.Name]; builtin != nil {
		return builtin, nil
	}
	return nil, s.notAFunction(e, name, s.Lookup(name.Name))
}

// isCallTo reports whether e calls an elementary built-in, as sin(x) does in sin(x)(y + 1).
func isCallTo(e lang.Expr, builtins map[string]*Builtin) bool {
	call, ok := e.(*lang.Call)
	if !ok {
		return false
	}
	name, ok := call.Func.(*lang.Name)
	return ok && builtins[name.Name].isElementary()
}

// arguments matches the arguments of e to params. For a Func, f is that function.
func (s *Scope) arguments(e *lang.Call, params []string, f *Func) (map[string]argument, error) {
	values, err := s.evalAll(e.Args)
	if err != nil {
		return nil, err
	}
	args := make(map[string]argument, len(params))
	if len(values) == 1 && len(e.Named) == 0 {
		if record, ok := values[0].(*Record); ok && namesParams(record, params) {
			return recordArguments(record, params, e.Args[0].Span())
		}
		if values, err = s.unpack(values[0], len(params), f, e.Args[0].Span()); err != nil {
			return nil, err
		}
	}
	if len(values) > len(params) || len(values) < len(params) && len(e.Named) == 0 {
		return nil, lang.Errorf(e.Span(), "%s takes %s, and got %d",
			e.Func.Span().Brief(), countOf(params), len(values))
	}
	if f != nil && len(values) > 0 {
		if err := f.CheckOrder(e.Span(), "()", "="); err != nil {
			return nil, err
		}
	}
	for i, v := range values {
		args[params[i]] = argument{v, e.Args[min(i, len(e.Args)-1)].Span()}
	}
	var isParam map[string]bool
	if len(e.Named) > 0 {
		isParam = setOf(params)
	}
	for _, b := range e.Named {
		if _, twice := args[b.Name.Name]; twice {
			return nil, lang.Errorf(b.Name.Span(), "%s is given twice, by position and by name", b.Name.Span().Text())
		}
		if !isParam[b.Name.Name] {
			return nil, NoSuch(b.Name.Span(), "parameter", b.Name.Name, params)
		}
		v, err := s.Eval(b.Value)
		if err != nil {
			return nil, err
		}
		args[b.Name.Name] = argument{v, b.Value.Span()}
	}
	return args, nil
}

// unpack spreads a lone vector over as many parameters, so that f([1, 3]) is f(1, 3).
func (s *Scope) unpack(v Value, count int, f *Func, at lang.Span) ([]Value, error) {
	m, ok := v.(Math)
	if !ok || count < 2 || m.Node.Shape != graph.Vector(graph.Fixed(count)) || f != nil && f.Len() != count {
		return []Value{v}, nil
	}
	entries := make([]Value, count)
	for i := range entries {
		var err error
		if entries[i], err = s.part(m, graph.Entry(m.Node.Shape, i), at); err != nil {
			return nil, err
		}
	}
	return entries, nil
}

// namesParams reports whether a lone record is meant as arguments by name, rather than as one argument.
func namesParams(record *Record, params []string) bool {
	return len(params) != 1 || slices.Contains(record.Names(), params[0])
}

// recordArguments takes the fields that are parameters. Others are an error unless all parameters are there.
func recordArguments(record *Record, params []string, at lang.Span) (map[string]argument, error) {
	args, stray, wanted := map[string]argument{}, "", setOf(params)
	for _, field := range record.Fields {
		if wanted[field.Name] {
			v, err := field.Value()
			if err != nil {
				return nil, Locate(err, at)
			}
			args[field.Name] = argument{v, at}
		} else if stray == "" {
			stray = field.Name
		}
	}
	if stray != "" && len(args) < len(params) {
		return nil, NoSuch(at, "parameter", stray, params)
	}
	return args, nil
}

func setOf(names []string) map[string]bool {
	set := make(map[string]bool, len(names))
	for _, name := range names {
		set[name] = true
	}
	return set
}

func countOf(params []string) string {
	switch len(params) {
	case 0:
		return "no arguments"
	case 1:
		return "1 argument (" + NameList(params) + ")"
	}
	return graph.Fixed(len(params)).String() + " arguments (" + NameList(params) + ")"
}
