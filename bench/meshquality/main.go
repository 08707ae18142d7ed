//go:build peers

// Meshquality compares Quarry's vertex-cache order and simplification with
// meshoptimizer's, on the meshes of glTF and OBJ files:
//
//	go run -tags peers ./bench/meshquality MODEL...
//
// It prints a tab-separated line for each model, in which all but the first three
// columns are Quarry's figure over meshoptimizer's. It exits with status 1 if a
// model has over 5% more cache misses, or over 1.5 times the error.
// docs/meshes.md gives the method.
package main

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/names"
	"github.com/quarry/quarry/loaders"
	"github.com/quarry/quarry/loaders/gltf"
	"github.com/quarry/quarry/loaders/obj"
)

const (
	mostMisses = 1.05
	mostError  = 1.5
)

func main() {
	if len(os.Args) < 2 {
		fmt.Fprintln(os.Stderr, "usage: meshquality MODEL...")
		os.Exit(2)
	}
	fmt.Println("model\ttriangles\tmisses/triangle\tmisses16\tmisses32\trms\tmax\tleft\tshape-rms\tshape-max\tshape-left")
	failed := false
	for _, file := range os.Args[1:] {
		if err := report(file); err != nil {
			fmt.Fprintln(os.Stderr, err)
			failed = true
		}
	}
	if failed {
		os.Exit(1)
	}
}

func report(file string) error {
	r, err := measureModel(file)
	if err != nil || r.triangles == 0 {
		return err
	}
	name := names.Printable(filepath.Base(file))
	fmt.Printf("%s\t%d\t%.3f", name, r.triangles, r.misses16.quarry/float64(r.triangles))
	for _, p := range []pair{
		r.misses16, r.misses32, r.whole.rms, r.whole.greatest, r.whole.triangles, r.shape.rms, r.shape.greatest, r.shape.triangles,
	} {
		if p.peer == 0 {
			fmt.Print("\t-")
		} else {
			fmt.Printf("\t%.3f", p.ratio())
		}
	}
	fmt.Println()
	if worst := max(r.misses16.ratio(), r.misses32.ratio()); worst > mostMisses {
		return fmt.Errorf("%s: %.3f times meshoptimizer's cache misses", name, worst)
	}
	if worst := max(r.whole.rms.ratio(), r.whole.greatest.ratio(), r.shape.rms.ratio(), r.shape.greatest.ratio()); worst > mostError {
		return fmt.Errorf("%s: %.2f times meshoptimizer's error", name, worst)
	}
	return nil
}

func measureModel(file string) (r result, err error) {
	folder := filepath.Dir(file)
	project := &loaders.Project{FS: os.DirFS(folder), Root: folder, Loaders: loaders.Set{gltf.Loader, obj.Loader}}
	drafts, _, err := project.Load(filepath.Base(file))
	if err != nil {
		return r, err
	}
	for _, d := range drafts {
		if d.Type != asset.MeshType.Name() {
			continue
		}
		m, err := asset.ReadMesh(d)
		if err != nil {
			return r, err
		}
		for i, s := range m.Submeshes {
			if g := m.Levels[0]; s.Topology == asset.Triangles && len(g.Indices[i]) > 0 {
				r.measure(g.Streams, g.Indices[i])
			}
		}
	}
	return r, nil
}
