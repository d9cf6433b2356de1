package vm

import "gdsh/internal/ir/op"

// callCost is what exp, log and their like cost, in multiplications.
const callCost = 16

// entryCost returns the rough cost of one entry of an apply value.
func entryCost(v *value) int {
	switch {
	case v.code == div, v.code == sqrt:
		return 4
	case v.code != unary && v.code != binary, v.op.IsCondition():
		return 1
	}
	switch v.op {
	case op.Max, op.Min, op.Abs, op.Sign, op.Floor:
		return 1
	case op.Pow, op.Gamma, op.Lgamma, op.Polygamma:
		return 4 * callCost
	}
	return callCost
}

// cost returns the rough number of floating-point operations that v takes.
func cost(v *value) int {
	switch v.kind {
	case constant, data, point, view:
		return 0
	case apply:
		return v.size() * entryCost(v)
	case product, cross:
		return v.args[0].size() * v.cols
	case factored:
		return v.args[0].size() * (v.args[0].rows + v.cols)
	}
	total := v.size()
	for _, arg := range v.args {
		if v.kind != gather {
			total += arg.size()
		}
	}
	return total
}
