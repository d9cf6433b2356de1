package quadrature

import (
	"container/heap"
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

// refine bisects the panel of largest error until their sum is accurate, or bisection stops helping.
func (h *half) refine(panels []panel, scale float64) (total estimate) {
	for i := range panels {
		h.apply(&panels[i])
		total = total.plus(panels[i].estimate)
	}
	worst := (*byError)(&panels)
	heap.Init(worst)
	for len(panels) < maxPanels && total.err > aim/10*max(total.size, scale) && total.size <= math.MaxFloat64 {
		whole := panels[0]
		left, right := whole, whole
		left.high = whole.low/2 + whole.high/2
		right.low = left.high
		if left.high == left.low || right.low == right.high {
			break
		}
		h.apply(&left)
		h.apply(&right)
		total = total.plus(left.plus(right.estimate)).plus(estimate{-whole.value, -whole.size, -whole.err})
		panels[0] = left
		heap.Fix(worst, 0)
		panels = append(panels, right)
		heap.Fix(worst, len(panels)-1)
	}
	total = estimate{} // anew, without the rounding of what was taken out
	for _, p := range panels {
		total = total.plus(p.estimate)
	}
	return total
}

// byError is a heap that only grows, by append and Fix.
type byError []panel

func (p *byError) Len() int           { return len(*p) }
func (p *byError) Less(i, j int) bool { return (*p)[i].err > (*p)[j].err }
func (p *byError) Swap(i, j int)      { (*p)[i], (*p)[j] = (*p)[j], (*p)[i] }
func (p *byError) Push(any)           { panic("unused") }
func (p *byError) Pop() any           { panic("unused") }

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
			return h.f(h.end+p.unit*v) * math.Abs(p.unit)
		}
		d := p.unit * math.Exp2(v)
		return h.f(h.end+d) * math.Abs(d) * math.Ln2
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
