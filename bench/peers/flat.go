//go:build peers

package main

// #cgo CFLAGS: -O3 -march=native
// #cgo CXXFLAGS: -O3 -march=native
// #include "flat.h"
import "C"

import (
	"unsafe"

	"github.com/quarry/quarry/internal/raw"
	"github.com/quarry/quarry/internal/shapes"
	"github.com/quarry/quarry/simd"
)

// A flatTree is a tree in breadth-first C arrays, updated with cglm or GLM.
type flatTree struct {
	c     *C.flat
	place []int // of each of the tree's nodes in the arrays
}

// flatForms has the form of each peer that is a flatTree.
var flatForms = map[string]C.flat_form{"cglm": C.FLAT_CGLM, "plain-c": C.FLAT_PLAIN, "glm": C.FLAT_GLM, "ready-made": C.FLAT_READY}

// newFlatTree returns a tree that has its locals, and no worlds until its first update.
func newFlatTree(t shapes.Tree, peer string) *flatTree {
	n := len(t.Parents)
	f := &flatTree{C.flat_new(C.size_t(n), flatForms[peer]), make([]int, n)}
	parents := unsafe.Slice(f.c.parents, n)
	for at, i := range t.BreadthFirst() {
		if f.place[i] = at; t.Parents[i] >= 0 {
			parents[at] = C.uint32_t(f.place[t.Parents[i]] + 1)
		}
	}
	f.set(f.columns(t.Locals))
	return f
}

// columns returns locals in the order and the layout of the arrays.
func (f *flatTree) columns(locals []simd.Transform) []float32 {
	columns := make([]float32, 10*len(locals))
	for i := range locals {
		for c, x := range raw.Slice[float32](raw.Of(&locals[i])) {
			columns[c*len(locals)+f.place[i]] = x
		}
	}
	return columns
}

func (f *flatTree) update()               { C.flat_update(f.c) }
func (f *flatTree) set(columns []float32) { C.flat_set(f.c, (*C.float)(&columns[0])) }
func (f *flatTree) free()                 { C.flat_free(f.c) }

func (f *flatTree) world(i int) simd.Mat4 {
	return unsafe.Slice((*simd.Mat4)(unsafe.Pointer(f.c.worlds)), len(f.place)+1)[f.place[i]+1]
}

func copyNodes(to, from []float32, pastCache bool) {
	C.copy_nodes((*C.float)(&to[0]), (*C.float)(&from[0]), C.size_t(len(from)/10), C.bool(pastCache))
}
