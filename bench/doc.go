// Package bench holds the benchmarks of gdsh as a whole. Its Go benchmarks time large and unusual inputs,
// and the script run times ten workloads beside other tools. See docs/speed.md.
package bench
