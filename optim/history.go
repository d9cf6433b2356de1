package optim

// A history holds at most this many rows and, bar the few rows it always has room for, this many numbers.
const (
	maxHistoryRows    = 10_000
	minHistoryRows    = 4
	maxHistoryNumbers = 1 << 20
)

// History is the path of a run, from its start to its end.
//
// It has a row for every step until it holds 10,000 rows or about a million numbers.
// Past that it keeps every second step, then every fourth and so on, and always the last.
type History struct {
	steps  []int
	values []float64
	points []float64 // one after another
	width  int       // entries in a point
	skip   int       // steps left out between two rows
	next   int       // the next step to keep

	isEstimated bool // values are mean losses of batches: of one at the start, and none at the end
}

// Len returns the number of rows.
func (h *History) Len() int { return len(h.steps) }

// Step returns the number of steps that had been taken at row i.
func (h *History) Step(i int) int { return h.steps[i] }

// Value returns the function's value at row i.
func (h *History) Value(i int) float64 { return h.values[i] }

// At returns the point of row i, which must not be changed.
func (h *History) At(i int) []float64 { return h.points[i*h.width : (i+1)*h.width : (i+1)*h.width] }

// due reports whether record would keep this step. It costs one comparison.
func (h *History) due(step int) bool { return step >= h.next }

// record offers the point reached after a number of steps. Steps are offered in rising order, from 0.
func (h *History) record(step int, x []float64, value float64) {
	if h.due(step) {
		h.keep(step, x, value)
	}
}

// finish records the end of the run, in place of any rows from that step on.
func (h *History) finish(step int, x []float64, value float64) {
	rows := h.Len()
	for rows > 0 && h.steps[rows-1] >= step {
		rows--
	}
	h.truncate(rows)
	h.add(step, x, value)
}

func (h *History) keep(step int, x []float64, value float64) {
	h.add(step, x, value)
	// One row is left free for the end.
	if h.Len() >= rowLimit(len(x)) {
		h.thin()
	}
	h.next = h.steps[h.Len()-1] + h.skip + 1
}

func rowLimit(width int) int {
	return max(minHistoryRows, min(maxHistoryRows, maxHistoryNumbers/width))
}

func (h *History) add(step int, x []float64, value float64) {
	h.width = len(x)
	h.steps = append(h.steps, step)
	h.values = append(h.values, value)
	if len(h.points)+len(x) > cap(h.points) {
		// This copies far less than append's own gentle growth of large slices.
		rows := max(h.Len(), min(8*h.Len(), rowLimit(len(x))))
		h.points = append(make([]float64, 0, rows*len(x)), h.points...)
	}
	h.points = append(h.points, x...)
}

// thin drops every second row.
func (h *History) thin() {
	rows := (h.Len() + 1) / 2
	for i := range rows {
		h.steps[i], h.values[i] = h.steps[2*i], h.values[2*i]
		copy(h.At(i), h.At(2*i))
	}
	h.truncate(rows)
	h.skip = 2*h.skip + 1
}

func (h *History) truncate(rows int) {
	h.steps, h.values, h.points = h.steps[:rows], h.values[:rows], h.points[:rows*h.width]
}
