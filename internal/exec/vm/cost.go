package vm

// entryCost returns the rough cost of one entry of an apply value.
func entryCost(v *value) int {
	switch v.code {
	case div, sqrt, tanhSlope:
		return 4
	case unary, binary:
		return v.op.Cost()
	}
	return 1
}

// cost returns the rough number of floating-point operations that v takes.
func cost(v *value) int {
	switch v.kind {
	case constant, data, point, kept, view:
		return 0
	case apply:
		return v.size() * entryCost(v)
	case product, cross:
		return v.args[0].size() * v.cols
	case nested:
		return v.routine.cost(v.size())
	case factors:
		if !v.varying {
			return 0
		}
		return v.args[0].size() * (v.args[0].rows/3 + 1)
	case factored:
		return v.args[0].rows * v.size()
	case decomposed:
		return v.size() * v.rows << (2 * (len(v.args) - 1))
	}
	total := v.size()
	for _, arg := range v.args {
		if v.kind != gather {
			total += arg.size()
		}
	}
	return total
}
