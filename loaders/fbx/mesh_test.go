package fbx_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
)

func TestLayerModes(t *testing.T) {
	values := array("UV", 10, 0, 11, 0, 12, 0, 13, 0, 14, 0, 15, 0, 16, 0, 17, 0)
	for _, c := range []struct {
		mapping, reference string
		indices            []float64
		want               []float32
		warning            string
	}{
		{"ByPolygonVertex", "Direct", nil, []float32{10, 11, 12, 13, 14, 15, 16, 17}, ""},
		{"ByPolygonVertex", "IndexToDirect", []float64{7, 7, 0, 1, -1, 2, 2, 3}, []float32{17, 17, 10, 11, 0, 12, 12, 13}, ""},
		{"ByPolygonVertex", "IndexToDirect", nil, []float32{10, 11, 12, 13, 14, 15, 16, 17}, ""},
		{"ByVertice", "Direct", []float64{5, 4, 3, 2, 1, 0}, []float32{10, 11, 12, 13, 11, 14, 15, 12}, ""},
		{"ByVertex", "Index", []float64{5, 4, 3, 2, 1, 0}, []float32{15, 14, 13, 12, 14, 11, 10, 13}, ""},
		{"ByPolygon", "Direct", nil, []float32{10, 10, 10, 10, 11, 11, 11, 11}, ""},
		{"ByPolygon", "IndexToDirect", []float64{3, 2}, []float32{13, 13, 13, 13, 12, 12, 12, 12}, ""},
		{"ByEdge", "Direct", nil, []float32{10, 11, 12, 13, 14, 15, 16, 11}, ""},
		{"AllSame", "IndexToDirect", []float64{4}, slices.Repeat([]float32{14}, 8), ""},
		{"ByPolygonVertex", "IndexToDirect", []float64{0, 1, 99}, []float32{10, 11, 0, 0, 0, 0, 0, 0}, "no valid value for 6 of the 8 corners"},
	} {
		d := &document{}
		d.quads(d.model(0, "A"), array("Edges", 0, 1, 2, 3, 4, 5, 6), layer("UV: 0", c.mapping, c.reference, values, array("UVIndex", c.indices...)))
		p := d.open(t)
		var got []float32
		for uv := range slices.Chunk(p.stream("A", asset.UV, 0), 2) {
			got = append(got, uv[0])
		}
		assert.Equal(t, c.want, got, "%s %s", c.mapping, c.reference)
		if c.warning == "" {
			assert.Empty(t, p.Warnings)
		} else if assert.Len(t, p.Warnings, 1) {
			assert.ErrorContains(t, p.Warnings[0], c.warning)
		}
	}
}

func TestTangentsTakeTheirSignFromBinormals(t *testing.T) {
	d := &document{}
	d.quads(d.model(0, "A"), layer("UV: 0", "ByVertice", "Direct"),
		layer("Normal: 0", "AllSame", "Direct", array("Normals", 0, 0, 1)),
		layer("Tangent: 0", "AllSame", "Direct", array("Tangents", 2, 0, 0)),
		layer("Binormal: 0", "ByPolygon", "Direct", array("Binormals", 0, 1, 0, 0, -1, 0)))
	p := d.open(t)
	assert.Equal(t, []float32{1, 0, 0, 1, 1, 0, 0, -1}, p.stream("A", asset.Tangent, 0)[12:20])
	assert.Nil(t, p.mesh("A").Levels[0].Stream(asset.UV, 0), "an empty layer makes no stream")
}

func TestSmoothingStandsInForNormals(t *testing.T) {
	const h = math.Sqrt2 / 2
	hard, soft := []float32{0, 0, 1, 1, 0, 0}, []float32{h, 0, h, h, 0, h}
	for _, c := range []struct {
		mapping string
		groups  []float64
		want    []float32
	}{
		{"ByPolygon", []float64{3, 6}, soft}, {"ByPolygon", []float64{1, 2}, hard}, {"ByPolygon", []float64{0, 0}, hard},
		{"ByPolygon", []float64{-1 << 31, -1}, soft}, {"ByPolygon", []float64{1}, hard},
		{"ByEdge", []float64{0, 1, 0, 0, 0, 0, 0}, soft}, {"ByEdge", []float64{1, 0, 1, 1, 1, 1, 1}, hard},
	} {
		for _, side := range []float32{1, -1} {
			d := &document{settings: []string{prop("CoordAxisSign", side)}}
			d.add(d.model(0, "Fold"), "Geometry", "", "Mesh", array("Vertices", 0, 0, 0, 1, 0, 0, 1, 1, 0, 0, 1, 0, 1, 0, -9, 1, 1, -9),
				array("PolygonVertexIndex", 0, 1, 2, ^3, 1, 4, 5, ^2), array("Edges", 0, 1, 2, 3, 4, 5, 6),
				layer("Smoothing: 0", c.mapping, "Direct", array("Smoothing", c.groups...)))
			normals, want := d.open(t).stream("Fold", asset.Normal, 0), slices.Clone(c.want)
			want[0], want[3] = side*want[0], side*want[3]
			near(t, want, slices.Concat(normals[3:6], normals[12:15]), 1e-6, "the two corners at vertex 1, %v", c)
			near(t, []float32{0, 0, 1}, normals[:3], 1e-6)
		}
	}
}

