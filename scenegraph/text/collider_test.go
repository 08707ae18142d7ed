package text_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/simd"
)

// meshes has a dented tetrahedron, whose last vertex repeats its first, and a single triangle.
func meshes(t *testing.T) files {
	project, positions := files{}, []float32{0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1, 0.1, 0.1, 0.1, 0, 0, 0}
	for name, indices := range map[string][]uint32{"a.glb#mesh/Rock": {0, 2, 1, 5, 1, 3, 2, 4, 3}, "a.glb#mesh/Flat": {0, 1, 2}} {
		d, err := (&asset.MeshData{Submeshes: make([]asset.SubmeshData, 1), Levels: []asset.Geometry{{
			Streams: []asset.Stream{{Semantic: asset.Position, Width: 3, Component: asset.Float32, Values: positions}}, Indices: [][]uint32{indices},
		}}}).Draft()
		require.NoError(t, err)
		project[name] = d
	}
	return project
}

func TestColliders(t *testing.T) {
	for source, want := range map[string]asset.Collider{
		`(collider box (extent 1 2 3) (material "ice.physmat"))`: {Extent: simd.Vec3{X: 1, Y: 2, Z: 3}, Material: 1},
		`(collider sphere)`:                        {Shape: asset.SphereCollider, Radius: 0.5},
		`(collider capsule (half-height 2))`:       {Shape: asset.CapsuleCollider, Radius: 0.5, HalfHeight: 2},
		`(collider hull (from "a.glb#mesh/Rock"))`: {Shape: asset.HullCollider, VertexCount: 4, TriangleCount: 4, Vertices: 1, Indices: 2},
		`(collider mesh (from "a.glb#mesh/Rock"))`: {Shape: asset.MeshCollider, VertexCount: 5, TriangleCount: 3, Vertices: 1, Indices: 2},
	} {
		d := meshes(t).read(t, source)[0]
		assert.Equal(t, want, *asset.ColliderType.Record(d), source)
		assert.Equal(t, d, files{}.read(t, write(t, d))[0], source)
	}
}

func TestColliderErrors(t *testing.T) {
	for source, want := range map[string]string{
		`(collider box (radius 1))`:                               `1:16: unknown keyword "radius" in (collider): expected one of extent, material`,
		`(collider sphere (radius -1))`:                           `1:2: (radius) cannot be negative`,
		`(collider hull)`:                                         `1:2: a hull collider needs a mesh`,
		`(collider hull (from "a.glb#mesh/Flat"))`:                `1:2: the points lie in one plane`,
		`(collider mesh (from "a.glb#mesh/Flat") (vertex 0 0 0))`: `not both`,
		`(collider mesh (vertex 0 0 0) (triangle 0 0 1))`:         `index 1 is beyond the 1 vertices`,
	} {
		assert.ErrorContains(t, meshes(t).fault(source), want)
	}
}
