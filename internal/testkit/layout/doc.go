// Package layout holds the tests of the module as a whole: the direction of its imports, and its use from outside.
package layout
