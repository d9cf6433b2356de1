//go:build !amd64 || purego

package simd

// available returns the kernels that this processor can run, fastest first.
func available() []*kernels { return []*kernels{portable()} }
