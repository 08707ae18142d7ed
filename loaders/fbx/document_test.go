package fbx_test

import (
	"bytes"
	"cmp"
	"compress/zlib"
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"image"
	"image/png"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/loadtest"
	"github.com/quarry/quarry/loaders/fbx/internal/tree"
	"github.com/quarry/quarry/loaders/internal/allowance"
)

// A document builds an ASCII file. Its unit is the metre unless its settings say otherwise.
type document struct {
	settings             []string
	objects, connections strings.Builder
	last                 int
}

// prop formats a property.
func prop(name string, values ...any) string {
	return fmt.Sprintf("P: %q, \"\", \"\", \"A\", %s", name, list(values...))
}

func list[T any](values ...T) string {
	words := make([]string, len(values))
	for i, v := range values {
		words[i] = fmt.Sprintf("%#v", v)
	}
	return strings.Join(words, ",")
}

func array(name string, values ...float64) string {
	return fmt.Sprintf("%s: *%d { a: %s }", name, len(values), list(values...))
}

// add writes an object from its properties and other records, and connects it to parent.
func (d *document) add(parent int, class, name, kind string, records ...string) int {
	var props, others []string
	for _, r := range records {
		if strings.HasPrefix(r, "P:") {
			props = append(props, r)
		} else {
			others = append(others, r)
		}
	}
	d.last++
	fmt.Fprintf(&d.objects, "%s: %d, \"%[1]s::%[3]s\", %q {\nProperties70: { %s }\n%s\n}\n",
		class, d.last, name, kind, strings.Join(props, "\n"), strings.Join(others, "\n"))
	d.connect(d.last, parent, "")
	return d.last
}

func (d *document) connect(from, to int, property string) {
	if property == "" {
		fmt.Fprintf(&d.connections, "C: \"OO\",%d,%d\n", from, to)
	} else {
		fmt.Fprintf(&d.connections, "C: \"OP\",%d,%d, %q\n", from, to, property)
	}
}

func (d *document) model(parent int, name string, records ...string) int {
	return d.add(parent, "Model", name, "Null", append([]string{prop("InheritType", 1)}, records...)...)
}

// quads gives a model two unit squares that share the edge from vertex 1 to vertex 2.
func (d *document) quads(model int, records ...string) int {
	return d.add(model, "Geometry", "", "Mesh", append(records,
		array("Vertices", 0, 0, 0, 1, 0, 0, 1, 1, 0, 0, 1, 0, 2, 0, 0, 2, 1, 0),
		array("PolygonVertexIndex", 0, 1, 2, ^3, 1, 4, 5, ^2))...)
}

func layer(element, mapping, reference string, arrays ...string) string {
	return fmt.Sprintf("LayerElement%s { MappingInformationType: %q ReferenceInformationType: %q %s }",
		element, mapping, reference, strings.Join(arrays, " "))
}

const second = 46186158000

// take adds a stack, and returns its first layer.
func (d *document) take(name string, records ...string) int {
	return d.add(d.add(0, "AnimationStack", name, "", records...), "AnimationLayer", "", "")
}

// drive animates one component of a property, from pairs of seconds and values.
func (d *document) drive(layer, target int, property, component string, flags float64, keys ...float64) {
	var times, values []float64
	for i := 0; i < len(keys); i += 2 {
		times, values = append(times, keys[i]*second), append(values, keys[i+1])
	}
	group := d.add(layer, "AnimationCurveNode", "", "")
	d.connect(group, target, property)
	d.connect(d.add(0, "AnimationCurve", "", "", array("KeyTime", times...), array("KeyValueFloat", values...),
		array("KeyAttrFlags", flags), array("KeyAttrDataFloat", 0, 0, 0, 0), array("KeyAttrRefCount", float64(len(times)))), group, component)
}

// The flags of keys.
const stepped, straight, eased = 0x2, 0x4, 0x408

func (d *document) texture(material int, property, file string, records ...string) int {
	id := d.add(0, "Texture", "map", "", append(records, `RelativeFilename: "`+file+`"`)...)
	d.connect(id, material, property)
	return id
}

// content returns the record that embeds a small image, in two strings.
func content() string {
	var b bytes.Buffer
	_ = png.Encode(&b, image.NewGray(image.Rect(0, 0, 2, 1))) // a buffer takes anything
	text := base64.StdEncoding.EncodeToString(b.Bytes())
	return fmt.Sprintf("Content: ,\n%q,\n%q", text[:40], text[40:])
}

func (d *document) bytes() []byte {
	return fmt.Appendf(nil, "; FBX 7.4.0 project file\nFBXHeaderExtension: { FBXVersion: 7400 }\n"+
		"GlobalSettings: { Properties70: { %s %s } }\nObjects: {\n%s}\nConnections: {\n%s}",
		prop("UnitScaleFactor", 100), strings.Join(d.settings, " "), d.objects.String(), d.connections.String())
}

func (d *document) open(t *testing.T, beside ...string) *player {
	t.Helper()
	files := loadtest.Files{"a.fbx": d.bytes()}
	for _, name := range beside {
		files[name] = nil
	}
	return open(t, files, "a.fbx")
}

