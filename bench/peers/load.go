//go:build peers

package main

// #cgo LDFLAGS: -lassimp
// #include <assimp/cimport.h>
// #include <assimp/scene.h>
// #include <stdlib.h>
import "C"

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"unsafe"

	"github.com/quarry/quarry/db"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/internal/shapes"
	"github.com/quarry/quarry/jobs"
	"github.com/quarry/quarry/serialize/pak"
	"github.com/quarry/quarry/simd"
)

// A loadRace takes one scene from a file in the page cache to world matrices: for
// Quarry through a new database, and for assimp from a GLB, without post-processing.
type loadRace struct {
	tree     shapes.Tree
	pak      string
	glb      *C.char
	database *db.DB
	top      handle.Handle
	imported *C.struct_aiScene
	err      error
}

func loadMatch() (*match, error) {
	folder, err := os.MkdirTemp("", "quarry-load")
	if err != nil {
		return nil, err
	}
	glb := filepath.Join(folder, "level.glb")
	r := &loadRace{tree: shapes.New("rigs", 100_000), pak: filepath.Join(folder, "level.pak"), glb: C.CString(glb)}
	cleanUp := func() {
		r.closeOurs()
		r.closeTheirs()
		C.free(unsafe.Pointer(r.glb))
		os.RemoveAll(folder)
	}
	scene, err := r.tree.Draft("level.scene")
	if err == nil {
		err = errors.Join(pak.WriteFile(r.pak, pak.Raw, scene), writeGLB(glb, r.tree))
	}
	if err != nil {
		cleanUp()
		return nil, err
	}
	return &match{
		ours: r.ours, theirs: func() { r.imported = C.aiImportFile(r.glb, 0) },
		beforeOurs: r.closeOurs, beforeTheirs: r.closeTheirs, check: r.check, close: cleanUp,
	}, nil
}

func (r *loadRace) ours() {
	if r.database, r.err = db.Open(db.Options{Jobs: jobs.Options{Workers: 1}}); r.err != nil {
		return
	}
	if r.err = r.database.Mount(r.pak); r.err == nil {
		r.top, r.err = r.database.Spawn("level.scene")
	}
	r.database.Update()
}

func (r *loadRace) closeOurs() {
	if r.database != nil {
		r.database.Close()
	}
}

func (r *loadRace) closeTheirs() {
	C.aiReleaseImport(r.imported)
	r.imported = nil
}

func (r *loadRace) check() error {
	if r.err != nil {
		return r.err
	}
	if r.imported == nil {
		return errors.New(C.GoString(C.aiGetErrorString()))
	}
	g, count := r.database.Scene(), 0
	var compare func(node *C.struct_aiNode, world simd.Affine) error
	compare = func(node *C.struct_aiNode, above simd.Affine) error {
		for _, child := range unsafe.Slice(node.mChildren, node.mNumChildren) {
			name, world := C.GoString(&child.mName.data[0]), above.Mul(*(*simd.Affine)(unsafe.Pointer(&child.mTransformation)))
			var i int
			if _, err := fmt.Sscanf(name, "node%d", &i); err != nil {
				return err
			}
			if ours := g.World(g.Keyed(r.top, shapes.Key(i))).Column(3); !(ours.Sub(world.Column(3)).Length() < 1e-3) {
				return fmt.Errorf("%s is at %v, and for the peer at %v", name, ours, world.Column(3))
			}
			count++
			if err := compare(child, world); err != nil {
				return err
			}
		}
		return nil
	}
	if err := compare(r.imported.mRootNode, simd.Identity().Affine()); err != nil || count == len(r.tree.Parents) {
		return err
	}
	return fmt.Errorf("the peer read %d of %d nodes", count, len(r.tree.Parents))
}

func writeGLB(path string, t shapes.Tree) error {
	type node struct {
		Name        string     `json:"name"`
		Translation [3]float32 `json:"translation"`
		Rotation    [4]float32 `json:"rotation"`
		Scale       [3]float32 `json:"scale"`
		Children    []int      `json:"children,omitempty"`
	}
	nodes, tops := make([]node, len(t.Parents)), []int{}
	for i, parent := range t.Parents {
		p, q, s := t.Locals[i].Position, t.Locals[i].Rotation, t.Locals[i].Scale
		nodes[i] = node{shapes.Name(i), [3]float32{p.X, p.Y, p.Z}, [4]float32{q.X, q.Y, q.Z, q.W}, [3]float32{s.X, s.Y, s.Z}, nil}
		if parent < 0 {
			tops = append(tops, i)
		} else {
			nodes[parent].Children = append(nodes[parent].Children, i)
		}
	}
	type object = map[string]any
	text, err := json.Marshal(object{"asset": object{"version": "2.0"}, "scene": 0, "scenes": []object{{"nodes": tops}}, "nodes": nodes})
	if err != nil {
		return err
	}
	text = append(text, "   "[:-len(text)&3]...)
	const headers = 20
	le := binary.LittleEndian
	file := le.AppendUint32(le.AppendUint32([]byte("glTF"), 2), uint32(headers+len(text)))
	file = append(le.AppendUint32(file, uint32(len(text))), "JSON"...)
	return os.WriteFile(path, append(file, text...), 0o666)
}
