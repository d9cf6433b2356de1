package eval

import (
	"slices"
	"sync/atomic"
)

// Record is named values in order. The result of a command is a record with a Result.
type Record struct {
	Fields []Field
	Result Result
}

// Field is one named value of a record.
type Field struct {
	Name  string
	Bulky bool // computed on first use, and left out when the whole record is written
	value Value
	later func() (Value, error)
}

// Result is what a command knows beyond the fields of its record.
type Result interface {
	// Report is the text that a person reads in place of the fields.
	Report() string
	// Warning is what to say when the result is stored unseen, or "" if all went well.
	Warning() string
}

// Kind implements Value.
func (*Record) Kind() string { return "a record" }

// Value returns the field's value.
func (f Field) Value() (Value, error) {
	if f.later != nil {
		return f.later()
	}
	return f.value, nil
}

// Add appends a field, and returns r.
func (r *Record) Add(name string, v Value) *Record {
	r.Fields = append(r.Fields, Field{Name: name, value: v})
	return r
}

// AddLater appends a field that is computed on first use, and returns r.
func (r *Record) AddLater(name string, compute func() (Value, error)) *Record {
	r.Fields = append(r.Fields, Field{Name: name, later: keeping(compute)})
	return r
}

// AddBulky appends a field that is only computed when asked for by name, and returns r.
func (r *Record) AddBulky(name string, compute func() (Value, error)) *Record {
	r.Fields = append(r.Fields, Field{Name: name, Bulky: true, later: keeping(compute)})
	return r
}

// keeping returns compute with its value kept. An error is not, since it may be an interrupt.
func keeping(compute func() (Value, error)) func() (Value, error) {
	var kept atomic.Pointer[Value]
	return func() (Value, error) {
		if v := kept.Load(); v != nil {
			return *v, nil
		}
		v, err := compute()
		if err == nil {
			kept.Store(&v)
		}
		return v, err
	}
}

// Field returns the field of that name, if there is one.
func (r *Record) Field(name string) (Field, bool) {
	if i := slices.IndexFunc(r.Fields, func(f Field) bool { return f.Name == name }); i >= 0 {
		return r.Fields[i], true
	}
	return Field{}, false
}

// Names returns the names of the fields in order.
func (r *Record) Names() []string {
	names := make([]string, len(r.Fields))
	for i, f := range r.Fields {
		names[i] = f.Name
	}
	return names
}
