package vm

import "slices"

// Sizes in numbers, and work in the units of [Program.Cost].
const (
	blockBudget  = 4096    // what a block should touch, to stay in the first cache
	maxBlockRows = 1024    // by then the cost of calling a kernel has vanished
	minBlockRows = 64      // below this it shows, so a larger cache is the lesser evil
	maxBlockLen  = 1 << 18 // unless a block would outgrow even this

	largeMatrix   = 1 << 16
	productRows   = 256 // so that the pass over such a matrix is a small share of multiplying a block by it
	productBlocks = 4   // but there must be blocks for several cores

	partWork    = 1 << 18 // enough to pay for waking a core
	sharedWork  = 1 << 21 // and for short blocks
	maxParts    = 64
	maxPartials = 1 << 22
	partialWork = 16 // for each number that a part accumulates, so that combining them is a small share
)

// eachOperand calls f on each slot that k reads.
func (k *kernel) eachOperand(f func(slot *int32)) {
	for _, s := range [...]*int32{&k.x, &k.y, &k.z} {
		if *s != none {
			f(s)
		}
	}
	if k.operands != nil {
		for i := range k.pieces {
			f(&k.pieces[i])
		}
	}
}

// pack lets results that are never alive together share a slot of scratch, and sizes the blocks to fit.
func (s *stage) pack(work int) {
	lastUse := make([]int, len(s.slots))
	for i := range s.kernels {
		s.kernels[i].eachOperand(func(slot *int32) { lastUse[*slot] = i })
	}
	p := packer{old: s.slots, renamed: make([]int32, len(s.slots)), free: map[int][]int32{}}
	for i := range s.kernels {
		k := &s.kernels[i]
		var dead []int32
		k.eachOperand(func(slot *int32) {
			old := *slot
			*slot = p.rename(old)
			if lastUse[old] == i && p.old[old].space == inScratch {
				dead, lastUse[old] = append(dead, *slot), none
			}
		})
		if k.form < foldBlock {
			p.release(dead)
			dead = nil
		}
		if k.dst != none {
			k.dst = p.rename(k.dst)
		}
		p.release(dead)
	}
	s.slots = p.slots
	s.layOutScratch(work)
}

type packer struct {
	old, slots []slot
	renamed    []int32         // one more than the new index of each old slot, or 0
	free       map[int][]int32 // by width
}

func (p *packer) rename(old int32) int32 {
	if p.renamed[old] == 0 {
		s := p.old[old]
		if free := p.free[s.width]; s.space == inScratch && len(free) > 0 {
			p.renamed[old], p.free[s.width] = free[len(free)-1]+1, free[:len(free)-1]
		} else {
			p.slots = append(p.slots, s)
			p.renamed[old] = int32(len(p.slots))
		}
	}
	return p.renamed[old] - 1
}

func (p *packer) release(slots []int32) {
	for _, s := range slots {
		width := p.slots[s].width
		p.free[width] = append(p.free[width], s)
	}
}

func (s *stage) layOutScratch(work int) {
	width, widest := 1, 1
	for _, at := range s.slots {
		if at.space != inTotal {
			width, widest = width+at.width, max(widest, at.width)
		}
	}
	least := minBlockRows
	if !slices.ContainsFunc(s.kernels, wantsManyRows) { // then long rows alone hide the cost of a call
		least = min(least, ceilDiv(maxBlockRows, widest))
	}
	rows := min(max(blockBudget/width, least), maxBlockRows, max(maxBlockLen/width, 1))
	if slices.ContainsFunc(s.kernels, s.meetsLargeMatrix) {
		rows = max(rows, min(productRows, s.rows/productBlocks))
	}
	if rows > 4*cacheLine {
		rows -= rows % (4 * cacheLine)
	}
	if blocks := ceilDiv(s.rows, rows); blocks < maxParts && s.rows >= minBlockRows/2 && work >= sharedWork {
		rows = roundUp(ceilDiv(s.rows, roundUp(blocks, 2)), 2) // so few must be alike, or a core is left idle
	}
	s.blockRows = min(rows, s.rows)
	for i := range s.slots {
		if at := &s.slots[i]; at.space == inScratch {
			at.offset = s.scratchLen
			s.scratchLen += roundUp(s.blockRows*at.width, cacheLine)
		}
	}
}

// wantsManyRows reports whether k gains from many rows at once: as a product does, and a transposition.
func wantsManyRows(k kernel) bool {
	return k.form == productBlock || k.form == crossBlocks || k.form == loadBlock && k.window.colStride > 1
}

// meetsLargeMatrix reports whether k takes each block through a matrix that is too large for the second cache.
func (s *stage) meetsLargeMatrix(k kernel) bool {
	return k.form == productBlock && k.window.cols > 1 && k.window.rows*k.window.cols > largeMatrix ||
		k.form == crossBlocks && s.slots[k.x].width > 1 && s.slots[k.y].width > 1 && s.slots[k.dst].width > largeMatrix
}

// divide cuts the rows into as many parts as the work pays for, that of reading and writing memory included.
func (s *stage) divide(work int) {
	for _, at := range s.slots {
		if at.space != inScratch && at.space != inTotal {
			work += s.rows * at.width
		}
	}
	s.partialLen = roundUp(s.partialLen, cacheLine) // so that cores share no line
	parts := max(1, min(work/partWork, maxParts, max(2, min(maxPartials, work/partialWork)/(s.partialLen+1))))
	s.partRows = roundUp(ceilDiv(s.rows, parts), s.blockRows)
	s.parts = ceilDiv(s.rows, s.partRows)
}
