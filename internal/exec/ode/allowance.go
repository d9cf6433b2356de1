package ode

import "math"

// allowed returns the error that a step may make in state i, which changes at about the given rate. No state is held
// to less than what the rounding of the time moves it by, or no step could cross a jump in its rate. Once it has a size
// that allowance is capped, lest a step cross a pole.
func (s *Solver) allowed(i int, rate float64) (_ float64, isFading bool) {
	size := math.Abs(s.y[i])
	if next := math.Abs(s.next[i]); next > size {
		size = next
	}
	const mostDrift = 1 << 12 // times the largest value
	peak, drift := s.peak[i], math.Abs(s.t*rate)
	if drift > mostDrift*peak && peak > s.floor {
		drift = mostDrift * peak
	}
	own, isFading := s.allowedAt(i, size)
	return own + rounding*drift, isFading
}

// allowedAt returns the error that suits state i at a size. No state is held to less than the rounding of its largest
// value, unless it is fading.
func (s *Solver) allowedAt(i int, size float64) (_ float64, isFading bool) {
	held := fadingTolerance * size
	if held >= rounding*s.reached[i] || s.fading.isGivenUp[i] {
		return s.tolerance*size + rounding*s.peak[i], false
	}
	gone := least * max(1, s.peak[i])
	return s.tolerance*size + min(held+gone, rounding*s.peak[i]), held > gone
}

// fading is the control of states that have fallen far below their largest values. They keep half their digits, as
// one that grows again multiplies its error. But what is left of a state may be the rounding of a difference. Then
// shorter steps do not help, and the control of that state is given up.
type fading struct {
	worst      float64 // of the errors of the step under trial, over what is allowed and over its length
	before     float64 // that of the last trial
	state      int     // that has it
	isToBlame  bool    // that state is fading
	rejections int     // of such steps in a row
	isGivenUp  []bool  // by state
	isNoisy    bool    // some state has been
}

const (
	fadingTolerance = 1e-8
	fadingPatience  = 3
)

func (f *fading) weigh(state int, excess float64, isFading bool) {
	if excess > f.worst {
		f.worst, f.state, f.isToBlame = excess, state, isFading
	}
}

// spare is for a state whose error a higher order does not lessen. Once rounding is known to be about, it gives the
// state up if that error matters in a step that barely changes it. Many such states would otherwise hold steps short
// without their being rejected.
func (f *fading) spare(state int, excess, change, size float64) {
	if f.isNoisy && excess > 0.01 && change < size/10 {
		f.isGivenUp[state] = true
	}
}

// note ends a trial.
func (f *fading) note(accepted bool) {
	f.rejections++
	switch {
	case accepted || !f.isToBlame:
		f.rejections = 0
	case f.rejections >= fadingPatience && f.worst > f.before/2:
		f.isGivenUp[f.state], f.isNoisy = true, true
	}
	f.before, f.worst, f.isToBlame = f.worst, 0, false
}
