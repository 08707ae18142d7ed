package bench_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"image"
	"image/png"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// BenchmarkBuild times the quarry program, from its start to its exit, on projects of 1,000
// and 10,000 small sources. The smaller that sources are, the less a cache can save.
func BenchmarkBuild(b *testing.B) {
	const few, many = 1000, 10000
	program := filepath.Join(b.TempDir(), "quarry.exe")
	output, err := exec.Command("go", "build", "-o", program, "../cmd/quarry").CombinedOutput()
	require.NoError(b, err, "%s", output)
	small, large := writeProject(b, few), writeProject(b, many)

	var work string // holds the cache and the pak
	build := func(project string, converted int) float64 {
		cmd := exec.Command(program, "build", project, "-o", filepath.Join(work, "game.pak"), "--json")
		cmd.Env, cmd.Stderr = append(os.Environ(), "QUARRY_CACHE="+work), os.Stderr
		start := time.Now()
		output, err := cmd.Output()
		seconds := time.Since(start).Seconds()
		require.NoError(b, err)
		var result struct{ Converted int }
		require.NoError(b, json.Unmarshal(output, &result))
		require.Equal(b, converted, result.Converted)
		return seconds
	}
	var tenth, cold, unchanged, edited float64
	for b.Loop() {
		work = b.TempDir()
		tenth += build(small, few)
		work = b.TempDir()
		cold += build(large, many)
		unchanged += build(large, 0)
		require.NoError(b, os.WriteFile(filepath.Join(large, "0/0-color.png"), noisyPNG(rand.New(rand.NewPCG(rand.Uint64(), 1))), 0o666))
		edited += build(large, 1)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(cold/float64(b.N), "cold-s")
	b.ReportMetric(100*unchanged/cold, "unchanged-%")
	b.ReportMetric(100*edited/cold, "one-texture-%")
	b.ReportMetric(cold/tenth, "times-a-tenth")
}

// writeProject makes props of ten sources each, no two with the same data, in folders of ten props.
func writeProject(b *testing.B, sources int) (root string) {
	root = b.TempDir()
	r := rand.New(rand.NewPCG(1, 2))
	for i := range sources / 10 {
		prop := fmt.Sprintf("%d/%d", i/10, i)
		require.NoError(b, os.MkdirAll(filepath.Join(root, filepath.Dir(prop)), 0o777))
		for ending, content := range map[string][]byte{
			"-color.png": noisyPNG(r), "-normal.png": noisyPNG(r), "-glow.png": noisyPNG(r),
			"-body.obj": terrainOBJ(r), "-lid.obj": terrainOBJ(r),
			"-body.material": fmt.Appendf(nil, `(material (texture base-color "%s-color.png") (texture normal "%[1]s-normal.png"))`, prop),
			"-lid.material":  fmt.Appendf(nil, `(material (texture emissive "%s-glow.png"))`, prop),
			".lua":           fmt.Appendf(nil, "return %d", i),
			".prefab": fmt.Appendf(nil, `(scene
				(transform "body" (mesh "%s-body.obj#mesh/Part" (material "%[1]s-body.material")))
				(transform "lid" (mesh "%[1]s-lid.obj#mesh/Part" (material "%[1]s-lid.material"))))`, prop),
			".scene": fmt.Appendf(nil, `(scene (transform "prop" (prefab "%s.prefab")) (script "%[1]s.lua"))`, prop),
		} {
			require.NoError(b, os.WriteFile(filepath.Join(root, prop+ending), content, 0o666))
		}
	}
	return root
}

// noisyPNG returns a gradient of 64×64 pixels.
func noisyPNG(r *rand.Rand) []byte {
	img := image.NewNRGBA(image.Rect(0, 0, 64, 64))
	for i := range 64 * 64 {
		copy(img.Pix[4*i:], []byte{byte(i%64*3 + r.IntN(16)), byte(i/64*3 + r.IntN(16)), byte(200 + r.IntN(16)), 255})
	}
	var file bytes.Buffer
	_ = (&png.Encoder{CompressionLevel: png.NoCompression}).Encode(&file, img)
	return file.Bytes()
}

// terrainOBJ returns 128 triangles.
func terrainOBJ(r *rand.Rand) []byte {
	const side = 9
	var text strings.Builder
	text.WriteString("o Part\n")
	for i := range side * side {
		fmt.Fprintf(&text, "v %d %.3f %d\n", i%side, r.Float64()/4, i/side)
		if i%side > 0 && i >= side {
			fmt.Fprintf(&text, "f -1 %d %d -2\n", -1-side, -2-side)
		}
	}
	return []byte(text.String())
}
