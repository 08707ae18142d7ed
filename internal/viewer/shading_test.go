//go:build gl && cgo && linux

package viewer

import (
	"fmt"
	"image/color"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/dbtest"
	"github.com/quarry/quarry/simd"
)

const sun = `(transform "sun" (light directional))`

// sunlight returns the red light that the sun adds at each point, from a direction. With
// the sun behind the scene, only the ambient light is left to take away.
func sunlight(t *testing.T, v *viewer, pitch, yaw float64) func(x, y float64) float64 {
	t.Helper()
	from := func(pitch, yaw float64) picture {
		pose := simd.Identity()
		pose.Rotation = simd.Euler(-pitch, yaw, 0)
		v.db.Scene().SetLocal(dbtest.Node(t, v.db, v.root, "sun"), pose)
		return frame(t, v)
	}
	v.renderer.stops = -2 // keeps below the knee of the tone curve
	lit, unlit := from(pitch, yaw), from(0, 180)
	return func(x, y float64) float64 { return 4 / exposed * (linear(lit.at(x, y).R) - linear(unlit.at(x, y).R)) }
}

// brdf is appendix B of the glTF specification times the cosine, for an eye straight
// above the surface and a light that is some degrees off.
func brdf(base, metallic, roughness, degrees float64) float64 {
	nl, nh := math.Cos(radians(degrees)), math.Cos(radians(degrees/2))
	a2 := math.Pow(roughness, 4)
	spread := nh*nh*(a2-1) + 1
	d := a2 / (math.Pi * spread * spread)
	specular := d / (2 * (nl + math.Sqrt(a2+(1-a2)*nl*nl)))
	fresnel := func(f0 float64) float64 { return f0 + (1-f0)*math.Pow(1-nh, 5) }
	dielectric := (1-fresnel(0.04))*base/math.Pi + fresnel(0.04)*specular
	return nl * ((1-metallic)*dielectric + metallic*fresnel(base)*specular)
}

func TestShadingFollowsGLTF(t *testing.T) {
	finish := color.RGBA{255, 153, 255, 255} // roughness 0.6, and metal
	cases := []struct {
		forms                     string
		base, metallic, roughness float64
	}{
		{"(base-color 0.8 0 0) (metallic 0)", 0.8, 0, 1},
		{"(base-color 0.2 0 0) (metallic 0) (roughness 0.4)", 0.2, 0, 0.4},
		{"(base-color 0.5 0 0) (roughness 0.6)", 0.5, 1, 0.6},
		{`(base-color 0.5 0 0) (texture metallic-roughness "finish")`, 0.5, 1, 0.6},
		{`(base-color 0.5 0 0) (texture metallic-roughness "finish-and-colour")`, 0.5, 1, 0.6},
		{`(metallic 0) (texture base-color "grey")`, linear(188), 0, 1},
	}
	nodes, assets := sun, []*asset.Draft{
		strip("finish", 0, finish), strip("finish-and-colour", asset.SRGB, finish), strip("grey", asset.SRGB, color.RGBA{188, 188, 188, 255}),
	}
	for i, c := range cases {
		nodes += place(float64(i)-3, 0, "quad", fmt.Sprint(i), "(scale 0.4)")
		assets = append(assets, material(t, fmt.Sprint(i), c.forms))
	}
	v := show(t, nodes, assets...)
	for _, degrees := range []float64{0, 50} {
		light := sunlight(t, v, 0, degrees)
		for i, c := range cases {
			assert.InEpsilon(t, brdf(c.base, c.metallic, c.roughness, degrees), light(float64(i)-3, 0), 0.04, "%s at %g°", c.forms, degrees)
		}
	}
}

