package parallel

import "sync/atomic"

// Shares deals out the parts of work that is done again and again. Each worker has the same run of them every time, so
// that their data stays in its cache, and helps the others once that is done.
type Shares []share

type share struct {
	next atomic.Int64
	end  int64
	_    [48]byte // so that no two share a cache line
}

// Deal divides so many parts among the workers, of which there is one for each share.
func (s Shares) Deal(parts int) {
	for i := range s {
		s[i].next.Store(int64(i * parts / len(s)))
		s[i].end = int64((i + 1) * parts / len(s))
	}
}

// Take returns a part that no worker has taken, if there is one.
func (s Shares) Take(worker int) (part int, ok bool) {
	for i := range s {
		from := &s[(worker+i)%len(s)]
		if from.next.Load() >= from.end {
			continue
		}
		if part := from.next.Add(1) - 1; part < from.end {
			return int(part), true
		}
	}
	return 0, false
}
