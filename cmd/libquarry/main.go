//go:build cgo

// Libquarry is the C library. Build it with make lib; docs/c.md says how to use it.
package main

import _ "github.com/quarry/quarry/internal/capi" // which exports the functions of quarry.h

func main() {}
