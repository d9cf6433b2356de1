//go:build !linux

package memory

import "math"

func addressSpace() uint64 { return math.MaxInt64 }
