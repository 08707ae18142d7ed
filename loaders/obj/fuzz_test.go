package obj_test

import (
	"fmt"
	"testing"

	"github.com/quarry/quarry/internal/loadtest"
	"github.com/quarry/quarry/internal/modeltest"
)

// terrain returns a model with enough faces to simplify.
func terrain() string {
	const side = 6
	text := "mtllib a.mtl\nusemtl a\ns 1\n"
	for i := range side * side {
		x, z := i%side, i/side
		if text += fmt.Sprintf("v %d 0.0%d %d\nvt %[1]d %[3]d\n", x, x*z/5, z); x > 0 && z > 0 {
			text += "f -1/-1 -7/-7 -8/-8 -2/-2\n"
		}
	}
	return text + "o b\ns off\nf 1 9 5 17 14 9 2\n"
}

func soundOrRefused(t *testing.T, text, library string, edits []byte) {
	half := len(edits) / 2
	format.SoundOrRefused(t, modeltest.Edit([]byte(text), edits[:half]), loadtest.Files{"a.mtl": modeltest.Edit([]byte(library), edits[half:]), "n.png": nil})
}

func TestEveryTruncation(t *testing.T) {
	for n := range len(sample) + 1 {
		soundOrRefused(t, sample[:n], sampleLibrary, nil)
	}
	for n := range len(sampleLibrary) {
		soundOrRefused(t, sample, sampleLibrary[:n], nil)
	}
}

func TestAMapWhoseOffsetOverflows(t *testing.T) {
	soundOrRefused(t, triangle+"usemtl a\nf 1 2 3\n", "newmtl a\nmap_Kd -o 0 3e38 -s 1 3e38 n.png", nil)
}

func FuzzLoad(f *testing.F) {
	const library = "newmtl a\nKa 1\nKd 1 0 0\nKs 1 1 0\nKe 2 0 0\nNs 10\nNi 2\nd -halo 0.5\nillum 3\nPm 1\nanisor 1\n" +
		"map_Kd -o 0 1 -s 1 2 n.png\nmap_d n.png\nmap_Pr -imfchan g n.png\nmap_Pm -imfchan b file:n.png\n"
	f.Add(sample, sampleLibrary, []byte{})
	f.Add(terrain(), library, []byte{})
	f.Add(terrain(), library, []byte{9, 0, 148, 12, 0, 148})
	f.Add(triangle+"v 1 1 3e38 1 0 0\ns 1\ng a\nf -1 1 2 \\\n3 1\nl 1 2 3\np 1\nusemtl a\nf 1 2 3",
		"# Blender\nnewmtl a\nPr 1\nTf 1\nbump -bm 2 \"a.obj\" -clamp on", []byte{})
	f.Fuzz(soundOrRefused)
}

func TestSeededEdits(t *testing.T) { format.SurvivesEdits(t, []byte(terrain()), nil) }
