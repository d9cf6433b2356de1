package simd

import "math"

// The stream is SplitMix64 (Steele, Lea and Flood, 2014, with the mixer of Stafford's variant 13). Each number is
// a hash of a counter, so any stretch of the stream can be computed alone, and many numbers at once.

const splitMixStep = 0x9e3779b97f4a7c15

func splitMix(z uint64) uint64 {
	z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return z ^ z>>31
}

// splitMixState returns the counter at a position. Hashing the seed keeps related seeds' streams far apart.
func splitMixState(seed, position uint64) uint64 { return splitMix(seed) + (position+1)*splitMixStep }

// uniform takes the top 52 bits of each hash as the fraction of a number in [1, 2).
func uniform(dst []float64, state uint64) {
	for i := range dst {
		dst[i] = math.Float64frombits(splitMix(state)>>12|math.Float64bits(1)) - 1
		state += splitMixStep
	}
}
