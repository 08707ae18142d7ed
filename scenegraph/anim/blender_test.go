package anim_test

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/testenv"
	"github.com/quarry/quarry/simd"
)

// A moment is a time in a clip; "" is a model's only one.
type moment struct {
	clip    string
	seconds float32
}

// poses holds every vertex at each of several moments.
type poses [][]simd.Vec3

func blenderPoses(t *testing.T, mode, model string, moments []moment) (p poses) {
	out := filepath.Join(t.TempDir(), "poses.json")
	args := []string{"-b", "--factory-startup", "--python-exit-code", "1", "--python", "testdata/pose.py", "--", mode, model, out}
	for _, m := range moments {
		args = append(args, fmt.Sprintf("%s@%g", m.clip, m.seconds))
	}
	blender := testenv.Blender(t)
	command := exec.Command(blender, args...)
	command.Env = append(os.Environ(), "PATH="+filepath.Dir(blender)+string(os.PathListSeparator)+os.Getenv("PATH")) // for its own Python
	log, err := command.CombinedOutput()
	require.NoError(t, err, "%s", log)
	require.NoError(t, json.Unmarshal(must(os.ReadFile(out)), &p))
	return p
}

func (s *stage) poses(moments []moment) (p poses) {
	for _, m := range moments {
		if m.clip == "" {
			m.clip = s.player.Clips()[0]
		}
		must(s.player.Play(m.clip)).SetLoop(false)
		s.frame(m.seconds)
		var vertices []simd.Vec3
		for _, instance := range s.Scene().All(asset.MeshType.ID()) {
			vertices = must(s.Animator().PosedVertices(vertices, instance))
		}
		p = append(p, vertices)
	}
	return p
}

// strayFrom returns how far a vertex gets from the one of other that stays closest to
// it throughout, at worst. The two sides split and order their vertices differently.
func (p poses) strayFrom(other poses) (worst float32) {
	for v := range p[0] {
		best := float32(math.Inf(1))
		for w := range other[0] {
			var farthest float32
			for i := 0; i < len(p) && farthest < best; i++ {
				farthest = max(farthest, p[i][v].Sub(other[i][w]).Length())
			}
			best = min(best, farthest)
		}
		worst = max(worst, best)
	}
	return worst
}

// compare checks that the error is within a fraction of the character's size, and
// that the character moves by far more than that.
func compare(t *testing.T, what string, ours, theirs poses, tolerance float32) {
	box := simd.EmptyBox()
	for _, v := range theirs[0] {
		box = box.Include(v)
	}
	size, stray := 2*box.Extent().Length(), max(ours.strayFrom(theirs), theirs.strayFrom(ours))
	t.Logf("%s: %d vertices, %d poses: off by at most %.2g, which is %.2g of the size", what, len(ours[0]), len(ours), stray, stray/size)
	assert.Less(t, stray/size, tolerance, what)
	assert.Greater(t, ours[:1].strayFrom(theirs[1:2])/size, 10*tolerance)
}

func TestPosedVerticesMatchBlender(t *testing.T) {
	t.Run("built", func(t *testing.T) {
		// The exporter samples curves once a frame, so only whole frames can agree.
		folder, moments := t.TempDir(), []moment{{"", 0}, {"", 0.25}, {"", 0.5}, {"", 1.125}, {"", 1.75}, {"", 2}}
		theirs := blenderPoses(t, "build", filepath.Join(folder, "built.glb"), moments)
		compare(t, "on keys", newStage(t, imported(t, folder, "built.glb")...).poses(moments), theirs, 1e-5)
	})
	if corpus == "" {
		return
	}
	// Between keys Blender interpolates a quaternion's components, where glTF says slerp.
	for name, c := range map[string]struct {
		files           []string
		onKeys, between []moment
	}{
		"Fox": {
			[]string{"gltf/Fox/Fox.gltf", "gltf/Fox/Texture.png"},
			[]moment{{"Survey", 1}, {"Walk", 0.25}, {"Walk", 0.5}, {"Run", 0}, {"Run", 0.5}},
			[]moment{{"Survey", 2.71}, {"Walk", 0.11}, {"Walk", 0.6}, {"Run", 0.3}, {"Run", 0.93}},
		},
		"CesiumMan": {
			[]string{"gltf/CesiumMan/CesiumMan.glb"},
			[]moment{{"", 0}, {"", 0.5}, {"", 1}, {"", 1.25}, {"", 2}},
			[]moment{{"", 0.11}, {"", 0.6}, {"", 0.93}, {"", 1.49}, {"", 1.9}},
		},
		"Knight": {
			[]string{corpusKnight},
			[]moment{{"Idle", 0.5}, {"Walking_A", 0.2}, {"Running_A", 0.4}, {"2H_Melee_Attack_Spin", 1}, {"Death_A", 0.7}},
			[]moment{{"Idle", 0.61}, {"Walking_A", 0.11}, {"Running_A", 0.31}, {"2H_Melee_Attack_Spin", 0.91}, {"Cheer", 1.01}},
		},
	} {
		t.Run(name, func(t *testing.T) {
			moments, n := slices.Concat(c.onKeys, c.between), len(c.onKeys)
			theirs := blenderPoses(t, "import", filepath.Join(corpus, c.files[0]), moments)
			ours := newStage(t, imported(t, corpus, c.files...)...).poses(moments)
			compare(t, "on keys", ours[:n], theirs[:n], 1e-5)
			compare(t, "between keys", ours[n:], theirs[n:], 1e-3)
		})
	}
}
