//go:build !unix

package simd

import "testing"

func newArena(_ *testing.T, entries int) arena { return make(arena, entries) }
