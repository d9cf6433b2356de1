package autodiff

import (
	"fmt"

	"gdsh/internal/ir/array"
	"gdsh/internal/ir/graph"
	"gdsh/lang"
)

// Data is a named number, vector or matrix for a source to use.
type Data struct {
	name    string
	entries *array.Array
}

// Number returns the number x under a name.
func Number(name string, x float64) Data { return Data{name, array.Scalar(x)} }

// Vector returns a named vector. It refers to values, which must not change while the function is in use.
func Vector(name string, values []float64) Data { return Data{name, array.Vector(values)} }

// Matrix returns a named matrix. It refers to values, which hold one row after another
// and must not change while the function is in use.
func Matrix(name string, rows, cols int, values []float64) Data {
	return Data{name, array.Matrix(rows, cols, values)}
}

// Name returns the name of d, as the language spells it.
func (d Data) Name() string { return lang.NormalName(d.name) }

// Shape returns the size of d along each axis.
func (d Data) Shape() []int { return sizes(graph.ShapeOf(d.entries)) }

// Values returns the entries of d, a matrix row by row. The caller must not change them.
func (d Data) Values() []float64 { return d.entries.Data }

// Check reports data whose values do not fill its rows and columns.
func (d Data) Check() error {
	if a := d.entries; a == nil || a.Rows < 0 || a.Cols < 0 || len(a.Data) != a.Rows*a.Cols {
		return fmt.Errorf("the values of %q do not fill its rows and columns", d.name)
	}
	return nil
}

func byName(data []Data) (map[string]*array.Array, error) {
	values := make(map[string]*array.Array, len(data))
	for _, d := range data {
		if err := d.Check(); err != nil {
			return nil, err
		}
		values[d.Name()] = d.entries
	}
	return values, nil
}
