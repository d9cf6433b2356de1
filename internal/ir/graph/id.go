package graph

import (
	"math"
	"math/big"
	"math/bits"
)

// ID is a 128-bit hash of a node's structure that ignores the order of terms and factors.
// Nodes with one ID are taken to be equal. IDs differ between runs, so never order by them.
type ID [2]uint64

// with returns the hash of id followed by word. For a given word it is a bijection.
func (id ID) with(word uint64) ID {
	a := scramble(id[0] + word + 0x9e3779b97f4a7c15)
	b := scramble(id[1] + bits.RotateLeft64(a, 29))
	return ID{scramble(a ^ b), b}
}

// scramble is the finaliser of SplitMix64.
func scramble(x uint64) uint64 {
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

func (id ID) withID(other ID) ID { return ID{id[0], id[1] ^ other[1]}.with(other[0]).with(0) }

// plus combines hashes in a way that ignores their order.
func (id ID) plus(other ID) ID { return ID{id[0] + other[0], id[1] + other[1]} }

func (id ID) withFloat(x float64) ID { return id.with(math.Float64bits(x)) }

func (id ID) withInt(k *big.Int) ID {
	for _, word := range k.Bits() {
		id = id.with(uint64(word))
	}
	return id.with(uint64(len(k.Bits()) * k.Sign()))
}

func (id ID) withText(text string) ID {
	for i := range len(text) {
		id = id.with(uint64(text[i]))
	}
	return id.with(uint64(len(text)))
}

func (id ID) withDim(d Dim) ID {
	if !d.Known() {
		id = id.withText(d.Name)
	}
	return id.with(uint64(d.N))
}

func (id ID) withShape(s Shape) ID {
	for _, d := range s.Dims[:s.Rank] {
		id = id.withDim(d)
	}
	return id
}

func (id ID) withPlace(p Place) ID {
	for _, span := range p {
		id = id.withDim(span.Start).withDim(span.Count).with(uint64(span.Step))
		if span.Single {
			id = id.with(1)
		}
		var first, second uint64 // sums that stay in registers, of terms that do not wait for each other
		for i, position := range span.List {
			term := scramble(id[0] + uint64(i)<<32 + uint64(position))
			first, second = first+term, second+scramble(id[1]+term)
		}
		id = id.plus(ID{first, second})
	}
	return id
}