func TestShortPolygonsAreLinesAndPoints(t *testing.T) {
	d := &document{}
	d.add(d.model(0, "A"), "Geometry", "", "Mesh", array("Vertices", 0, 0, 0, 1, 0, 0, 0, 1, 0), array("PolygonVertexIndex", ^2, 0, ^1, 0, 1, 2))
	mesh := d.open(t).mesh("A")
	assert.Equal(t, []asset.SubmeshData{{Topology: asset.Triangles}, {Topology: asset.Lines}, {Topology: asset.Points}}, mesh.Submeshes)
	assert.Equal(t, [][]uint32{{3, 4, 5}, {1, 2}, {0}}, mesh.Levels[0].Indices)
}

func TestInstancesHaveTheirOwnMaterials(t *testing.T) {
	d := &document{}
	first, other := d.model(0, "First"), d.model(0, "Other")
	d.connect(d.quads(first, layer("Material: 0", "ByPolygon", "IndexToDirect", array("Materials", 1, 0))), other, "")
	d.connect(d.add(first, "Material", "Red", ""), other, "")
	d.add(first, "Material", "Green", "")
	d.add(other, "Material", "Blue", "")
	p := d.open(t)
	mesh := p.mesh("Other")
	assert.Equal(t, []asset.SubmeshData{
		{Slot: "Red", Material: p.part("material/Red").Dep()}, {Slot: "Green", Material: p.part("material/Green").Dep()},
	}, mesh.Submeshes)
	assert.ElementsMatch(t, []uint32{0, 1, 2, 3}, slices.Compact(slices.Sorted(slices.Values(mesh.Levels[0].Indices[1]))))
	assert.Empty(t, p.Nodes[p.row("First")].Assets[0].Materials)
	assert.Equal(t, []asset.Attachment{{
		Asset:     p.part("mesh/First").Dep(),
		Materials: []asset.MaterialOverride{{Slot: "Green", Submesh: 2, Material: p.part("material/Blue").Dep()}},
	}}, p.Nodes[p.row("Other")].Assets)
}

func TestSkinTakesInTheGeometricTransform(t *testing.T) {
	d := &document{settings: []string{prop("UnitScaleFactor", 10), prop("UpAxis", 2), prop("FrontAxis", 1), prop("FrontAxisSign", -1)}}
	bone := d.model(0, "Bone", prop("Lcl Translation", 0, 5, 0), prop("Lcl Rotation", 0, 0, 90))
	body := d.model(0, "Body", prop("Lcl Translation", 3, 0, 0), prop("GeometricTranslation", 0, 0, 2))
	d.connect(bone, d.add(d.add(d.quads(body), "Deformer", "", "Skin"), "Deformer", "", "Cluster", array("Indexes", 1), array("Weights", 0.25),
		array("Transform", 0, -1, 0, 0, 1, 0, 0, 0, 0, 0, 1, 0, -5, -3, 0, 1)), "")
	d.drive(d.take("Lift"), bone, "Lcl Translation", "d|Z", straight, 0, 0, 1, 10)
	p := d.open(t)
	near(t, []float32{0.3, 0.2, 0, 0.4, 0.2, 0}, p.vertices("Body")[:6], 1e-6)
	p.seek(0, 1)
	near(t, []float32{0.3, 0.2, 0, 0.4, 1.2, 0}, p.vertices("Body")[:6], 1e-6, "the vertex without weights stays")
}

func TestInBetweenShapes(t *testing.T) {
	d := &document{}
	geometry := d.quads(d.model(0, "Face", prop("GeometricScaling", 1, 1, 2)), layer("Normal: 0", "AllSame", "Direct", array("Normals", 0, 0, 1)))
	deformer := d.add(geometry, "Deformer", "blendShape1", "BlendShape")
	d.connect(deformer, geometry, "") // as ZBrush repeats it
	slider := d.add(deformer, "Deformer", "blendShape1.Smile", "BlendShapeChannel", "DeformPercent: 10", array("FullWeights", 25, 100))
	d.add(slider, "Geometry", "Smirk", "Shape", array("Indexes", 0), array("Vertices", 0, 0, 1), array("Normals", 0.5, 0, 0))
	d.add(slider, "Geometry", "Grin", "Shape", array("Indexes", 0), array("Vertices", 3, 0, 0))
	d.drive(d.take("Talk"), slider, "DeformPercent", "d|DeformPercent", straight, 0, 0, 1, 100)
	p := d.open(t)
	mesh := p.mesh("Face")
	require.Equal(t, []asset.MorphData{{Name: "Smirk", Weight: 0.4}, {Name: "Smile"}}, mesh.Morphs)
	turned := slices.IndexFunc(mesh.Levels[0].Streams, func(s asset.Stream) bool { return s.Morph == 1 && s.Semantic == asset.Normal })
	assert.Equal(t, []float32{0.5, 0, 0, 0}, mesh.Levels[0].Streams[turned].Values[:4])
	for time, want := range map[float32][]float32{0.125: {0, 0, 1}, 0.25: {0, 0, 2}, 0.625: {1.5, 0, 1}, 1: {3, 0, 0}} {
		p.seek(0, time)
		near(t, want, p.vertices("Face")[:3], 1e-3, "at %g s", time)
	}
}
