package vec

// Operations that work across strands or lanes.

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// FoldStrands combines the strands of v into one, as a balanced tree.
func (v Vec) FoldStrands(combine func(a, b Vec) Vec) Vec {
	if v.Len() == 1 {
		return v
	}
	left, right := Vec{v.f, v.strands[:v.Len()/2]}, Vec{v.f, v.strands[v.Len()/2:]}
	return combine(left.FoldStrands(combine), right.FoldStrands(combine))
}

// FoldLanes combines the lanes of each strand, and leaves the result in all of them.
func (v Vec) FoldLanes(combine func(a, b Vec) Vec) Vec {
	const swapNeighbours = 0b01010101
	return combine(v, v.immediate(v.f.VPERMILPD, swapNeighbours)).foldPairs(combine)
}

func (v Vec) foldPairs(combine func(a, b Vec) Vec) Vec {
	for distance := 2; distance < v.f.Lanes(); distance *= 2 {
		v = combine(v, v.f.swap(v, distance))
	}
	return v
}

// StoreSums writes the sum of the lanes of each strand to successive entries. It adds in the order of FoldLanes,
// but takes strands in pairs, which halves the work.
func (v Vec) StoreSums(at operand.Mem) {
	for i := 0; i+1 < v.Len(); i += 2 {
		a, b := v.Strand(i), v.Strand(i+1)
		sums := a.binary(v.f.VUNPCKLPD, b).Add(a.binary(v.f.VUNPCKHPD, b)).foldPairs(Vec.Add)
		v.f.VMOVUPD(sums.at(0).AsX(), at.Offset(EntrySize*i))
	}
	if last := v.Len() - 1; last%2 == 0 {
		v.Strand(last).FoldLanes(Vec.Add).StoreFirst(at.Offset(EntrySize * last))
	}
}

// Columns takes the strands of v as a row-major matrix with a row per lane, and returns a strand for each column.
// The number of strands must be 2 or odd.
func (v Vec) Columns() Vec {
	columns := make([]Vec, v.Len())
	for c := range columns {
		switch v.Len() {
		case 1:
			columns[c] = v
		case 2:
			columns[c] = v.columnOfTwo(c)
		default:
			columns[c] = v.columnOfOdd(c)
		}
	}
	return Join(columns...)
}

// columnOfTwo unpacks, which alternates between the first and second half of the rows, and then sorts them.
func (v Vec) columnOfTwo(c int) Vec {
	from := make([]int, v.f.Lanes())
	for row := range from {
		from[row] = 2*row%len(from) + 2*row/len(from)
	}
	unpack := []instruction{v.f.VUNPCKLPD, v.f.VUNPCKHPD}[c]
	return v.f.permute(v.Strand(0).binary(unpack, v.Strand(1)), from)
}

// columnOfOdd relies on the entries of a column lying in different lanes, so that one vector can collect them.
func (v Vec) columnOfOdd(c int) Vec {
	from, lanes := make([]int, v.f.Lanes()), make([]uint8, v.Len())
	for row := range from {
		entry := row*v.Len() + c
		from[row] = entry % len(from)
		lanes[entry/len(from)] |= 1 << from[row]
	}
	collected := v.Strand(0)
	for i := 1; i < v.Len(); i++ {
		collected = v.f.merge(collected, v.Strand(i), lanes[i])
	}
	return v.f.permute(collected, from)
}

// TransposeSquare copies the four rows of four entries at from to the columns of the rows at to.
func (f *File) TransposeSquare(to, from []operand.Mem) {
	const half = 2 * EntrySize
	for pair := range 2 {
		even, odd, column := f.YMM(), f.YMM(), f.YMM()
		for i, halves := range []reg.VecVirtual{even, odd} {
			f.VMOVUPD(from[i].Offset(pair*half), halves.AsX())
			f.VINSERTF128(operand.U8(1), from[i+2].Offset(pair*half), halves, halves)
		}
		for i, unpack := range []instruction{f.VUNPCKLPD, f.VUNPCKHPD} {
			unpack(odd, even, column)
			f.VMOVUPD(column, to[2*pair+i])
		}
	}
}
