package fbx_test

import (
	"encoding/binary"
	"regexp"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/loadtest"
	"github.com/quarry/quarry/internal/modeltest"
	"github.com/quarry/quarry/loaders/fbx"
	"github.com/quarry/quarry/loaders/fbx/internal/tree"
	"github.com/quarry/quarry/loaders/internal/allowance"
)

var format = modeltest.Format{Loader: fbx.Loader, File: "a.fbx"}

// terrain returns a document with enough polygons to simplify, and every kind of layer.
func terrain() *document {
	const side = 6
	var vertices, corners []float64
	for i := range side * side {
		x, z := i%side, i/side
		if vertices = append(vertices, float64(x), float64(x*z/20), float64(z)); x > 0 && z > 0 {
			corners = append(corners, float64(i), float64(i-side), float64(i-side-1), float64(^(i - 1)))
		}
	}
	d := &document{settings: []string{prop("UpAxis", 2), prop("FrontAxis", 1), prop("FrontAxisSign", 1)}}
	ground := d.model(0, "Ground")
	d.add(ground, "Geometry", "", "Mesh", array("Vertices", vertices...), array("Edges", 0, 1, 5),
		array("PolygonVertexIndex", append(corners, 0, 8, 4, 16, ^13, 0, ^1)...),
		layer("Smoothing: 0", "ByEdge", "Direct", array("Smoothing", 1, 1, 0)),
		layer("Material: 0", "ByPolygon", "IndexToDirect", array("Materials", 0, 1)),
		layer("Color: 0", "AllSame", "IndexToDirect", array("Colors", 1, 0, 0, 1), array("ColorIndex", 0)),
		layer("UV: 0", "ByVertice", "Direct", `Name: "second"`, array("UV", vertices[:2*side*side]...)))
	d.quads(d.model(ground, "Tile"), layer("Normal: 0", "AllSame", "Direct", array("Normals", 0, 0, 1)),
		layer("Tangent: 0", "AllSame", "Direct", array("Tangents", 1, 0, 0)), layer("Binormal: 0", "AllSame", "Direct", array("Binormals", 0, 1, 0)))
	d.add(ground, "Material", "Rock", "", prop("Maya|specularRoughness", 1), prop("Maya|emission", 1), prop("Maya|opacity", 1, 1, 1))
	grass := d.add(ground, "Material", "Grass", "", prop("EmissiveFactor", 1), prop("ShininessExponent", 9), prop("TransparencyFactor", 0))
	d.texture(grass, "NormalMap", "grass.png", prop("UVSet", "second"), prop("Scaling", 2, 2, 1), prop("Rotation", 0, 0, 30), prop("Translation", 0, 0, 0))
	return d
}

// puppet returns a document of scales that are inherited, layers, and curves of each kind.
func puppet() *document {
	d := &document{}
	hip := d.model(0, "Hip", prop("RotationActive", 1), prop("RotationOrder", 3), prop("PreRotation", 0, 90, 0), prop("ScalingPivot", 1, 1, 0))
	hand := d.model(d.model(hip, "Arm", prop("InheritType", 0), prop("Lcl Scaling", 1, 1, 2)), "Hand", prop("InheritType", 2))
	d.add(hand, "NodeAttribute", "", "Camera", prop("AspectRatioMode", 2), prop("AspectWidth", 4), prop("AspectHeight", 3),
		prop("ApertureMode", 3), prop("FocalLength", 35), prop("FilmHeight", 1), prop("CameraProjectionType", 0), prop("OrthoZoom", 1), prop("GateFit", 3))
	d.add(hand, "NodeAttribute", "", "Light", prop("LightType", 2), prop("OuterAngle", 40), prop("Intensity", 50))
	stack := d.add(0, "AnimationStack", "Walk", "", prop("LocalStart", 0), prop("LocalStop", 0))
	base, above := d.add(stack, "AnimationLayer", "", ""), d.add(stack, "AnimationLayer", "", "", prop("Weight", 50), prop("BlendMode", 0))
	const automatic, tension, weighted = 0x6108, 0x208, 0x3000408
	d.drive(base, hip, "Lcl Scaling", "d|X", automatic, 0, 1, 0.1, 2, 0.2, 1)
	d.drive(base, hand, "Lcl Translation", "d|Y", tension, 0, 0, 0.1, 1)
	d.drive(above, hip, "Lcl Rotation", "d|Y", weighted, 0, 0, 0.1, 45)
	return d
}

