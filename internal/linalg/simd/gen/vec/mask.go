package vec

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// Mask holds a truth value for each lane of each strand.
type Mask struct {
	f       *File
	strands []reg.Register
}

// Relation is a comparison, numbered as VCMPPD numbers it.
type Relation uint8

// The relations whose names begin with Not hold where either side is NaN, and the others do not.
const (
	Equal      Relation = 0x00
	NotEqual   Relation = 0x04
	Less       Relation = 0x11
	LessEq     Relation = 0x12
	NotLess    Relation = 0x15
	NotGreater Relation = 0x1a
	Greater    Relation = 0x1e
)

func (m Mask) at(i int) reg.Register { return m.strands[i%len(m.strands)] }

func (f *File) eachMask(strands int, set func(i int, dst reg.Register)) Mask {
	m := Mask{f, make([]reg.Register, strands)}
	for i := range m.strands {
		m.strands[i] = f.maskRegister(f)
		set(i, m.strands[i])
	}
	return m
}

// Compare returns where v stands in relation r to w.
func (v Vec) Compare(r Relation, w Vec) Mask {
	return v.f.eachMask(max(v.Len(), w.Len()), func(i int, dst reg.Register) {
		v.f.VCMPPD(operand.U8(r), w.at(i), v.at(i), dst)
	})
}

// Is returns where v stands in relation r to the number c.
func (v Vec) Is(r Relation, c float64) Mask { return v.Compare(r, v.f.Const(c)) }

// Select returns yes where m holds, and no elsewhere.
func (m Mask) Select(yes, no Vec) Vec {
	return m.f.each(max(len(m.strands), yes.Len(), no.Len()), func(i int, dst reg.VecVirtual) {
		m.f.blend(m.f, m.at(i), yes.at(i), no.at(i), dst)
	})
}

// Keep returns v where m holds, and 0 elsewhere.
func (m Mask) Keep(v Vec) Vec {
	return m.f.each(max(len(m.strands), v.Len()), func(i int, dst reg.VecVirtual) {
		m.f.keep(m.f, m.at(i), v.at(i), dst)
	})
}

// SelectBySign returns yes where the top bit of v is set, and no elsewhere.
func (v Vec) SelectBySign(yes, no Vec) Vec { return v.f.signs(v).Select(yes, no) }

// JumpIfAny goes to target if m holds in any lane.
func (m Mask) JumpIfAny(target operand.LabelRef) {
	m.f.testMasks(m.f, m.strands)
	m.f.JNZ(target)
}

// Either computes general if any lane of the masks holds, and otherwise the cheaper ordinary. The two must agree
// bit for bit where no mask holds, or a result would depend on its neighbours.
func (f *File) Either(unusual []func() Mask, general, ordinary func() Vec) Vec {
	slow, done := f.NewLabel("general"), f.NewLabel("join")
	for _, mask := range unusual {
		mask().JumpIfAny(slow)
	}
	result := ordinary()
	f.JMP(done)
	f.Place(slow)
	result.Set(general())
	f.Place(done)
	return result
}

// Repeat runs body, and again for as long as the mask that it returns holds in any lane.
// Further runs must leave the other lanes as they are, or a result would depend on its neighbours.
func (f *File) Repeat(body func() Mask) {
	again := f.NewLabel("repeat")
	f.Place(again)
	body().JumpIfAny(again)
}

// Part is the leading lanes of a vector. Loads and stores through it touch no memory beyond them.
type Part struct {
	mask  Mask
	count reg.Register
}

// Leading returns the first count lanes, for 0 <= count <= Lanes. The register must keep its value until a Store.
func (f *File) Leading(count reg.Register) Part {
	lane, limit := f.Ramp(1), f.Spread(count)
	return Part{f.eachMask(1, func(_ int, dst reg.Register) { f.VPCMPGTQ(lane.at(0), limit.at(0), dst) }), count}
}

// Load is like File.Load, with zeros in the other lanes.
func (p Part) Load(at ...operand.Mem) Vec {
	f := p.mask.f
	return f.each(len(at), func(i int, dst reg.VecVirtual) { f.loadPart(p, at[i], dst) })
}

// Store writes the part, which must not be empty, of a single strand.
func (p Part) Store(v Vec, at operand.Mem) { v.f.storePart(p, v.at(0), at) }
