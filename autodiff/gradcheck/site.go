package gradcheck

import (
	"maps"
	"slices"

	g "gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
	"gdsh/internal/sym/format"
)

// mostSites bounds the places in one line of a formula at which a slip is sought.
const mostSites = 80

// A script is a formula as the user would write it: a line for each name that it uses, and then itself.
type script struct {
	names    []string
	lines    []*g.Node          // one more than names
	meanings map[string]*g.Node // of all names, in the unknowns of f
	trusted  map[g.ID]bool      // the parts of f, which a change made everywhere leaves alone
	formula  *g.Node            // what the lines come to
	size     int                // its nodes
	sites    []*site
}

// newScript returns n in the user's names. The lines of the trusted names are left out.
func (p *exercise) newScript(n *g.Node, trusted *script) *script {
	s := &script{meanings: map[string]*g.Node{}, trusted: map[g.ID]bool{}}
	for _, name := range p.names {
		s.meanings[name.Text] = name.Formula
	}
	body, definitions := p.used.Split(n)
	if last := len(definitions) - 1; last >= 0 && body.IsVarNamed(definitions[last].Text) {
		body, definitions = definitions[last].Formula, definitions[:last]
	}
	for _, d := range definitions {
		if trusted == nil || !slices.Contains(trusted.names, d.Text) {
			s.names, s.lines = append(s.names, d.Text), append(s.lines, d.Formula)
		}
	}
	s.lines = append(s.lines, body)
	if trusted != nil {
		for _, part := range g.Order(trusted.lines...) {
			s.trusted[part.ID] = part.Op != op.Index || !part.Args[0].Op.IsLeaf()
		}
	}
	s.formula = s.expand(s.lines)
	s.size = len(g.Order(s.formula))
	s.findSites()
	return s
}

// expand returns the formula of the last of lines, which take the place of the script's own.
func (s *script) expand(lines []*g.Node) *g.Node {
	binding := g.Binding{Values: maps.Clone(s.meanings)}
	for i, name := range s.names {
		binding.Values[name] = g.Substitute(binding, lines[i])[0]
	}
	return g.Substitute(binding, lines[len(s.names)])[0]
}

// meaning returns a formula that may use names in the unknowns of f.
func (s *script) meaning(n *g.Node) *g.Node {
	return g.Substitute(g.Binding{Values: s.meanings}, n)[0]
}

// A site is one occurrence of a node in a script, or all its occurrences.
type site struct {
	script     *script
	node       *g.Node
	parent     *site
	index      int // among the arguments of the parent, or else among the lines
	everywhere bool
}

// findSites lists the last line first, each line outermost first, and then the nodes that occur several times.
func (s *script) findSites() {
	for line, root := range slices.Backward(s.lines) {
		s.sites = append(s.sites, sitesUnder(&site{script: s, node: root, index: line})...)
	}
	count := map[g.ID]int{}
	for _, at := range s.sites {
		if at.node.Op == op.Number || at.parent == nil || s.trusted[at.parent.node.ID] {
			continue
		}
		count[at.node.ID]++
		if count[at.node.ID] == 2 {
			all := *at
			all.everywhere = true
			s.sites = append(s.sites, &all)
		}
	}
}

func sitesUnder(root *site) []*site {
	sites := []*site{root}
	for i := 0; i < len(sites) && len(sites) < mostSites; i++ {
		for k, arg := range sites[i].node.Args {
			sites = append(sites, &site{script: root.script, node: arg, parent: sites[i], index: k})
		}
	}
	return sites[:min(len(sites), mostSites)]
}

// put returns the lines of the script with n at the site, or nil if its shape does not fit there.
func (s *site) put(n *g.Node) []*g.Node {
	if s.parent != nil && s.parent.node.Op.IsElementwise() && !s.everywhere {
		args := replaced(s.parent.node.Args, s.index, n)
		if !canJoin(args) {
			return nil
		}
		return s.parent.put(g.Rebuild(s.parent.node, args))
	}
	if !s.fits(n) {
		return nil
	}
	n, lines := g.Broadcast(n, s.node.Shape), s.script.lines
	switch {
	case s.everywhere:
		isOpen := func(m *g.Node) bool { return m.Same(s.node) || !s.script.trusted[m.ID] }
		return g.Transform(lines, g.OrderWithin(isOpen, lines...), func(m *g.Node, args []*g.Node) *g.Node {
			if m.Same(s.node) {
				return n
			}
			return g.Rebuild(m, args)
		})
	case s.parent == nil:
		return replaced(lines, s.index, n)
	}
	return s.parent.put(g.Rebuild(s.parent.node, replaced(s.parent.node.Args, s.index, n)))
}

func replaced(nodes []*g.Node, i int, by *g.Node) []*g.Node {
	return slices.Replace(slices.Clone(nodes), i, i+1, by)
}

// fits reports whether n can stand at the site, or multiply what is there.
func (s *site) fits(n *g.Node) bool {
	joined, ok := s.node.Shape.Join(n.Shape)
	return ok && joined == s.node.Shape
}

// sees reports whether n can stand in the line of the site, as it cannot if it rests on the name which that defines.
func (s *site) sees(n *g.Node) bool {
	names, line := s.script.names, s.line()
	if s.everywhere || line == len(names) {
		return true
	}
	barred := []string{names[line]}
	isBarred := func(v *g.Node) bool { return slices.Contains(barred, v.Name) }
	for i := line + 1; i < len(names); i++ {
		if slices.ContainsFunc(g.Vars(s.script.lines[i]), isBarred) {
			barred = append(barred, names[i])
		}
	}
	return !slices.ContainsFunc(g.Vars(n), isBarred)
}

func (s *site) line() int {
	for s.parent != nil {
		s = s.parent
	}
	return s.index
}

// isWhole reports whether the site is the whole formula.
func (s *site) isWhole() bool { return s.parent == nil && s.index == len(s.script.names) }

func (s *site) isUnder(o op.Op) bool { return s.parent != nil && s.parent.node.Op == o }

// isTerm reports whether the site is a term of a sum or a branch of where.
func (s *site) isTerm() bool { return s.isUnder(op.Add) || s.isUnder(op.Where) && s.index > 0 }

// isOuterTerm reports whether the site is a term of its whole line, constant factors aside.
func (s *site) isOuterTerm() bool {
	for above := s.parent; above != nil; above = above.parent {
		others := slices.Delete(slices.Clone(above.node.Args), s.index, s.index+1)
		isMultiple := above.node.Op == op.Mul && !slices.ContainsFunc(others, (*g.Node).HasVar)
		if above.node.Op != op.Add && !isMultiple {
			return false
		}
		s = above
	}
	return true
}

// text returns those of lines that differ from others, or the last if none does.
func (s *script) text(lines, others []*g.Node) (texts []string) {
	for i, name := range s.names {
		if !lines[i].Same(others[i]) {
			texts = append(texts, format.Text(g.Var(name, g.Shape{}))+" = "+formulaText(lines[i]))
		}
	}
	if last := len(s.names); len(texts) == 0 || !lines[last].Same(others[last]) {
		texts = append(texts, formulaText(lines[last]))
	}
	return texts
}
