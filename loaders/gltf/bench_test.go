package gltf_test

import (
	"encoding/json"
	"fmt"
	"testing"
	"time"

	peer "github.com/qmuntal/gltf"
	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/internal/loadtest"
	"github.com/quarry/quarry/loaders/gltf"
)

// BenchmarkNodes imports hierarchies, in turn with qmuntal/gltf, which only parses them.
// The time for a node should not grow with their number.
func BenchmarkNodes(b *testing.B) {
	for _, shape := range []struct{ count, children int }{{10_000, 4}, {100_000, 4}, {100_000, 100_000}, {60_000, 1}} {
		b.Run(fmt.Sprintf("%d/children=%d", shape.count, shape.children), func(b *testing.B) {
			text := must(json.Marshal(tree(shape.count, shape.children).doc))
			project := loadtest.Files{file: text}.Project(gltf.Loader)
			var ours, theirs time.Duration
			for b.Loop() {
				start := time.Now()
				_, _, err := project.Load(file)
				middle := time.Now()
				require.NoError(b, json.Unmarshal(text, new(peer.Document)))
				ours, theirs = ours+middle.Sub(start), theirs+time.Since(middle)
				require.NoError(b, err)
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(float64(ours)/float64(b.N*shape.count), "ns/node")
			b.ReportMetric(float64(theirs)/float64(ours), "×qmuntal")
		})
	}
}