// everything returns a small document with one of each kind of object.
func everything() *document {
	d := &document{}
	bone := d.model(0, "Bone", prop("Lcl Scaling", 1, 2, 3), prop("RotationPivot", 1, 0, 0))
	body := d.model(bone, "Body &quot;é&quot;", prop("InheritType", 2), prop("GeometricTranslation", 0, 0.5, 0), `P: "hp", "int", "", "U", 3`)
	geometry := d.quads(body, layer("Normal: 0", "AllSame", "Direct", array("Normals", 0, 0, 1)))
	d.connect(bone, d.add(d.add(geometry, "Deformer", "", "Skin"), "Deformer", "", "Cluster",
		array("Indexes", 0, 1), array("Weights", 1, 0.5), array("Transform", 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1)), "")
	slider := d.add(d.add(geometry, "Deformer", "", "BlendShape"), "Deformer", "Up", "BlendShapeChannel")
	d.add(slider, "Geometry", "Up", "Shape", array("Indexes", 2), array("Vertices", 0, 0, 1.5))
	d.add(d.texture(d.add(body, "Material", "Skin", ""), "DiffuseColor", "skin.png"), "Video", "skin", "Clip", content())
	d.add(bone, "NodeAttribute", "", "Camera")
	d.add(bone, "NodeAttribute", "", "Light")
	take := d.take("Wave")
	d.drive(take, bone, "Lcl Rotation", "d|Z", eased, 0, 0, 0.5, 10)
	d.drive(take, slider, "DeformPercent", "d|DeformPercent", stepped, 0, 0, 1, 100)
	return d
}

// An encoding is one of the forms of a binary file.
type encoding struct {
	version  uint32
	order    binary.ByteOrder
	deflated bool
	short    bool // numbers have 32 bits
}

// encode rewrites an ASCII file in binary, without a footer.
func (e encoding) encode(t testing.TB, ascii []byte) []byte {
	file, err := tree.Parse(ascii, asset.Limits{}, allowance.New(asset.Limits{}, 0))
	require.NoError(t, err)
	return e.file(file)
}

// file returns an empty file for nil.
func (e encoding) file(file *tree.File) []byte {
	file = cmp.Or(file, &tree.File{})
	out := []byte("Kaydara FBX Binary  \x00\x1a\x00")
	if e.order == binary.BigEndian {
		out[len(out)-1] = 1
	}
	return e.records(e.put(out, e.version), file.Children)
}

func (e encoding) put(out []byte, values ...any) []byte {
	for _, v := range values {
		out, _ = binary.Append(out, e.order, v) // all are of fixed size
	}
	return out
}

func (e encoding) head(end, values, size int) []byte {
	if e.version >= 7500 {
		return e.put(nil, []uint64{uint64(end), uint64(values), uint64(size)})
	}
	return e.put(nil, []uint32{uint32(end), uint32(values), uint32(size)})
}

func (e encoding) records(out []byte, nodes []*tree.Node) []byte {
	for _, n := range nodes {
		start := len(out)
		count, values := e.values(n)
		out = e.put(out, e.head(0, 0, 0), byte(len(n.Name)), []byte(n.Name), values)
		if len(n.Children) > 0 {
			out = e.records(out, n.Children)
		}
		copy(out[start:], e.head(len(out), count, len(values)))
	}
	return e.put(out, e.head(0, 0, 0), byte(0))
}

// deflater is shared, since one is slow to make.
var deflater, _ = zlib.NewWriterLevel(nil, zlib.BestSpeed)

func shorten[To int32 | float32, From int64 | float64](numbers []From) (short []To) {
	for _, x := range numbers {
		short = append(short, To(x))
	}
	return short
}

func (e encoding) values(n *tree.Node) (count int, out []byte) {
	if n.Name == "Content" {
		data, _ := base64.StdEncoding.DecodeString(n.Text(0) + n.Text(1))
		return 1, e.put(nil, byte('R'), uint32(len(data)), data)
	}
	if n.Len() > len(n.Values) {
		kind, data, method := byte('d'), e.put(nil, n.Floats()), uint32(0)
		switch {
		case n.Integral() && e.short && slices.Max(n.Ints()) <= math.MaxInt32:
			kind, data = 'i', e.put(nil, shorten[int32](n.Ints()))
		case n.Integral():
			kind, data = 'l', e.put(nil, n.Ints())
		case e.short:
			kind, data = 'f', e.put(nil, shorten[float32](n.Floats()))
		}
		if e.deflated {
			var b bytes.Buffer
			deflater.Reset(&b)
			_, _ = deflater.Write(data)
			_ = deflater.Close()
			data, method = b.Bytes(), 1
		}
		return 1, e.put(nil, kind, uint32(n.Len()), method, uint32(len(data)), data)
	}
	for _, v := range n.Values {
		switch v := v.(type) {
		case int64:
			out = e.put(out, byte('L'), v)
		case float64:
			if e.short {
				out = e.put(out, byte('F'), float32(v))
			} else {
				out = e.put(out, byte('D'), v)
			}
		case string:
			if class, name, found := strings.Cut(v, "::"); found {
				v = name + "\x00\x01" + class
			}
			out = e.put(out, byte('S'), uint32(len(v)), []byte(v))
		}
	}
	return len(n.Values), out
}
