package problem

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"

	"gdsh/internal/exec/vm"
	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
	"gdsh/internal/sym/format"
)

// maxVariables bounds the entries of a point, of which a solver keeps dozens.
const maxVariables = 10_000_000

// Check returns an error unless f is a number that depends on parameters of known sizes and meets no missing value.
func Check(ctx context.Context, f *graph.Function) error {
	if f == nil || f.Body() == nil {
		return errors.New("there is no function to work on")
	}
	if shape := f.Body().Shape; !shape.IsScalar() {
		kind := "a vector of " + shape.String()
		if shape.Rank == 2 {
			kind = "a " + shape.String() + " matrix"
		}
		return fmt.Errorf("the function gives %s, but must give one number; reduce it with sum, mean or norm", kind)
	}
	if sizes := graph.LeastSizes(append([]*graph.Node{f.Body()}, f.Params()...)...); len(sizes) > 0 {
		return fmt.Errorf("the size %s has no value; declare the variables with sizes that are numbers, as in f(x[3])",
			slices.Min(slices.Collect(maps.Keys(sizes))))
	}
	if f.Len() == 0 {
		return errors.New("the function has no variables; a name that has a value is not one, unless sym declares it")
	}
	if f.Len() > maxVariables {
		return fmt.Errorf("%d variables are too many: the limit is %d", f.Len(), maxVariables)
	}
	return checkPresent(ctx, f.Guards())
}

// checkPresent returns an error if a missing value is used whatever the point.
func checkPresent(ctx context.Context, guards []graph.Guard) error {
	for _, g := range guards {
		if g.Need != graph.NeedPresent || !g.Holds().IsClosed() {
			continue
		}
		holds, err := vm.Evaluate(ctx, g.Holds())
		if err != nil {
			return err
		}
		if at := slices.Index(holds.Data, 0); at >= 0 {
			return missingError(g, at/holds.Cols)
		}
	}
	return nil
}

func missingError(g graph.Guard, row int) error {
	name := g.Text
	if name == "" && g.Arg.Op == op.Data && g.Arg.Name != "" {
		name = format.Text(g.Arg)
	}
	example := "t[not missing(t.x)]"
	if column := regexp.MustCompile(`^([\pL_][\pL\pN_]*)(\.|\[")`).FindStringSubmatch(name); column != nil {
		example = fmt.Sprintf("%s[not missing(%s)]", column[1], name)
	}
	if name == "" {
		name = "the data"
	}
	return fmt.Errorf("%s has a missing value in row %d; leave such rows out first, as in %s", name, row, example)
}
