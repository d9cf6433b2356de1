// Package render draws pictures in the terminal and as PNG, SVG and PDF. It knows only numbers and labels.
//
// A [Picture] is plain data: a stack of panels, each a list of layers. [NewScene] settles its ranges, ticks,
// contours, clipping and thinning, so layers may hold millions of points and any float64. [Scene.Text] then draws
// it in braille, and [Scene.Write] as a file. [Animate] writes a GIF.
//
// For functions, [ChooseRange] and [Around] pick where to look, and [SampleCurve] and [SampleGrid] make the layers.
package render

// A Picture is a title over panels stacked from top to bottom. Drawing never changes it or its slices.
type Picture struct {
	Title  string
	Panels []Panel
	Notes  []string // what the reader must know is missing
	Size   Size     // of a file; if zero, the panels decide
}

// A Size is the width and height of a picture in inches.
type Size struct{ Width, Height float64 }

// A Panel is one pair of axes. Later layers are drawn over earlier ones.
type Panel struct {
	X, Y   Axis
	Layers []Layer
	// Strip makes this a short panel that shares the x axis of the one above, as for residuals. Its X is ignored.
	Strip bool
	// Surface, unless empty, shows the contours as a surface with the other layers on it, and names its height.
	Surface string
}

// An Axis says how one coordinate is shown.
type Axis struct {
	Label string
	Log   bool  // values that are not positive are left out, and the picture says how many
	Whole bool  // ticks fall on whole numbers only, as for steps
	View  Range // if zero, and at an end that is infinite, the axis fits the layers
	Unit  Unit
}

// A Unit says what the numbers on an axis stand for.
type Unit int

// The units.
const (
	Plain Unit = iota
	Dates      // seconds since 1970 began
	Clock      // seconds since 0:00:00
)

// Kind says how a layer is drawn.
type Kind int

// The kinds of layer. Lines break at NaN and at infinities.
const (
	Line     Kind = iota // X and Y joined up
	Dashed               // a dashed Line
	Path                 // a Line with a mark at each point
	Points               // a mark at each point, with error bars if there is Err
	Start                // rings, for where runs begin
	End                  // stars, for where runs end
	Level                // a horizontal reference line at each Y
	Upright              // a vertical reference line at each X
	Band                 // shading from Y up to Upper, either of which may be infinite
	Bars                 // from 0 to each Y, between the edges X, of which there is one more
	Region               // shading where Grid is not above 0
	Contours             // contour lines of Grid, shaded between in files
)

// A Layer is one series of a panel. Entries of X or Y that lack a partner are ignored.
type Layer struct {
	Kind  Kind
	Label string // its entry in the legend, which layers of one group and label share; none if empty
	// Group, unless 0, gives all layers of the picture with that number one colour and shape of mark.
	// A layer with no group gets its own, except that Start, End and reference lines are then neutral.
	Group     int
	X, Y      []float64
	Upper     []float64 // of a Band
	Err, XErr []float64 // half the height and half the width of each error bar
	// Continuous says that X and Y only sample a line, which is straight between them in their own units.
	// So a logarithmic axis bends it, and does not count its samples among the points left off.
	Continuous bool
	Focus      Range     // unless zero, the y axis fits this instead of Y, which may run off to a pole
	Steps      []float64 // if the layer grows in an animation, the step at which each point appears
	Grid       *Grid
}

// FixedGroup returns the nth of the groups, from 0, that have the same colour in every picture.
func FixedGroup(n int) int { return -1 - n }

// Trail returns the layers of a path with its start and end marked, all in one group. It grows by the steps.
func Trail(label string, group int, xs, ys, steps []float64) []Layer {
	n := min(len(xs), len(ys), len(steps))
	if n == 0 {
		return nil
	}
	return []Layer{
		{Kind: Path, Label: label, Group: group, X: xs, Y: ys, Steps: steps},
		{Kind: Start, Label: "start", Group: group, X: xs[:1], Y: ys[:1]},
		{Kind: End, Label: "end", Group: group, X: xs[n-1 : n], Y: ys[n-1 : n], Steps: steps[n-1 : n]},
	}
}
