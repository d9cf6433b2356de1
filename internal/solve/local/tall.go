package local

// A loss with a kink in each of many rows, as least absolute deviations and the hinge loss have, has its minimum on
// about as many kinks as there are variables. So, as Portnoy and Koenker (1997) do, only the rows nearest to their
// kinks keep them, and the others keep the side that they are on. Of a largest entry, only the leading rows are kept.
// That can only lower the function, so a minimum at which every row is on the side assumed is a true one. Otherwise
// more rows are taken in. The sides come from minima with the kinks rounded off, ever less.

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gdsh/internal/ir/analysis"
	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
	"gdsh/internal/solve/diagnose"
	"gdsh/internal/solve/problem"
)

// tallLoss is a sum, or a largest entry, over many more rows than there are variables.
type tallLoss struct {
	node  *graph.Node
	rows  int
	kinks []*graph.Node   // in each row of a sum
	leads problem.Routine // of the first side of each kink over the second; or of the largest entry over each

	assumed []float64 // the leads where the sides were chosen
	kept    []bool    // the rows that stay as they are
}

// firstRows returns how many rows of a tall loss are kept at first. The smoothed minimum is off by the fewer rows the
// less it is smoothed, down to a multiple of the number of variables.
func (s *Solver) firstRows() int { return 50 + 12*s.exact.Len() }

// sidesOf returns the two formulas of which a kink picks one, and 1 if it picks the larger or -1; or else nil.
func sidesOf(n *graph.Node) (a, b, sign *graph.Node) {
	extreme := whereAsExtreme(n)
	switch {
	case n.Op == op.Abs:
		return n.Args[0], graph.Neg(n.Args[0]), graph.One
	case (n.Op == op.Max || n.Op == op.Min) && len(n.Args) == 2:
		a, b, extreme = n.Args[0], n.Args[1], n.Op
	case extreme != op.Where:
		a, b = n.Args[1], n.Args[2]
	}
	if extreme == op.Min {
		return a, b, graph.Int(-1)
	}
	return a, b, graph.One
}

// tallLosses returns those among the objective and the constraints whose kinks can only raise them.
func (s *Solver) tallLosses() (losses []*tallLoss) {
	order, roles := rolesUnder(s.formulas())
	for _, n := range order {
		reduces := n.Op == op.Sum || n.Op == op.Largest
		if !reduces || n.Args[0].Shape.Rank != 1 || n.Args[0].Shape.Len() < 4*s.firstRows() {
			continue
		}
		term := n.Args[0]
		loss, leads := &tallLoss{node: n, rows: term.Shape.Len()}, []*graph.Node{graph.Sub(n, term)}
		usable := roles[n.ID] == raises
		if n.Op == op.Sum {
			inRow := func(m *graph.Node) bool { return m.HasVar() && m.Op.IsElementwise() && m.Shape == term.Shape }
			isSmooth := func(m *graph.Node) bool { return !isKink(m) }
			loss.kinks = slices.DeleteFunc(graph.OrderWithin(inRow, term), isSmooth)
			leads, usable = nil, len(loss.kinks) > 0
		}
		for _, kink := range loss.kinks {
			a, b, sign := sidesOf(kink)
			if a == nil || roles[kink.ID] != raises && sign.Is(1) || roles[kink.ID] != lowers && sign.Is(-1) {
				usable = false
				break
			}
			leads = append(leads, graph.Broadcast(graph.Mul(sign, graph.Sub(a, b)), term.Shape))
		}
		if usable {
			loss.leads, losses = s.exact.Routine(problem.Formulas(leads...)), append(losses, loss)
		}
	}
	return losses
}

// margins returns how far each row is from a kink.
func (l *tallLoss) margins(leads []float64) []float64 {
	margins := slices.Repeat([]float64{math.Inf(1)}, l.rows)
	for i, lead := range leads {
		margins[i%l.rows] = min(margins[i%l.rows], math.Abs(lead))
	}
	return margins
}

// nthLeast returns about the least value that so many entries do not exceed, from an even sample of them.
func nthLeast(entries []float64, count int) float64 {
	const enough = 64 // sampled entries below it
	stride := max(1, count/enough)
	var sample []float64
	for i := 0; i < len(entries); i += stride {
		sample = append(sample, entries[i])
	}
	slices.Sort(sample)
	return sample[min(count/stride, len(sample)-1)]
}

// keepNearest keeps about so many more rows: those with the least margins, and of ties the first.
func (l *tallLoss) keepNearest(leads []float64, count int) {
	margins := l.margins(leads)
	limit, ties := nthLeast(margins, count), count
	for i, margin := range margins {
		if margin == limit && !l.kept[i] {
			ties--
		}
		l.kept[i] = l.kept[i] || margin < limit || margin == limit && ties >= 0
	}
}

// holdsAt reports whether the reduced loss equals the true one at x. If not, it keeps the rows that show it.
func (l *tallLoss) holdsAt(x []float64, count int) bool {
	leads, holds := l.leads.Run(x), true
	if l.kinks == nil {
		holds = false
		for i, lead := range leads {
			holds = holds || lead == 0 && l.kept[i]
		}
		l.keepNearest(leads, count)
		return holds
	}
	for i, lead := range leads {
		if row := i % l.rows; !l.kept[row] && lead != 0 && lead > 0 != (l.assumed[i] > 0) {
			l.kept[row], holds, count = count > 0, false, count-1
		}
	}
	return holds
}

