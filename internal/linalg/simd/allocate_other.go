//go:build !linux

package simd

func adviseHugePages[T any]([]T) {}
