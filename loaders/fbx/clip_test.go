package fbx_test

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/loadtest"
)

func keyTimes(p *player, clip string) (times [][]float32, duration float32) {
	d := p.part("animation/" + clip)
	record := asset.AnimationType.Record(d)
	data := record.Data.In(d.Parts)
	for _, c := range record.Channels.In(data) {
		times = append(times, c.Times.In(data))
	}
	return times, record.Duration
}

func TestKeysAreKeptOrBaked(t *testing.T) {
	d := &document{}
	id := d.model(0, "A", prop("Lcl Translation", 0, 7, 0))
	for i, flags := range []float64{straight, stepped, eased} {
		d.drive(d.take([]string{"Linear", "Step", "Cubic"}[i]), id, "Lcl Translation", "d|X", flags, 1, 0, 3, 8, 4, 8, 5, 8)
	}
	d.take("Empty")
	p := d.open(t)
	require.Len(t, p.Clips, 3)
	assert.Equal(t, "Linear", p.Clips[0].Name)
	times, duration := keyTimes(p, "Linear")
	assert.Equal(t, [][]float32{{0, 2, 4}}, times)
	assert.Equal(t, float32(4), duration)
	times, _ = keyTimes(p, "Step")
	assert.Equal(t, [][]float32{{0, 2, 2, 4}}, times)
	for s := float32(0); s < 1; s += 0.03 {
		for clip, x := range []float32{8 * s, 0, 8 * s * s * (3 - 2*s)} {
			p.seek(clip, 2*s)
			near(t, []float32{x, 7, 0}, flatten(p.Nodes[p.row("A")].Local.Position), 2e-4, "clip %d", clip)
		}
	}
}

func TestATakeCutsItsCurves(t *testing.T) {
	d := &document{}
	take := d.take("Cut", prop("LocalStart", int64(2*second)), prop("LocalStop", int64(5*second)))
	d.drive(take, d.model(0, "A"), "Lcl Translation", "d|X", straight, 0, 0, 10, 10)
	p := d.open(t)
	times, duration := keyTimes(p, "Cut")
	assert.Equal(t, [][]float32{{0, 3}}, times)
	assert.Equal(t, float32(3), duration)
	p.seek(0, 0)
	assert.Equal(t, float32(2), p.Nodes[p.row("A")].Local.Position.X)

	newer := bytes.Replace(d.bytes(), []byte("FBXVersion: 7400"), []byte("FBXVersion: 7700 OtherFlags: { TCDefinition: 0 }"), 1)
	_, duration = keyTimes(open(t, loadtest.Files{"a.fbx": newer}, "a.fbx"), "Cut")
	assert.InDelta(t, 3.0*second/141120000, duration, 1e-3)
}

func TestWholeTurnsBetweenTwoKeys(t *testing.T) {
	d := &document{}
	d.drive(d.take("Spin"), d.model(0, "A"), "Lcl Rotation", "d|Z", straight, 0, 0, 4, 8*360)
	p := d.open(t)
	p.seek(0, 1.1)
	near(t, flatten(turn("XYZ", 0, 0, 1.1*720)), flatten(p.world(p.row("A"))), 1e-3)
}

func TestLayersBlend(t *testing.T) {
	d := &document{}
	id, stack := d.model(0, "A"), d.add(0, "AnimationStack", "Mix", "")
	hold := func(layer int, property, component string, value float64) {
		d.drive(layer, id, property, component, straight, 0, value)
	}
	base := d.add(stack, "AnimationLayer", "", "")
	hold(base, "Lcl Translation", "d|X", 1)
	hold(base, "Lcl Rotation", "d|X", 30)
	hold(base, "Lcl Scaling", "d|Y", 2)
	added := d.add(stack, "AnimationLayer", "", "")
	hold(added, "Lcl Translation", "d|X", 2)
	hold(added, "Lcl Rotation", "d|Y", 40)
	hold(added, "Lcl Scaling", "d|Y", 3)
	hold(d.add(stack, "AnimationLayer", "", "", prop("BlendMode", 1), prop("Weight", 25)), "Lcl Translation", "d|X", 11)
	hold(d.add(stack, "AnimationLayer", "", "", prop("Mute", 1)), "Lcl Translation", "d|X", 100)
	p := d.open(t)
	p.seek(0, 0)
	near(t, flatten(product(move(5, 0, 0), turn("YX", 30, 40), scale(1, 6, 1))), flatten(p.world(p.row("A"))), 1e-5)
}
