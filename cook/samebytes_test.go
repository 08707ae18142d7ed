package cook_test

import (
	"bytes"
	"crypto/sha256"
	"flag"
	"fmt"
	"image"
	"image/jpeg"
	"image/png"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/cook"
	"github.com/quarry/quarry/internal/testenv"
	"github.com/quarry/quarry/profile"
)

// cloud returns an image with no short period, and with alpha.
func cloud(seed int) *image.NRGBA {
	img := image.NewNRGBA(image.Rect(0, 0, 36, 20))
	for i := range img.Pix {
		x, y, channel := i/4%36, i/4/36, i%4
		img.Pix[i] = byte(x*(3+channel) + y*(9-2*channel) + i*i*seed%23)
	}
	return img
}

// hills returns a curved surface in OBJ, which leaves its normals to be worked out.
func hills() string {
	const side = 16
	var text strings.Builder
	text.WriteString("mtllib hills.mtl\nusemtl Grass\ns 1\n")
	for i := range side * side {
		x, z := i%side, i/side
		fmt.Fprintf(&text, "v %d.1 0.%03d %d.3\nvt 0.%02d 0.%02d\n", x, x*x+z*z+x*z, z, 6*x, 6*z)
		if x > 0 && z > 0 {
			fmt.Fprintf(&text, "f -1/-1 %d/%[1]d %d/%[2]d -2/-2\n", -1-side, -2-side)
		}
	}
	return text.String()
}

// sampler returns a project that has every loader which calculates, and every costly step, do so.
func sampler() files {
	project := files{
		"table.gltf": table, "hills.obj": hills(), "hills.mtl": "newmtl Grass\nKd 0.3 0.7 0.1\nNs 37\nnorm bumps.png\n",
		"leaf.material": `(material (texture base-color "leaf.png") (texture occlusion "shade.png"))`,
		"leaf.png.meta": `(texture (alpha-cutoff 0.4))`, "deep.png.meta": `(texture (format rgba16f) (max-side 16))`,
		"sky.hdr":    "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 4 +X 4\n" + strings.Repeat("\x91\x43\x27\x83\x12\xc5\x78\x7d\xf0\xe1\x33\x88\x85\x86\x99\x80", 4),
		"beep.wav":   "RIFF\x28\x00\x00\x00WAVEfmt \x10\x00\x00\x00\x01\x00\x01\x00\x40\x1f\x00\x00\x80\x3e\x00\x00\x02\x00\x10\x00data\x04\x00\x00\x00\x01\x02\x03\x04",
		"walk.lua":   "return 1",
		"notes.txt":  "text",
		"yard.scene": `(scene (transform "a" (euler 11 47 -83) (scale 0.3 1 7) (prefab "hills.obj") (light spot (intensity 3.7))))`,
		"boat.fbx": `; FBX 7.4.0 project file
			FBXHeaderExtension: { FBXVersion: 7400 }
			Objects: {
				Model: 1, "Model::Sail", "Mesh" { Properties70: {
					P: "Lcl Rotation", "", "", "", 13, 71, -29
					P: "PreRotation", "", "", "", -90, 3, 0
					P: "RotationPivot", "", "", "", 1.1, 2.3, 0.7
				} }
				Geometry: 2, "Geometry::", "Mesh" {
					Vertices: *12 { a: 0,0,0, 21.7,0,3, 19,35.3,0, -1,33,7.1 }
					PolygonVertexIndex: *4 { a: 0,1,2,-4 }
				}
			}
			Connections: {
				C: "OO",1,0
				C: "OO",2,1
			}`,
	}
	for i, name := range []string{"bumps.png", "leaf.png", "shade.png", "deep.png"} {
		var file bytes.Buffer
		_ = png.Encode(&file, cloud(1+i))
		project[name] = file.String()
	}
	return project
}

