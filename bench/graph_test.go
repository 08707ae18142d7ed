package bench_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/bench/internal/stage"
	"github.com/quarry/quarry/db"
	"github.com/quarry/quarry/internal/dbtest"
	"github.com/quarry/quarry/internal/shapes"
	"github.com/quarry/quarry/serialize/pak"
	"github.com/quarry/quarry/simd"
)

func shapeStage(b *testing.B, shape string, n, threads int) *stage.Stage {
	s, err := stage.New(shape, n, threads)
	require.NoError(b, err)
	b.Cleanup(func() { s.Close() })
	return s
}

// perNode times frame, and also reports that for each of n nodes.
func perNode(b *testing.B, n int, frame func()) {
	b.ReportAllocs()
	for b.Loop() {
		frame()
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N)/float64(n), "ns/node")
}

func BenchmarkUpdate(b *testing.B) {
	for _, shape := range shapes.Names {
		for _, n := range []int{1000, 10_000, 100_000, 1_000_000} {
			b.Run(fmt.Sprintf("%s/%d", shape, n), func(b *testing.B) {
				s := shapeStage(b, shape, n, 1)
				perNode(b, n, s.UpdateAll)
				b.ReportMetric(float64(s.Graph.Bytes())/float64(n), "B/node")
			})
		}
	}
}

func BenchmarkParallel(b *testing.B) {
	const n = 100_000
	for _, shape := range shapes.Names {
		b.Run(shape, func(b *testing.B) { perNode(b, n, shapeStage(b, shape, n, 2).UpdateAll) })
	}
}

func BenchmarkFrame(b *testing.B) {
	const n = 100_000
	locals := shapes.Locals(n, 1)
	b.Run("bound", func(b *testing.B) {
		s := shapeStage(b, "rigs", n, 1)
		binding := s.Graph.Bind(s.Nodes)
		perNode(b, n, func() {
			binding.Set(locals)
			s.Update()
		})
	})
	b.Run("each", func(b *testing.B) {
		s := shapeStage(b, "rigs", n, 1)
		perNode(b, n, func() { s.SetEach(locals) })
	})
}

func BenchmarkSparse(b *testing.B) {
	const n = 1_000_000
	perNode(b, n, shapeStage(b, "random", n, 1).Sparse())
}

func BenchmarkStill(b *testing.B) {
	const n = 1_000_000
	perNode(b, n, shapeStage(b, "random", n, 1).Update)
}

func BenchmarkEdit(b *testing.B) {
	for _, n := range []int{10_000, 1_000_000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			frame, err := shapeStage(b, "rigs", n, 1).Churn()
			require.NoError(b, err)
			perNode(b, 30*shapes.RigJoints, func() { require.NoError(b, frame()) })
		})
	}
}

func BenchmarkWalk(b *testing.B) {
	const n = 100_000
	for _, shape := range shapes.Names {
		b.Run(shape, func(b *testing.B) {
			s := shapeStage(b, shape, n, 1)
			var sum simd.Vec3
			perNode(b, n, func() {
				for h := range s.Graph.Walk(s.Top) {
					sum = sum.Add(s.Graph.World(h).Column(3))
				}
			})
		})
	}
}

func BenchmarkLoad(b *testing.B) {
	const n = 100_000
	scene, err := shapes.New("rigs", n).Draft("level.scene")
	require.NoError(b, err)
	path := dbtest.Pak(b, pak.Raw, scene)
	perNode(b, n, func() {
		d, err := db.Open(db.Options{})
		require.NoError(b, err)
		require.NoError(b, d.Mount(path))
		dbtest.Spawn(b, d, "level.scene")
		d.Update()
		require.NoError(b, d.Close())
	})
}
