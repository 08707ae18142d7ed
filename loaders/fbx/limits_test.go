package fbx_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/loadtest"
	"github.com/quarry/quarry/internal/raw"
	"github.com/quarry/quarry/internal/testenv"
	"github.com/quarry/quarry/loaders/fbx/internal/tree"
)

func TestLimits(t *testing.T) {
	chain, parent := &document{}, 0
	for range 10 {
		parent = chain.model(parent, "Link")
	}
	long := &document{}
	long.drive(long.take("Spin"), long.model(0, "Top"), "Lcl Rotation", "d|Y", straight, 0, 0, 100, 1e6)
	for _, c := range []struct {
		data   []byte
		limits asset.Limits
		want   string
	}{
		{chain.bytes(), asset.Limits{Depth: 9}, "depth in the hierarchy"},
		{chain.bytes(), asset.Limits{Depth: 3}, "nesting of records"},
		{narrow.encode(t, chain.bytes()), asset.Limits{Depth: 3}, "nesting of records"},
		{chain.bytes(), asset.Limits{Nodes: 9}, "number of models"},
		{chain.bytes(), asset.Limits{Bytes: 4000}, "decoded size"},
		{long.bytes(), asset.Limits{Bytes: 20000}, `the keys of Model "Top"`},
	} {
		_, err := load(c.data, c.limits)
		assert.ErrorAs(t, err, new(*asset.LimitError))
		assert.ErrorContains(t, err, c.want)
	}
}

// zeros returns an array of n zeros.
func zeros(name string, n int) string {
	return fmt.Sprintf("%s: *%d { a: %s }", name, n, strings.Repeat("0,", n))
}

// slider gives a geometry a blend shape channel, and returns that.
func (d *document) slider(geometry int) int {
	return d.add(d.add(geometry, "Deformer", "", "BlendShape"), "Deformer", "", "BlendShapeChannel")
}

func TestSmallFilesThatAskForTooMuchAreRefusedAtOnce(t *testing.T) {
	morphed := &document{}
	channel := morphed.slider(morphed.add(morphed.model(0, "A"), "Geometry", "", "Mesh", zeros("Vertices", 3), zeros("PolygonVertexIndex", 30_000)))
	for range 2000 {
		morphed.add(channel, "Geometry", "", "Shape")
	}
	assert.ErrorContains(t, format.Refused(t, wide.encode(t, morphed.bytes()), "Bytes"), "its decoded size")

	// Each array claims the most that its stored bytes could inflate to.
	const stored = 2000
	bomb := narrow.file(nil)
	bomb = bomb[:len(bomb)-13]
	for range 70 {
		values := narrow.put(nil, byte('b'), []uint32{1000 * stored, 1, stored}, make([]byte, stored))
		bomb = narrow.put(bomb, narrow.head(len(bomb)+14+len(values), 1, len(values)), byte(1), byte('A'), values)
	}
	_ = format.Refused(t, bomb, "Bytes")

	const header = "; FBX 7.4.0 project file\n"
	_ = format.Refused(t, []byte(header+"Vertices: *4000000000 { a: 0 }"), "Bytes")
	_ = format.Refused(t, []byte(header+strings.Repeat("A: {", 70_000)), "Depth")
}

func TestRecordsAreWeighedBeforeTheyAreMade(t *testing.T) {
	const header = "; FBX 7.4.0 project file\n"
	for _, body := range []string{strings.Repeat("A: { B: 1 } ", 10_000), "A: " + strings.Repeat(`1,"",`, 30_000)} {
		ascii := []byte(header + body)
		for _, data := range [][]byte{ascii, narrow.encode(t, ascii), wide.encode(t, ascii)} {
			var err error
			assert.Less(t, testenv.Allocated(func() { _, err = load(data, asset.Limits{Bytes: 1 << 20}) }), int64(len(data))+1<<16)
			assert.ErrorContains(t, err, "the decoded size of the file")
		}
	}
}

// Weighing must not refuse what parsing would take.
func TestAFileThatJustFitsLoads(t *testing.T) {
	ascii := []byte("; FBX 7.4.0 project file\nObjects: { A: 1, \"x: y\" { ; note: no\n" + zeros("B", 100) + "} } Connections: { }")
	size := 4*int64(raw.Size[tree.Node]()) + 2*32 + 100*8
	for extra, data := range map[int64][]byte{0: ascii, 32: wide.encode(t, ascii)} { // a binary array is a value too
		_, err := load(data, asset.Limits{Bytes: size + extra})
		assert.NoError(t, err)
		_, err = load(data, asset.Limits{Bytes: size + extra - 1})
		assert.ErrorContains(t, err, "exceeds the Bytes limit")
	}
}

func TestWhatIsUsedManyTimesIsCharged(t *testing.T) {
	keys := func(n int) (pairs []float64) {
		for i := range n {
			pairs = append(pairs, float64(i)/100, float64(1+i%2))
		}
		return pairs
	}
	for name, build := range map[string]func(d *document){
		"a long spin": func(d *document) {
			var spin []float64
			for i := range 40 {
				spin = append(spin, 1000*float64(i), 1e7*float64(i))
			}
			d.drive(d.take("Spin"), d.model(0, "Top"), "Lcl Rotation", "d|Y", straight, spin...)
		},
		"a scale that a long chain inherits": func(d *document) {
			link := d.model(0, "Top")
			d.drive(d.take("Grow"), link, "Lcl Scaling", "d|X", straight, keys(100)...)
			for range 200 {
				link = d.model(link, "", prop("InheritType", 0))
			}
		},
		"a curve node with many targets": func(d *document) {
			d.drive(d.take("Move"), d.model(0, "A"), "Lcl Translation", "d|X", straight, keys(1000)...)
			for group, i := d.last-1, 0; i < 500; i++ {
				d.connect(group, d.model(0, ""), "Lcl Translation")
			}
		},
		"a cluster in many skins": func(d *document) {
			bone := d.model(0, "Bone")
			cluster := d.add(0, "Deformer", "", "Cluster", zeros("Indexes", 20_000), zeros("Weights", 20_000), zeros("Transform", 16))
			d.connect(bone, cluster, "")
			for range 100 {
				d.connect(cluster, d.add(d.quads(d.model(0, "")), "Deformer", "", "Skin"), "")
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			d := &document{}
			build(d)
			assert.ErrorContains(t, format.Stopped(t, wide.encode(t, d.bytes()), nil), "expands too far")
		})
	}
}

func TestCostsGrowInProportion(t *testing.T) {
	for name, add := range map[string]func(d *document, first int){
		"takes that each move one node": func(d *document, _ int) {
			model := d.model(0, "Same")
			d.quads(model)
			d.drive(d.take("Same"), model, "Lcl Translation", "d|X", straight, 0, 0, 1, 1)
		},
		"warnings":               func(d *document, _ int) { d.add(d.model(0, fmt.Sprint(d.last)), "Geometry", "", "NurbsCurve") },
		"geometries of one node": func(d *document, first int) { d.quads(first); d.add(first, "Material", "", "") },
	} {
		t.Run(name, func(t *testing.T) {
			format.Linear(t, 100, func(n int) ([]byte, loadtest.Files) {
				d := &document{}
				first := d.model(0, "First")
				for range n {
					add(d, first)
				}
				return d.bytes(), nil
			})
		})
	}
}

func TestAnEmbeddedImageBeyondTheLimitsIsAnError(t *testing.T) {
	_, err := load(everything().bytes(), asset.Limits{ImageSide: 1})
	assert.ErrorContains(t, err, "exceeds the ImageSide limit")
}
