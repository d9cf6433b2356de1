package lang_test

import (
	"errors"
	"fmt"
	"log"

	"gdsh/lang"
)

func ExampleParse() {
	script, err := lang.Parse("model.gd", "f(w, v[3]) = 2w² + sum(v)")
	if err != nil {
		log.Fatal(err)
	}
	f := script.Statements[0].(*lang.Define)
	for _, term := range f.Body.(*lang.Chain).Operands {
		fmt.Println(term.Span(), term.Span().Text())
	}
	// Output:
	// model.gd:1:14 2w²
	// model.gd:1:20 sum(v)
}

func ExampleParse_mistake() {
	_, err := lang.Parse("model.gd", "y = 1/2x")
	fmt.Println(err)
	// Output:
	// model.gd:1:5: `1/2x` can be read in two ways
	//   y = 1/2x
	//       ^^^^
	// hint: write `1/(2*x)` or `(1/2)*x`
}

func ExampleParse_incomplete() {
	_, err := lang.Parse("", "A = [[1, 2],")
	fmt.Println(errors.Is(err, lang.ErrIncomplete))
	// Output: true
}

func ExampleInspect() {
	formula, err := lang.ParseExpr("", "θ₀ + θ₁·data.height")
	if err != nil {
		log.Fatal(err)
	}
	lang.Inspect(formula, func(n lang.Node) bool {
		if name, ok := n.(*lang.Name); ok {
			fmt.Println(name.Name)
		}
		return true
	})
	// Output:
	// θ0
	// θ1
	// data
}

func ExampleErrorf() {
	formula, err := lang.ParseExpr("model.gd", "1 + sine(x)")
	if err != nil {
		log.Fatal(err)
	}
	name := formula.(*lang.Chain).Operands[1].(*lang.Call).Func.Span()
	fmt.Println(lang.Errorf(name, "%s has no value", name.Text()).WithHint("did you mean sin?"))
	// Output:
	// model.gd:1:5: sine has no value
	//   1 + sine(x)
	//       ^^^^
	// hint: did you mean sin?
}
