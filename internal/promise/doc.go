// Package promise holds the tests of what every release promises: that programs written
// against an earlier one keep working, and that files stored with one open, whole.
//
// What programs may rely on is listed in testdata/api at the module's root, a line for each
// fact. A line that is no longer true is a break, and fails. A new one fails too until -update
// has added it, so that nothing is promised by accident. -update never takes a line away.
//
// The files in testdata/v1 were stored by the first release, and never change.
package promise
