package quadrature

import (
	"math"
)

// A panel is the points at unit*v from the end of a half, or if it is geometric at unit*2^v, for v from low to high.
type panel struct {
	unit, low, high float64
	geometric       bool
	estimate
}

// maxPanels bounds the bisection of one half.
const maxPanels = 1 << 15

// refine bisects panels until their sum is accurate or they are too many. Each round takes those whose error is
// within a factor of the largest, which needs no heap and makes few more panels than taking only the worst.
func (h *half) refine(panels []panel, scale float64) estimate {
	for i := range panels {
		h.apply(&panels[i])
	}
	for {
		var total estimate
		var worst float64
		for _, p := range panels {
			total, worst = total.plus(p.estimate), max(worst, p.err)
		}
		// Many panels that still miss the aim are likely to be measuring the integrand's rounding.
		allowed := h.in.aim * max(total.size, scale, math.Abs(total.value)*min(float64(len(panels))/2, 100))
		if !(total.err > allowed && total.size <= math.MaxFloat64) || len(panels) >= maxPanels {
			return total
		}
		for i, left := range panels {
			if left.err < worst/4 {
				continue
			}
			right := left
			left.high = left.low/2 + left.high/2
			right.low = left.high
			if left.high == left.low || right.low == right.high {
				return total
			}
			h.apply(&left)
			h.apply(&right)
			panels[i] = left
			panels = append(panels, right)
		}
	}
}

// rule has the nodes from 1 to 0 of Kronrod's rule of 21 points, with their weights in it and in Gauss's of 10.
var rule = [...]struct{ node, kronrod, gauss float64 }{
	{0.995657163025808080735527280689003, 0.011694638867371874278064396062192, 0},
	{0.973906528517171720077964012084452, 0.032558162307964727478818972459390, 0.066671344308688137593568809893332},
	{0.930157491355708226001207180059508, 0.054755896574351996031381300244580, 0},
	{0.865063366688984510732096688423493, 0.075039674810919952767043140916190, 0.149451349150580593145776339657697},
	{0.780817726586416897063717578345042, 0.093125454583697605535065465083366, 0},
	{0.679409568299024406234327365114874, 0.109387158802297641899210590325805, 0.219086362515982043995534934228163},
	{0.562757134668604683339000099272694, 0.123491976262065851077958109831074, 0},
	{0.433395394129247190799265943165784, 0.134709217311473325928054001771707, 0.269266719309996355091226921569469},
	{0.294392862701460198131126603103866, 0.142775938577060080797094273138717, 0},
	{0.148874338981631210884826001129720, 0.147739104901338491374841515972068, 0.295524224714752870173815619188338},
	{0, 0.149445554002916905664936468389821 / 2, 0}, // counted from both sides
}

// apply gives p its estimate.
func (h *half) apply(p *panel) {
	center, radius := p.low/2+p.high/2, p.high/2-p.low/2
	at := func(v float64) float64 {
		if !p.geometric {
			return h.at(p.unit*v) * math.Abs(p.unit)
		}
		d := p.unit * math.Exp2(v)
		return h.at(d) * math.Abs(d) * math.Ln2
	}
	var values [len(rule)][2]float64
	var kronrod, gauss, size, spread float64
	for i, r := range rule {
		a, b := at(center-radius*r.node), at(center+radius*r.node)
		values[i] = [2]float64{a, b}
		kronrod, gauss, size = kronrod+r.kronrod*(a+b), gauss+r.gauss*(a+b), size+r.kronrod*(math.Abs(a)+math.Abs(b))
	}
	for i, r := range rule {
		spread += r.kronrod * (math.Abs(values[i][0]-kronrod/2) + math.Abs(values[i][1]-kronrod/2))
	}
	// The difference is the error of the lower rule. QUADPACK's estimate of that of the higher is its power 1.5.
	err := math.Abs(kronrod - gauss)
	if share := 200 * err / spread; spread > 0 {
		err = spread * min(1, share*math.Sqrt(share))
	}
	p.estimate = estimate{radius * kronrod, radius * size, radius * err}
}