func TestSameBytesWhateverTheCacheHolds(t *testing.T) {
	t.Parallel()
	s := newStudio(t, sampler(), cook.Options{})
	s.build() // which compares with a build that has no cache
	for i := range 3 {
		for _, path := range s.entries() {
			if int(path[len(path)-1])%3 == i {
				require.NoError(t, os.Remove(path))
			}
		}
		s.root, s.Jobs = sampler().write(t), 1+3*i
		s.build()
	}
}

func TestSameBytesOnArm64(t *testing.T) {
	if testing.Short() || runtime.GOOS != "linux" || runtime.GOARCH != "amd64" {
		t.Skip("it takes a while, and compares linux/amd64 with an emulator")
	}
	t.Parallel()
	testenv.Tool(t, "qemu-aarch64")
	program := filepath.Join(t.TempDir(), "build")
	compile := exec.Command("go", "build", "-ldflags=-s", "-o", program, "./testdata/build")
	compile.Env = append(os.Environ(), "GOARCH=arm64")
	output, err := compile.CombinedOutput()
	require.NoError(t, err, "%s", output)

	project, photo := sampler(), new(bytes.Buffer)
	require.NoError(t, jpeg.Encode(photo, cloud(5), nil))
	project["photo.jpg"], project["level.glb"] = photo.String(), contentOf(t, "../testdata/demo/level.glb")
	project["level.glb.meta"] = "(texture (max-side 32))"
	root := project.write(t)
	for _, name := range profile.Names() {
		p, _ := profile.Builtin(name)
		here, _, err := build(t, root, cook.Options{Profile: &p})
		require.NoError(t, err)
		there := filepath.Join(t.TempDir(), "arm64.pak")
		output, err := exec.Command("sh", "../.ci/arm64", program, root, there, name).CombinedOutput()
		require.NoError(t, err, "%s", output)
		require.Equal(t, hashesOf(open(t, here, cook.Report{})), hashesOf(open(t, there, cook.Report{})), name)
		require.True(t, contentOf(t, here) == contentOf(t, there), name)
	}
}

// hashesOf returns the hashes of the assets of each source.
func hashesOf(b built) map[string]string {
	hashes := map[string]string{}
	for e := range b.Entries("") {
		file, _, _ := strings.Cut(e.Dep().Name, "#")
		hashes[file] += fmt.Sprintln(e.Dep().Name, e.Hash())
	}
	return hashes
}

var update = flag.Bool("update", false, "record new versions in testdata/versions.txt")

// Caches go on serving what old code made until a version says that it is old.
func TestOtherBytesComeWithAnotherVersion(t *testing.T) {
	const record = "testdata/versions.txt"
	t.Parallel()
	desktop := sampler().build(t, cook.Options{})
	hashes, lossless := hashesOf(desktop), hashesOf(sampler().build(t, cook.Options{Profile: new(profile.Editor())}))
	converters := map[string]string{}
	for _, converter := range cook.NewWorker(cook.Options{}).Converters() {
		loader, _, _ := strings.Cut(converter, "-")
		converters[loader] = converter
	}
	old, now := strings.ReplaceAll(contentOf(t, record), "\r", ""), ""
	for _, w := range desktop.Work {
		sum := sha256.Sum256([]byte(hashes[w.Source] + lossless[w.Source]))
		key := fmt.Sprintf("%s %s ", w.Source, converters[strings.ReplaceAll(w.Converter, " ", "_")])
		line := fmt.Sprintf("%s%x\n", key, sum[:8])
		if now += line; strings.Contains(old, key) && !strings.Contains(old, line) {
			t.Errorf("%s cooks to other bytes: raise the Version of the loader or the step that has changed, or remove the line from %s if the sample has", w.Source, record)
		}
	}
	if *update && !t.Failed() {
		require.NoError(t, os.WriteFile(record, []byte(now), 0o666))
	} else {
		require.Equal(t, old, now, "run go test ./cook -run AnotherVersion -update")
	}
}
