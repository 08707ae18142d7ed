// Package doctest holds the tests of the README and the manual: their code compiles, their
// texts parse, their links lead somewhere, and the names and numbers in them are the library's.
//
// A Go block is a whole file, some declarations, or some statements. The last two need no
// imports, may leave a variable unused, and may use whatever testdata/given.go declares.
package doctest
