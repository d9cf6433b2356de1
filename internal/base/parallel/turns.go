package parallel

import "sync"

// Turns deals out parts of work whose openings must run in order, one at a time, while the rest of each may overlap.
// A worker has no part until it is its turn, so one that the system has paused meanwhile holds up no other.
type Turns struct {
	turn      sync.Mutex
	next, end int
}

// Deal begins again with so many parts.
func (t *Turns) Deal(parts int) { t.next, t.end = 0, parts }

// Take returns the next part, if there is one, having run its opening.
func (t *Turns) Take(open func(part int)) (part int, ok bool) {
	isMine := false
	spinUntil(func() bool {
		isMine = t.turn.TryLock()
		return isMine
	})
	if !isMine {
		t.turn.Lock()
	}
	defer t.turn.Unlock()
	if t.next == t.end {
		return 0, false
	}
	t.next++
	open(t.next - 1)
	return t.next - 1, true
}