func TestSheenShowsAtGrazingAngles(t *testing.T) {
	const black = "(base-color 0 0 0) (sheen-roughness 1) (sheen-color 1 1 1)"
	v := show(t, sun+place(-2, 0, "quad", "velvet", "")+place(2, 0, "quad", "worn", ""), strip("bald", asset.SRGB, green),
		material(t, "velvet", black), material(t, "worn", black+`(texture sheen-color "bald")`))
	assert.InDelta(t, 0, sunlight(t, v, 0, 0)(-2, 0), 0.002, "lit from the eye")
	light := sunlight(t, v, 0, 60)
	assert.InEpsilon(t, 0.5*3*0.5/(8*math.Pi), light(-2, 0), 0.06, "the cosine and the halfway sine are both a half")
	assert.InDelta(t, 0, light(2, 0), 0.002, "where its map has no red")
}

func TestNormalMapsTurnWithTheirInstances(t *testing.T) {
	v := show(t, sun+place(-3, 2, "quad", "right", "")+place(0, 2, "quad", "right", "(scale -1 1 1)")+place(3, 2, "quad", "right", "(euler 0 0 90)")+
		place(-3, -2, "quad", "up", "")+place(0, -2, "quad", "up", "(scale -1 1 1)")+place(3, -2, "quad", "up", "(scale 1 -1 1)"),
		strip("to-right", 0, color.RGBA{218, 128, 218, 255}), material(t, "right", `(metallic 0) (texture normal "to-right")`),
		strip("to-top", 0, color.RGBA{128, 218, 218, 255}), material(t, "up", `(metallic 0) (texture normal "to-top")`))
	const facing, sideways, away = 1 / math.Pi, 0.5 / math.Pi, 0
	fromRight, fromAbove := sunlight(t, v, 0, 45), sunlight(t, v, 45, 0)
	for _, c := range []struct{ x, y, right, above float64 }{
		{-3, 2, facing, sideways}, {0, 2, away, sideways}, {3, 2, sideways, facing},
		{-3, -2, sideways, facing}, {0, -2, sideways, facing}, {3, -2, sideways, away},
	} {
		assert.InDelta(t, c.right, fromRight(c.x, c.y), 0.02, "%v", c)
		assert.InDelta(t, c.above, fromAbove(c.x, c.y), 0.02, "%v", c)
	}
}

func TestShadowsFallFromWhatIsOutOfView(t *testing.T) {
	v := show(t, sun+place(0, 0, "quad", "matte", "(scale 4)")+
		place(3, 2, "quad", "matte", "(position 0 0 3)")+place(6, -2, "quad", "matte", "(position 0 0 6)")+
		place(6, 0, "quad", "glass", "(position 0 0 6)"),
		material(t, "matte", "(metallic 0)"), material(t, "glass", "(alpha blend) (base-color 1 1 1 0.5)"))
	light := sunlight(t, v, 0, 45)
	assert.InDelta(t, 0, light(0, 2), 0.01, "behind a quad in view")
	assert.InDelta(t, 0, light(0, -2), 0.01, "behind a quad out of view")
	assert.InEpsilon(t, brdf(1, 0, 1, 45), light(0, 0), 0.04, "behind glass")
	assert.EqualValues(t, 4, v.gpu.Stats().Triangles, "shadows are outside the triangle budget")
}

func TestPointAndSpotLights(t *testing.T) {
	wall := place(0, 0, "quad", "matte", "(scale 4)")
	for light, lit := range map[string][3]bool{
		"point": {true, true, true}, "point (range 3.2)": {true, true, false}, "spot (inner-cone 10) (outer-cone 20)": {true, false, false},
	} {
		t.Run(light, func(t *testing.T) {
			v := show(t, wall+"(transform (position 0 0 2) (light "+light+"))", material(t, "matte", "(metallic 0)"))
			v.renderer.stops = -3
			p := frame(t, v)
			for i, x := range []float64{0, 1.5, 3} {
				ambient := litAmbient * 0.67 / 8
				assert.Equal(t, lit[i], linear(p.at(x, 0).R) > 1.2*ambient, "at %g", x)
			}
			require.Greater(t, p.at(0, 0).R, p.at(1.5, 0).R)
		})
	}
}