// withKinks returns the terms of the loss with each kink replaced by a function of its number and its sides.
func (l *tallLoss) withKinks(replace func(k int, a, b, sign *graph.Node) *graph.Node) *graph.Node {
	term := l.node.Args
	return graph.Transform(term, graph.Order(term...), func(n *graph.Node, args []*graph.Node) *graph.Node {
		rebuilt := graph.Rebuild(n, args)
		if k := slices.IndexFunc(l.kinks, n.Same); k >= 0 {
			if a, b, sign := sidesOf(rebuilt); a != nil {
				return replace(k, a, b, sign)
			}
		}
		return rebuilt
	})[0]
}

// smoothed returns the loss with its kinks rounded off over a width.
func (l *tallLoss) smoothed(width float64) *graph.Node {
	return graph.Sum(l.withKinks(func(_ int, a, b, sign *graph.Node) *graph.Node {
		rounded := graph.Sqrt(graph.Add(graph.Square(graph.Sub(a, b)), graph.Float(width*width)))
		return graph.Mul(graph.Half, graph.Add(a, b, graph.Mul(sign, rounded)))
	}))
}

// reduced returns the loss with the kinks of the kept rows alone, or as it is if those are most rows.
func (l *tallLoss) reduced() *graph.Node {
	term, left := l.node.Args[0], make([]float64, l.rows)
	var rows []int
	for i, kept := range l.kept {
		left[i] = op.Truth(!kept)
		if kept {
			rows = append(rows, i)
		}
	}
	if 2*len(rows) > l.rows {
		l.kept = slices.Repeat([]bool{true}, l.rows)
		return l.node
	}
	near := graph.Reduce(l.node.Op, analysis.MapRows(l.rows, l.node.Args, analysis.PickRows(rows))[0], graph.All)
	if l.kinks == nil {
		return near
	}
	column := func(entries []float64) *graph.Node { return graph.Data(term.Shape.Array(entries), "") }
	far := l.withKinks(func(k int, a, b, _ *graph.Node) *graph.Node {
		first := make([]float64, l.rows)
		for i := range first {
			first[i] = op.Truth(l.assumed[k*l.rows+i] > 0)
		}
		return graph.Add(b, graph.Mul(column(first), graph.Sub(a, b)))
	})
	return graph.Add(near, graph.Sum(graph.Mul(column(left), far)))
}

// solveTall searches for a minimum of a problem with tall losses.
func (s *Solver) solveTall(ctx context.Context, a Attempt) (Result, error) {
	steps, count := 0, s.firstRows()
	solve := func(maxSteps int, replace func(*tallLoss) *graph.Node) (Result, error) {
		forms := map[graph.ID]*graph.Node{}
		for _, l := range s.tall {
			forms[l.node.ID] = replace(l)
		}
		solver, err := s.restate(ctx, nil, s.Allowed, nil, func(roots []*graph.Node) []*graph.Node {
			roots = withKinksSpelt(roots)
			return graph.Transform(roots, graph.Order(roots...), func(n *graph.Node, args []*graph.Node) *graph.Node {
				return cmp.Or(forms[n.ID], graph.Rebuild(n, args))
			})
		})
		if err != nil {
			return Result{}, err
		}
		r, err := solver.Solve(ctx, Attempt{
			From: a.From, Value: a.Value, MaxSteps: max(1, min(maxSteps, a.MaxSteps-steps)),
			Observe: func(x []float64, _ float64, g []float64) { a.Observe(x, s.exact.Value(x), g) },
		})
		if err == nil {
			steps += r.Steps
			r.Steps, r.Value = steps, s.exact.Value(r.X)
		}
		return r, err
	}
	const narrowing, smoothSteps = 8, 50
	longest := 0
	for _, l := range s.tall {
		l.kept = make([]bool, l.rows)
		if l.kinks != nil {
			longest = max(longest, l.rows)
		}
	}
	for within := longest / 2; within*narrowing > count; within /= narrowing {
		r, err := solve(smoothSteps, func(l *tallLoss) *graph.Node {
			leads := l.leads.Run(a.From)
			if l.kinks == nil {
				l.keepNearest(leads, count)
				return l.reduced()
			}
			return l.smoothed(nthLeast(l.margins(leads), max(within, count/4)))
		})
		if err != nil || r.Outcome == diagnose.Interrupted || steps >= a.MaxSteps {
			return r, err
		}
		if r.Outcome != diagnose.Minimum {
			break
		}
		a.From = r.X
	}
	for _, l := range s.tall {
		l.assumed = slices.Clone(l.leads.Run(a.From))
	}
	for ; ; count *= 2 {
		r, err := solve(a.MaxSteps, func(l *tallLoss) *graph.Node {
			l.keepNearest(l.assumed, count)
			return l.reduced()
		})
		if err != nil || r.Outcome == diagnose.Interrupted || r.Infeasible {
			return r, err
		}
		holds, isWhole := r.Outcome == diagnose.Minimum, true
		for _, l := range s.tall {
			isWhole = isWhole && !slices.Contains(l.kept, false)
			holds = l.holdsAt(r.X, count) && holds
		}
		if holds || isWhole {
			return r, nil
		}
		if steps >= a.MaxSteps {
			r.Outcome, r.Ray = diagnose.OutOfSteps, nil
			return r, nil
		}
	}
}