func seeds() []*document { return []*document{everything(), terrain(), puppet()} }

var besideSeeds = loadtest.Files{"grass.png": nil}

func TestTheSeedsLoad(t *testing.T) {
	for _, d := range seeds() {
		assert.Empty(t, d.open(t, "grass.png").Warnings)
	}
}

func FuzzASCII(f *testing.F) {
	for _, d := range seeds() {
		f.Add(d.bytes(), []byte{})
		f.Add(d.bytes(), []byte{40, 0, 148})
	}
	f.Fuzz(func(t *testing.T, text, edits []byte) {
		format.SoundOrRefused(t, modeltest.Edit(text, edits), besideSeeds)
	})
}

// FuzzBinary changes a document as text and then encodes it, so that its offsets and its
// deflated arrays are right. Each three bytes of damage then change one byte of the result.
func FuzzBinary(f *testing.F) {
	for i, d := range seeds() {
		f.Add(d.bytes(), []byte{}, []byte{}, uint8(i))
		f.Add(d.bytes(), []byte{40, 0, 148}, []byte{}, uint8(15-i))
		f.Add(d.bytes(), []byte{}, []byte{0, 3, 1}, uint8(8+i))
	}
	f.Fuzz(func(t *testing.T, text, edits, damage []byte, form uint8) {
		limits := asset.Limits{Bytes: 1 << 20}
		file, err := tree.Parse(modeltest.Edit(text, edits), limits, allowance.New(limits, len(text)))
		data := text // which may be anything
		if err == nil {
			e := encoding{version: 7400 + 100*uint32(form&1), order: binary.LittleEndian, deflated: form&2 != 0, short: form&4 != 0}
			if form&8 != 0 {
				e.order = binary.BigEndian
			}
			data = e.file(file)
			for d := range slices.Chunk(damage[:len(damage)/3*3], 3) {
				data[(int(d[0])|int(d[1])<<8)%len(data)] ^= d[2]
			}
		}
		format.SoundOrRefused(t, data, besideSeeds)
	})
}

// Whatever number stands anywhere, the result is an error or sound drafts.
func TestExtremeNumbers(t *testing.T) {
	numbers := []string{"3e38", "1e-40", "0", "-1", "2", "-1e300", "nan", "-9223372036854775808"}
	if testing.Short() {
		numbers = numbers[:1]
	}
	good, registry := everything().bytes(), asset.NewRegistry()
	for _, at := range regexp.MustCompile(`-?\b\d[\d.e+]*`).FindAllIndex(good, -1) {
		for _, number := range numbers {
			drafts, _ := load(slices.Concat(good[:at[0]], []byte(number), good[at[1]:]), asset.Limits{Bytes: 1 << 18})
			for _, d := range drafts {
				assert.NoError(t, registry.Check(d), "%s, with %s after %q", d.Name, number, good[max(at[0]-60, 0):at[0]])
			}
		}
	}
}

func TestNumbersThatOverflowTogether(t *testing.T) {
	camera, material := &document{}, &document{}
	camera.add(camera.model(0, "A"), "NodeAttribute", "", "Camera", prop("AspectRatioMode", 2), prop("AspectWidth", 1e38), prop("AspectHeight", 1e-9))
	material.texture(material.add(0, "Material", "M", ""), "DiffuseColor", "a.fbx", prop("Translation", 0, -3e38, 0), prop("Scaling", 1, -3e38, 1))
	for want, d := range map[string]*document{"its camera is beyond": camera, "its material is beyond": material} {
		_, err := load(d.bytes(), asset.Limits{})
		assert.ErrorContains(t, err, want)
	}
}

func TestSeededEdits(t *testing.T) {
	for _, d := range seeds() {
		format.SurvivesEdits(t, d.bytes(), besideSeeds)
	}
}
