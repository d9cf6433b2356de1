package builtin

import (
	"math/rand/v2"

	"gdsh/internal/base/memory"
	"gdsh/internal/interp/eval"
	"gdsh/internal/ir/array"
	"gdsh/internal/ir/graph"
	"gdsh/internal/linalg/simd"
)

func randoms() []eval.Builtin {
	return []eval.Builtin{{
		Signature: "random(shape?, seed=)", Group: constructorGroup, Run: draw((*rand.Rand).Float64),
		Doc:     "Random numbers spread evenly from 0 to 1. A script draws the same ones each time it runs.",
		Example: "random(3, seed=1)",
	}, {
		Signature: "normal(shape?, seed=)", Group: constructorGroup, Run: draw((*rand.Rand).NormFloat64),
		Doc:     "Random numbers with mean 0 and standard deviation 1.",
		Example: "normal([2, 2], seed=1)",
	}, {
		Signature: "permutation(n, seed=)", Group: constructorGroup, Run: permutation,
		Doc:     "The numbers from 0 to n - 1 in random order, to shuffle rows by: t[permutation(len(t))].",
		Example: "permutation(5, seed=1)",
	}}
}

// knownShape evaluates the shape to draw, which is that of a number if none is given.
func knownShape(c *eval.Call) (graph.Shape, error) {
	if len(c.Args) == 0 {
		return graph.Shape{}, nil
	}
	shape, err := shapeArg(c, c.Args[0])
	if err == nil && !shape.Known() {
		err = c.Args[0].Errorf("%s needs a known size", c.Name())
	}
	if err != nil {
		return shape, err
	}
	return shape, memory.Reserve(shape.Len())
}

func draw(next func(*rand.Rand) float64) func(*eval.Call) (eval.Value, error) {
	return func(c *eval.Call) (eval.Value, error) {
		shape, err := knownShape(c)
		if err != nil {
			return nil, err
		}
		source, err := c.Random()
		if err != nil {
			return nil, err
		}
		drawn := shape.Array(simd.Make[float64](shape.Len()))
		for i := range drawn.Data {
			drawn.Data[i] = next(source)
			if i%pollEvery == 0 && c.Context().Err() != nil {
				return nil, c.Context().Err()
			}
		}
		return eval.Numbers(drawn, ""), nil
	}
}

// pollEvery is how many draws pass between looks for an interrupt.
const pollEvery = 1 << 16

func permutation(c *eval.Call) (eval.Value, error) {
	shape, err := knownShape(c)
	if err != nil {
		return nil, err
	}
	if shape.Rank != 1 {
		return nil, c.Args[0].Errorf("this must be a count")
	}
	source, err := c.Random()
	if err != nil {
		return nil, err
	}
	order := simd.Make[float64](shape.Len())
	for i := range order {
		j := source.IntN(i + 1)
		order[i], order[j] = order[j], float64(i)
		if i%pollEvery == 0 && c.Context().Err() != nil {
			return nil, c.Context().Err()
		}
	}
	return eval.Numbers(array.Vector(order), ""), nil
}
