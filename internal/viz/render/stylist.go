package render

import "slices"

// A stylist hands out colours, shapes and line numbers to groups in order of first use.
type stylist struct {
	colours       map[int]groupKey
	shapes, lines []groupKey
	loners        int
}

type groupKey struct{ group, loner int }

// newStylist sets aside the colours of fixed groups, which start at the second. The first goes to nothing if there
// are contours, whose shades are too like it.
func newStylist(panels []Panel) *stylist {
	s := &stylist{colours: map[int]groupKey{}}
	for _, panel := range panels {
		for _, l := range panel.Layers {
			if l.Kind == Contours {
				s.colours[0] = groupKey{}
			} else if l.Group < 0 {
				s.colours[-l.Group] = groupKey{group: l.Group}
			}
		}
	}
	return s
}

func (s *stylist) next(l Layer) style {
	st, key := style{kind: l.Kind, colour: neutral}, groupKey{group: l.Group}
	if l.Kind == Contours || l.Group == 0 && l.Kind.depth() != 0 && !l.Kind.isShape() {
		return st
	}
	if l.Group == 0 {
		s.loners++
		key.loner = s.loners
	}
	st.colour = s.colourOf(key)
	switch l.Kind {
	case Path, Points:
		st.shape = rank(&s.shapes, key)
	case Line:
		st.line = rank(&s.lines, key)
	}
	return st
}

func (s *stylist) colourOf(key groupKey) int {
	if key.group < 0 {
		return -key.group
	}
	for colour := 0; ; colour++ {
		if owner, taken := s.colours[colour]; !taken || owner == key {
			s.colours[colour] = key
			return colour
		}
	}
}

// rank is the index of key in seen, to which it is added if new.
func rank(seen *[]groupKey, key groupKey) int {
	if i := slices.Index(*seen, key); i >= 0 {
		return i
	}
	*seen = append(*seen, key)
	return len(*seen) - 1
}
