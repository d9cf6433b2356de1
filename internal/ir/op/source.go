package op

import _ "embed" // for Source

// Source is the Go file of the float64 functions that package math lacks or gets wrong. Each is named as its
// operation is in the language, and ^ as pow.
//
//go:embed scalar.go
var Source string
