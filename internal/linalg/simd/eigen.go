package simd

// The inner loops of the symmetric eigenproblem.

const (
	// BandHeight is the number of rows that [ReflectBand] takes.
	BandHeight = 8
	// RotateWidth is the length of the rows that [Rotate] takes.
	RotateWidth = 32
)

// ReflectBand adds v@w.T + w@v.T to the last BandHeight rows of a square of len(v) rows, which is a multiple of that.
// They start in band, a stride apart. It sets dots to their product with next, and adds to sums that of their mirror
// image above the diagonal block, so that one pass over a triangle both updates a symmetric matrix and applies it.
func ReflectBand(band, v, w, next, sums, dots []float64, stride int) {
	n := len(v)
	active.reflectBand(band[:(BandHeight-1)*stride+n], v, w[:n], next[:n], sums[:n], dots[:BandHeight], stride)
}

// Rotate turns each two neighbours x and y among the first rows into cos*x - sin*y and sin*x + cos*y, from the last two
// up. turns has a cosine and a sine for each.
func Rotate(rows, turns []float64) { active.rotate(rows[:(len(turns)/2+1)*RotateWidth], turns) }

func reflectBand(band, v, w, next, sums, dots []float64, stride int) {
	before := len(v) - BandHeight
	for i := range dots {
		row := band[i*stride:][:len(v)]
		scaleAdd(row, v[before+i], w, row)
		scaleAdd(row, w[before+i], v, row)
		scaleAdd(sums[:before], next[before+i], row, sums)
		dots[i] = dot(row, next)
	}
}

func rotate(rows, turns []float64) {
	for ; len(turns) > 0; rows, turns = rows[:len(rows)-RotateWidth], turns[2:] {
		cos, sin, pair := turns[0], turns[1], (*[2 * RotateWidth]float64)(rows[len(rows)-2*RotateWidth:])
		for j := range RotateWidth {
			x, y := pair[j], pair[RotateWidth+j]
			pair[j], pair[RotateWidth+j] = cos*x-sin*y, sin*x+cos*y
		}
	}
}
