// Package dbmf keeps a Boolean matrix factorization current while the data changes.
//
// A stream of (row, column) events goes into a [Model]. At every moment it is explained by a few overlapping groups of
// rows and columns, the factors, and the error of that explanation is known exactly. A [Scorer] recommends from it.
//
// Both are safe for any number of goroutines. Changes take turns, and queries go on during a batch, a save and a
// scorer's rebuild. A call that fails has changed nothing, except where it says so, and its error matches one of the
// Err values under [errors.Is]. Results are copies, which stay valid whatever happens to the model.
//
// The package links to the installed C library, which pkg-config must find.
package dbmf

// #cgo pkg-config: dbmf
// #include <dbmf.h>
import "C"

// Version returns the C library's version, such as "1.2.3".
func Version() string { return C.GoString(C.dbmf_version()) }

// Kernel names the instruction set in use. Results never depend on it.
func Kernel() string { return C.GoString(C.dbmf_kernel()) }