func TestTexturesColoursAndGlow(t *testing.T) {
	const hard = "(filter magnify-nearest minify-nearest)"
	tinted := quad(asset.Stream{Semantic: asset.Color, Width: 3, Values: []float32{0, 1, 0, 0, 1, 0, 0, 1, 0, 0, 1, 0}})
	secondUVs := quad(asset.Stream{Semantic: asset.UV, Set: 1, Width: 2, Values: []float32{1, 0, 0, 0, 0, 0, 1, 0}})
	textured := func(name, forms string) *asset.Draft {
		return material(t, name, `(unlit) (texture base-color "halves" `+hard+forms+")")
	}
	p := frame(t, show(t, place(-3, 2, "quad", "plain", "")+place(0, 2, "quad", "shifted", "")+place(3, 2, "quad", "turned", "")+
		place(-3, 0, "quad", "clamped", "")+place(0, 0, "second", "other", "")+
		place(-3, -2, "tinted", "white", "")+place(0, -2, "quad", "glowing", ""),
		strip("halves", asset.SRGB, red, blue), textured("plain", ""), textured("shifted", "(offset 0.5 0)"),
		textured("turned", "(rotation 1.5707963)"), textured("clamped", "(offset 0.5 0) (wrap clamp)"), textured("other", "(uv 1)"),
		mesh(t, "tinted", tinted), mesh(t, "second", secondUVs), material(t, "white", "(unlit)"),
		material(t, "glowing", "(base-color 0 0 0) (emissive 0 0.25 0) (emissive-strength 2)")))
	p.expect(t, -3.5, 2, red, "plain")
	p.expect(t, -2.5, 2, blue, "plain")
	p.expect(t, -0.5, 2, blue, "offset")
	p.expect(t, 0.5, 2, red, "offset and repeated")
	p.expect(t, 3, 2.5, red, "rotated")
	p.expect(t, 3, 1.5, blue, "rotated")
	p.expect(t, -2.5, 0, blue, "offset and clamped")
	p.expect(t, -0.5, 0, blue, "the second UV set")
	p.expect(t, -3, -2, green, "vertex colours")
	p.expect(t, 0, -2, color.RGBA{0, 188, 0, 255}, "emission")
}

func TestTransparency(t *testing.T) {
	pane := func(x, z float64, material string) string {
		return place(x, 2, "quad", material, fmt.Sprintf("(position 0 0 %g)", z))
	}
	p := frame(t, show(t, place(0, 0, "quad", "blue", "(scale 4)")+
		pane(-3, 2, "half-red")+pane(-3, 1, "half-green")+pane(0, 1, "half-red")+pane(0, 2, "half-green")+pane(3, -1, "half-red")+
		place(-2, -2, "quad", "cut", "(position 0 0 1)")+place(2, -2, "quad", "solid", "(position 0 0 1)"),
		material(t, "half-red", "(unlit) (alpha blend) (base-color 1 0 0 0.5)"),
		material(t, "half-green", "(unlit) (alpha blend) (base-color 0 1 0 0.5)"),
		strip("fading", asset.SRGB, color.RGBA{255, 0, 0, 100}, color.RGBA{255, 0, 0, 160}),
		material(t, "cut", `(unlit) (alpha mask) (texture base-color "fading")`),
		material(t, "solid", `(unlit) (texture base-color "fading")`)))
	const half, quarter = 188, 137 // in sRGB
	p.expect(t, -3, 2, color.RGBA{half, quarter, quarter, 255}, "red over green")
	p.expect(t, 0, 2, color.RGBA{quarter, half, quarter, 255}, "green over red")
	p.expect(t, 3, 2, blue, "behind the wall")
	p.expect(t, -2.5, -2, blue, "under the cutoff")
	p.expect(t, -1.5, -2, red, "over the cutoff")
	p.expect(t, 1.5, -2, red, "opaque, whatever its alpha")
}
