package graph

// Table maps IDs to values. Its zero value is empty. Unlike a map it need not hash
// an ID again, which matters in passes that look up every node of a large graph. The zero ID is no key.
type Table[V any] struct {
	slots []tableSlot[V] // open addressing; the zero ID marks a free slot
	count int
}

type tableSlot[V any] struct {
	value V
	id    ID
}

// Len returns the number of entries.
func (t *Table[V]) Len() int { return t.count }

// Get returns the value for id, if there is one.
func (t *Table[V]) Get(id ID) (value V, ok bool) {
	if t.count == 0 {
		return value, false
	}
	slot := t.find(id)
	return slot.value, slot.id == id
}

// Set stores the value for id.
func (t *Table[V]) Set(id ID, value V) {
	slot, _ := t.reserve(id)
	*slot = value
}

// reserve returns where the value for id is kept until the next entry is added, and whether there was one before.
func (t *Table[V]) reserve(id ID) (value *V, existed bool) {
	if 2*t.count >= len(t.slots) {
		t.grow()
	}
	slot := t.find(id)
	existed = slot.id == id
	if !existed {
		slot.id = id
		t.count++
	}
	return &slot.value, existed
}

// find returns the slot that holds id, or else the free one that would.
func (t *Table[V]) find(id ID) *tableSlot[V] {
	for i := id[0]; ; i++ {
		if slot := &t.slots[i&uint64(len(t.slots)-1)]; slot.id == id || slot.id == (ID{}) {
			return slot
		}
	}
}

func (t *Table[V]) grow() {
	old := t.slots
	t.slots = make([]tableSlot[V], max(16, 4*len(old)))
	for _, slot := range old {
		if slot.id != (ID{}) {
			*t.find(slot.id) = slot
		}
	}
}
