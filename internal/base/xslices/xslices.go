// Package xslices holds the few functions on slices that the standard library lacks and many packages need.
package xslices

import "slices"

// Map returns f of each item.
func Map[T, U any](items []T, f func(T) U) []U {
	mapped := make([]U, len(items))
	for i, item := range items {
		mapped[i] = f(item)
	}
	return mapped
}

// Pick returns the items at the given positions, which may repeat.
func Pick[S ~[]T, T any](items S, positions []int) S {
	picked := make(S, len(positions))
	for i, at := range positions {
		picked[i] = items[at]
	}
	return picked
}

// Push appends item, doubling the room when it is full. A long slice that append grows is copied five times over.
func Push[S ~[]T, T any](items S, item T) S {
	if len(items) == cap(items) {
		items = slices.Grow(items, len(items))
	}
	return append(items, item)
}

// Indexes returns 0, 1, ..., n-1.
func Indexes(n int) []int {
	all := make([]int, n)
	for i := range all {
		all[i] = i
	}
	return all
}
