package curve

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/loaders/fbx/internal/tree"
	"github.com/quarry/quarry/loaders/internal/allowance"
)

// read returns the curve through 0, 1 and 10 at 0, 1 and 2 seconds, whose keys share their attributes.
func read(t *testing.T, flags int, data string) *Curve {
	t.Helper()
	file, err := tree.Parse(fmt.Appendf(nil, `; FBX 7.4.0 project file
		KeyTime: *3 { a: 0,46186158000,92372316000 } KeyValueFloat: *3 { a: 0,1,10 }
		KeyAttrFlags: *1 { a: %d } KeyAttrDataFloat: *4 { a: %s } KeyAttrRefCount: *1 { a: 3 }`, flags, data), asset.Limits{}, allowance.New(asset.Limits{}, 0))
	require.NoError(t, err)
	c, err := FormatOf(file).Read(&file.Node)
	require.NoError(t, err)
	return c
}

func TestSlopes(t *testing.T) {
	for name, c := range map[string]struct {
		flags   int
		data    string
		in, out float64 // at the middle key
	}{
		"linear":         {0x4, "0,0,0,0", 1, 9},
		"user":           {cubic | tangentUser, "2.5,-1.0,0,0", -1, 2.5},
		"user, as bits":  {cubic | tangentUser, "1075838976,-1082130432,218434821,0", -1, 2.5},
		"automatic":      {cubic | 0x100, "0,0,0,0", 5, 5},
		"clamped":        {cubic | 0x100 | timeIndependent | clampProgressive, "0,0,0,0", 3, 3},
		"half tension":   {cubic | tangentTCB, "0.5,0,0,0", 2.5, 2.5},
		"no continuity":  {cubic | tangentTCB, "0,-1.0,0,0", 1, 9},
		"full bias back": {cubic | tangentTCB, "0,0,1.0,0", 1, 1},
	} {
		const h = 1e-6
		curve := read(t, c.flags, c.data)
		assert.InDelta(t, c.in, (1-curve.At(Instant{Time: 1 - h}))/h, 1e-3, name)
		assert.InDelta(t, c.out, (curve.At(Instant{Time: 1 + h})-1)/h, 1e-3, name)
	}
}

func TestWeightedHandles(t *testing.T) {
	// Flat handles that reach 1 and 0 of the span: the Bézier's middle is at 7/8 of the time.
	c := read(t, cubic|tangentUser|weightedOut|weightedNextIn, "0,0,9999,0")
	assert.InDelta(t, 0.5, c.At(Instant{Time: 0.875}), 1e-6)
}

func TestSteps(t *testing.T) {
	at := func(c *Curve) []float64 {
		return []float64{c.At(Instant{Time: -1}), c.At(Instant{Time: 1, Before: true}), c.At(Instant{Time: 1}), c.At(Instant{Time: 1.01}), c.At(Instant{Time: 3})}
	}
	assert.Equal(t, []float64{0, 0, 1, 1, 10}, at(read(t, constant, "0,0,0,0")))
	assert.Equal(t, []float64{0, 1, 1, 10, 10}, at(read(t, constant|constantNext, "0,0,0,0")))
}
