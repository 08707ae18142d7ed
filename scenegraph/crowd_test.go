package scenegraph_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/internal/dbtest"
	"github.com/quarry/quarry/internal/shapes"
	"github.com/quarry/quarry/scenegraph"
	"github.com/quarry/quarry/simd"
)

func TestACrowdSetsWhatItsBindingsWould(t *testing.T) {
	d := dbtest.With(t, dbtest.Text(t, "limb.scene", `(scene (transform "a" (transform "b") (transform "c" (transform "d"))))`)...)
	g, random := d.Scene(), rand.New(rand.NewPCG(1, 2))
	d.Update()
	const limbs = 88
	nodes, bindings := make([][]handle.Handle, limbs), make([]*scenegraph.Binding, limbs)
	for i := range nodes {
		nodes[i] = slices.Collect(g.Walk(dbtest.Spawn(t, d, "limb.scene")))[1:]
		bindings[i] = g.Bind(nodes[i])
	}
	var crowd scenegraph.Crowd
	abreast := 0
	for frame := range uint64(120) {
		skipped := -1
		switch i := random.IntN(limbs); frame % 24 {
		case 10:
			skipped = i
		case 12:
			slices.Reverse(nodes[i])
			bindings[i].Rebind(nodes[i])
		case 14:
			nodes[i] = nodes[i][1:]
			bindings[i].Rebind(nodes[i])
		case 16:
			require.NoError(t, g.Reparent(nodes[i][0], g.Root(), scenegraph.KeepLocal))
		}
		want, fresh := map[handle.Handle]simd.Transform{}, shapes.Locals(4*limbs, frame)
		for i, b := range bindings {
			locals := fresh[4*i:][:len(nodes[i])]
			for k, h := range nodes[i] {
				if want[h] = locals[k]; i == skipped {
					want[h] = g.Local(h)
				}
			}
			if i != skipped {
				held := crowd.Held()
				if crowd.Set(b, locals); held == 7 && crowd.Held() == 0 {
					abreast++
				}
				clear(locals) // the crowd has its own copy
			}
		}
		crowd.Flush()
		d.Update()
		for h, local := range want {
			require.Equal(t, local, g.Local(h), "frame %d", frame)
			require.Less(t, g.World(h).Column(3).Sub(g.World(g.Parent(h)).Point(local.Position)).Length(), float32(1e-3))
		}
	}
	require.Greater(t, abreast, 100, "the fast way is taken")
}
