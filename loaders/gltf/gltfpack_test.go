package gltf_test

import (
	"image/color"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/simd"
)

// ball returns a textured sphere of more vertices than one compressed block holds, which spins and moves.
func ball() *model {
	const side = 18
	var positions, tangents, uvs []float32
	var indices []uint16
	for i := range uint16(side * side) {
		u, v := float64(i%side)/side, (float64(i/side)+0.5)/side
		sinU, cosU := math.Sincos(2 * math.Pi * u)
		sinV, cosV := math.Sincos(math.Pi * v)
		positions = append(positions, float32(sinV*cosU), float32(cosV), float32(sinV*sinU))
		tangents = append(tangents, float32(-sinU), 0, float32(cosU), -1)
		uvs = append(uvs, float32(u), float32(v))
		if i%side > 0 && i > side {
			indices = append(indices, i, i-1, i-side, i-side, i-1, i-side-1)
		}
	}
	m := triangle()
	onSphere := m.accessor("VEC3", positions)
	maps.Copy(m.primitive(), object{"material": 0, "indices": m.accessor("SCALAR", indices), "attributes": object{
		"POSITION": onSphere, "NORMAL": onSphere, "TANGENT": m.accessor("VEC4", tangents), "TEXCOORD_0": m.accessor("VEC2", uvs),
	}})
	m.add("images", object{"bufferView": m.view(pixel(color.NRGBA{128, 128, 255, 255})), "mimeType": "image/png"})
	m.add("materials", object{"name": "Rubber", "normalTexture": object{"index": m.add("textures", object{"source": 0})}})
	times := m.accessor("SCALAR", []float32{0, 1})
	m.add("animations", object{
		"name": "Roll",
		"samplers": list{
			object{"input": times, "output": m.accessor("VEC4", []float32{0, 0, 0, 1, 0.48, 0.64, 0.48, 0.36})},
			object{"input": times, "output": m.accessor("VEC3", []float32{0, 0, 0, 0.48, -3, 20})},
		},
		"channels": list{
			object{"sampler": 0, "target": object{"node": 0, "path": "rotation"}},
			object{"sampler": 1, "target": object{"node": 0, "path": "translation"}},
		},
	})
	m.add("scenes", object{"nodes": list{0}})
	return m
}

func (l loaded) allCorners() []corner {
	return slices.Concat(slices.Collect(maps.Values(l.corners()))...)
}

// lastKeys returns the final value of each channel of a clip.
func (l loaded) lastKeys(name string) map[asset.Target][]float32 {
	d := l.part("animation/" + name)
	clip, last := asset.AnimationType.Record(d), map[asset.Target][]float32{}
	for _, c := range clip.Channels.In(clip.Data.In(d.Parts)) {
		values := c.Values.In(clip.Data.In(d.Parts))
		last[c.Target] = values[len(values)-int(c.Width):]
	}
	return last
}

func (m *model) save(t *testing.T) string {
	path := filepath.Join(t.TempDir(), "source.glb")
	require.NoError(t, os.WriteFile(path, m.glb(), 0o600))
	return path
}

func pack(t *testing.T, in, out, options string) (l loaded, contents string) {
	t.Helper()
	folder := t.TempDir()
	run(t, "gltfpack", append(strings.Fields(options), "-km", "-i", in, "-o", filepath.Join(folder, out))...)
	return loadFolder(t, folder, out), string(must(os.ReadFile(filepath.Join(folder, out))))
}

func TestWhatGltfpackEncodes(t *testing.T) {
	m := ball()
	source, want := m.save(t), m.load(t)
	for _, c := range []struct {
		out, options, mentions string
		tolerance              tolerance // gltfpack gives a quantised tangent 8 bits at most
	}{
		{"lossless.glb", "-c -noq", `"TRIANGLES"`, tolerance{}},
		{"quantized.glb", "-vn 16", "KHR_mesh_quantization", tolerance{5e-3, 5e-4}},
		{"normalized.gltf", "-vpn -vp 8 -vt 8", "KHR_mesh_quantization", tolerance{5e-3, 1e-2}},
		{"fallback.gltf", "-cf", `"fallback"`, tolerance{5e-3, 1e-2}},
		{"filtered8.glb", "-cc", `"OCTAHEDRAL"`, tolerance{2e-2, 2e-2}},
		{"filtered16.gltf", "-cc -vn 16", `"QUATERNION"`, tolerance{2e-2, 5e-4}},
	} {
		t.Run(c.out, func(t *testing.T) {
			got, contents := pack(t, source, c.out, c.options)
			require.Contains(t, contents, c.mentions)
			got.warned()
			_, bindings := got.material("Rubber")
			corners := got.allCorners()
			for _, each := range corners { // quantised UVs are restored by the texture transform
				for i, x := range each.UVs {
					each.UVs[i] = x*bindings[0].Scale[i] + bindings[0].Offset[i]
				}
			}
			require.Len(t, corners, len(want.allCorners()))
			sameCorners(t, want.allCorners(), corners, c.tolerance)
			for target, value := range want.lastKeys("Roll") {
				assert.InDeltaSlice(t, value, got.lastKeys("Roll")[target], 1e-3)
			}
		})
	}
}

func TestInstancesThatGltfpackMakes(t *testing.T) {
	m := triangle()
	roots := list{0}
	for i := range 20 {
		x, scale := float32(i), 1+float32(i)/10 // gltfpack 0.18 distorts a turned instance whose scale is not uniform
		q := simd.Euler(float64(20*i), 30, float64(-7*i))
		roots = append(roots, m.add("nodes", object{
			"mesh": 0, "translation": list{x, -x / 2, 3}, "rotation": list{q.X, q.Y, q.Z, q.W}, "scale": list{scale, scale, scale},
		}))
	}
	m.add("scenes", object{"nodes": roots})
	got, contents := pack(t, m.save(t), "instanced.glb", "-mi -cc -ar 16")
	require.Contains(t, contents, "EXT_mesh_gpu_instancing")
	sameCorners(t, m.load(t).allCorners(), got.allCorners(), tolerance{rest: 1e-3})
}

// measure returns the area and the box of the scene's triangles.
func (l loaded) measure() (area float64, box simd.Box) {
	box = simd.EmptyBox()
	for _, placed := range l.placedMeshes() {
		g := &placed.mesh.Levels[0]
		positions := g.Positions()
		for triangle := range slices.Chunk(slices.Concat(g.Indices...), 3) {
			var p [3]simd.Vec3
			for i, index := range triangle {
				p[i] = placed.world.Point(positions[index])
				box = box.Include(p[i])
			}
			area += float64(p[1].Sub(p[0]).Cross(p[2].Sub(p[0])).Length()) / 2
		}
	}
	return area, box
}

const demoFolder = "../../testdata/demo"

func TestTheDemoLevelSurvivesCompression(t *testing.T) {
	t.Parallel()
	plain := loadFolder(t, demoFolder, "level.glb")
	plain.warned()
	packed, contents := pack(t, filepath.Join(demoFolder, "level.glb"), "level.gltf", "-cc -vp 16")
	require.Contains(t, contents, "EXT_meshopt_compression")
	wantArea, wantBox := plain.measure()
	area, box := packed.measure()
	assert.InEpsilon(t, wantArea, area, 1e-4)
	assert.Less(t, box.Min.Sub(wantBox.Min).Length()+box.Max.Sub(wantBox.Max).Length(), 1e-4*wantBox.Extent().Length())
}
