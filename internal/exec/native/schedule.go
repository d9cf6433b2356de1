package native

import "slices"

// operands returns the places of the registers that in reads.
func (in *Instruction) operands() []*int32 {
	switch in.Code {
	case Move, Sqrt, Unary:
		return []*int32{&in.A}
	case Select:
		return []*int32{&in.A, &in.B, &in.C}
	}
	return []*int32{&in.A, &in.B}
}

// scheduled returns l with each result in a register of its own, and used as soon as it can be. Few results are then
// live at a time. The compiler keeps this order, and a result that it spills to memory delays the whole next step.
func (l Loop) scheduled() *Loop {
	first, latest := int32(l.pointLen()+len(l.Constants)), make([]int32, l.Registers)
	for r := range first {
		latest[r] = r
	}
	tape := slices.Clone(l.Tape)
	users, awaited := make([][]int, len(tape)), make([]int, len(tape))
	var sources []int // the instructions that read no result
	for i := range tape {
		in := &tape[i]
		for _, r := range in.operands() {
			*r = latest[*r]
			if *r >= first {
				users[*r-first] = append(users[*r-first], i)
				awaited[i]++
			}
		}
		if awaited[i] == 0 {
			sources = append(sources, i)
		}
		latest[in.To], in.To = first+int32(i), first+int32(i)
	}
	l.Tape, l.Next, l.Registers = nil, slices.Clone(l.Next), int(first)+len(tape)
	var emit func(i int)
	emit = func(i int) {
		l.Tape = append(l.Tape, tape[i])
		for _, user := range users[i] {
			awaited[user]--
			if awaited[user] == 0 {
				emit(user)
			}
		}
	}
	for _, i := range sources {
		emit(i)
	}
	for state, next := range l.Next {
		l.Next[state] = latest[next]
	}
	if l.Stop != NoStop {
		l.Stop = latest[l.Stop]
	}
	return &l
}
