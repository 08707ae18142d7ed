package scenegraph_test

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/db"
	"github.com/quarry/quarry/internal/dbtest"
	"github.com/quarry/quarry/internal/testenv"
	"github.com/quarry/quarry/internal/wiring"
	"github.com/quarry/quarry/scenegraph"
	"github.com/quarry/quarry/serialize/pak"
	"github.com/quarry/quarry/simd"
)

// animated returns the library with a skin and some clips, and the given texts.
func animated(t *testing.T, texts ...string) []*asset.Draft {
	t.Helper()
	skin, record := asset.SkinType.New()
	record.Joints = asset.Append(&skin.Tables, []asset.Key{1, 2})
	record.InverseBinds = asset.Append(&skin.Tables, slices.Repeat([]simd.Affine{simd.Identity().Affine()}, 2))
	drafts := append(library(t, texts...), skin.As(asset.Named("skin")))
	for _, name := range strings.Fields("wave a b c d e f g h") {
		clip, err := asset.AnimationDraft([]asset.ChannelData{{Node: 1, Times: []float32{0}, Values: make([]float32, 3)}})
		require.NoError(t, err)
		drafts = append(drafts, clip.As(asset.Named(name)))
	}
	return drafts
}

// anyAnimatedScene is anyScene with skins and clips, some of them wrong, and with what an outer scene may do to cure those.
func anyAnimatedScene(random *rand.Rand, prefabs []string) *asset.SceneData {
	s := anyScene(random, prefabs)
	s.Clips = []asset.Clip{{Name: "wave", Animation: asset.Named("wave")}}
	if len(prefabs) > 0 {
		row := s.Add(asset.Node{Local: simd.Identity(), Name: "host"})
		row = s.Add(asset.Node{Parent: row, Kind: asset.PrefabNode, Local: simd.Identity(), Details: &asset.Details{Prefab: asset.Named(prefabs[len(prefabs)-1])}})
		if random.IntN(2) == 0 {
			flags := oneOf(random, asset.Hidden, asset.Removed, asset.DropsAssets, asset.DropsDetails)
			s.Add(asset.Node{Parent: row, Kind: asset.OverrideNode, Local: simd.Identity(), Key: asset.Key(random.IntN(3)), Flags: flags})
		}
	}
	for i := range s.Nodes {
		n := &s.Nodes[i]
		if random.IntN(8) == 0 {
			n.Detail().Playing.Tracks = []asset.Track{asset.Play(oneOf(random, "wave", "wave", "none"))}
		}
		if random.IntN(12) == 0 {
			n.Assets = append(n.Assets, asset.Attachment{Asset: asset.Named("door.lua")})
		}
		if i > 0 && random.IntN(8) == 0 {
			n.Assets = append(n.Assets, asset.Attachment{Asset: asset.Named("rock.mesh"), Skin: asset.Named(oneOf(random, "skin", "skin", "wave"))})
		}
	}
	return s
}

var quoted = regexp.MustCompile(`animating "[^"]*": |"[^"]*"`)

// requireSameFaults holds CheckLinks to spawning each scene, and returns how many faults there are.
func requireSameFaults(t *testing.T, d *db.DB) int {
	t.Helper()
	withoutPaths := func(err error) string { return quoted.ReplaceAllString(err.Error(), "") }
	got, want, pastLimit := map[string]string{}, map[string]string{}, map[string]string{}
	for _, fault := range d.CheckLinks() {
		got[fault.Asset.Name] = withoutPaths(fault.Err)
	}
	require.Zero(t, d.Scene().Len())
	require.NoError(t, d.Scene().Check())
	for _, info := range d.List("", asset.SceneType.Name()) {
		h, err := d.FindID(info.ID)
		if err == nil {
			err = wiring.GraphOf(d.Scene()).Try(h)
		}
		if errors.As(err, new(*asset.LimitError)) {
			pastLimit[info.Name] = withoutPaths(err)
		} else if err != nil {
			want[info.Name] = withoutPaths(err)
		}
	}
	if len(pastLimit) > 0 {
		require.Len(t, got, 1)
		require.Subset(t, pastLimit, got)
	} else {
		require.Equal(t, want, got)
	}
	return len(got)
}

func TestASurveyFindsWhatSpawningEachSceneDoes(t *testing.T) {
	paks := dbtest.With(t, animated(t)...).Mounts()
	for seed := range uint64(60) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 7))
			d := dbtest.Open(t, db.Options{Limits: asset.Limits{Depth: oneOf[int64](random, 0, 0, 12)}}, paks...)
			// Left to chance nearly all would be faulty, and none would contain a fault that it cures.
			var scenes []string
			for tries := 0; len(scenes) < 7; tries++ {
				draft, err := anyAnimatedScene(random, scenes[max(len(scenes)-2, 0):]).Draft()
				require.NoError(t, err)
				h, err := d.Create(draft.As(asset.Named(fmt.Sprint("scene", tries))))
				require.NoError(t, err)
				if wiring.GraphOf(d.Scene()).Try(h) == nil || random.IntN(25) == 0 {
					scenes = append(scenes, draft.Name)
					requireSameFaults(t, d)
				} else {
					d.Release(h)
					d.Update()
				}
			}
		})
	}
}

// In each case a prefab and the scene around it differ in whether they can be spawned.
func TestASurveyTellsAPrefabFromItsScene(t *testing.T) {
	const folded = `(transform "a" (label "a") (transform (transform))) (transform "b" (transform (transform (label "c")))) (move "a" "c")`
	const skinned = `(transform (mesh "rock.mesh" (skin "skin"))`
	actor := `(clip "wave" "wave") (transform "a")` + strings.Repeat("(transform)", 8)
	lost := strings.Repeat(skinned, 100) + strings.Repeat(")", 100)
	playing := func(clips string) string {
		return `(instance "actor"` + regexp.MustCompile(`.`).ReplaceAllString(clips, `(play (animation "$0"))`) + ")"
	}
	for name, c := range map[string]struct {
		limits        asset.Limits
		prefab, scene string
	}{
		"a pick":                    {prefab: `(transform "a") (transform "b" (mesh "oak.material"))`, scene: `(instance "prefab" (node "a"))`},
		"a removed skin":            {prefab: `(transform "a" (mesh "rock.mesh" (skin "wave")))`, scene: `(instance "prefab" (at "a" (removed)))`},
		"an overruled clip":         {prefab: actor + `(play "none")`, scene: `(instance "prefab" (play "wave"))`},
		"a clip overruled within":   {prefab: `(instance "actor" (key 1) (play "none"))`, scene: `(instance "prefab" (at "" (key 1) (play "wave")))`},
		"a prefab added for a clip": {prefab: `(transform "a" (play "wave"))`, scene: `(instance "prefab" (at "a" (prefab "actor")))`},
		"a prefab moved for a clip": {prefab: `(transform "a" (play "wave"))`, scene: `(instance "actor" (label "b")) (instance "prefab" (at "a" (label "a"))) (move "b" "a")`},
		"a second script":           {prefab: `(script "door.lua")`, scene: `(instance "prefab" (script "door.lua"))`},
		"depth removed":             {asset.Limits{Depth: 5}, folded, `(instance "prefab" (at "a" (removed)))`},
		"depth added":               {asset.Limits{Depth: 6}, folded, `(instance "prefab")`},
		"searches allowed for":      {asset.Limits{Nodes: 200}, lost, `(instance "prefab" (at "" (hidden)))` + strings.Repeat("(transform)", 95)},
		"searches added":            {asset.Limits{Nodes: 5000}, lost, strings.Repeat(`(instance "prefab")`, 10)},
		"searches lengthened":       {asset.Limits{Nodes: 1000}, strings.Repeat(skinned+")", 200), strings.Repeat("(transform", 200) + `(prefab "prefab")` + strings.Repeat(")", 200)},
		"overrides repeated":        {asset.Limits{Nodes: 100_000}, `(instance "actor"` + strings.Repeat(`(at "a" (mesh "rock.mesh") (material "oak.material"))`, 100) + ")", strings.Repeat(`(instance "prefab")`, 10)},
		"a removed prefab":          {prefab: `(play "none")`, scene: `(instance "prefab" (label "b")) (instance "actor" (at "a" (label "a") (removed))) (move "b" "a")`},
		"poses added":               {asset.Limits{Bytes: 2000}, playing("abcd"), `(instance "prefab")` + playing("efgh")},
	} {
		t.Run(name, func(t *testing.T) {
			d := dbtest.Open(t, db.Options{Limits: c.limits})
			drafts := animated(t, "actor", "(scene "+actor+")", "prefab", "(scene "+c.prefab+")", "scene", "(scene "+c.scene+")")
			_, err := d.Create(drafts[0], drafts[1:]...)
			require.NoError(t, err)
			require.Equal(t, 1, requireSameFaults(t, d))
		})
	}
}

func TestASurveyFindsTheFaultThatASceneHides(t *testing.T) {
	d := dbtest.With(t, animated(t, "actor", `(scene (play "none"))`,
		"prefab", `(scene (transform "a" (mesh "rock.mesh" (skin "wave"))) (instance "actor"))`,
		"scene", `(scene (instance "prefab" (at "a" (removed))))`)...)
	require.Equal(t, 3, requireSameFaults(t, d))
}

func TestASurveyForgetsWhatEachScenePlayed(t *testing.T) {
	crowd := strings.Repeat(`(instance "actor" (play (animation "wave")))`, 9)
	texts := []string{"actor", "(scene" + strings.Repeat("(transform)", 9) + ")", "crowd", "(scene" + crowd + ")"}
	for _, clip := range strings.Fields("a b c d e f g h") {
		texts = append(texts, "solo "+clip, fmt.Sprintf(`(scene (instance "actor" (play (animation %q))))`, clip))
	}
	drafts := animated(t, texts...)
	d := dbtest.Open(t, db.Options{Limits: asset.Limits{Bytes: 2000}})
	_, err := d.Create(drafts[0], drafts[1:]...)
	require.NoError(t, err)
	before := d.List("", "")
	require.Empty(t, d.CheckLinks(), "the poses of all the clips together are past the limit")
	require.Equal(t, before, d.List("", ""))
}

func TestASurveyJudgesThePatchOfASceneInUse(t *testing.T) {
	d := dbtest.With(t, library(t, "prefab", `(scene (transform "a"))`, "scene", `(scene (instance "prefab" (at "a" (hidden))))`)...)
	top := dbtest.Spawn(t, d, "scene")
	d.SetStreaming(false)
	require.NoError(t, d.Mount(dbtest.Pak(t, pak.Raw, dbtest.Text(t, "prefab", `(scene (transform "b"))`)...)))
	require.ErrorContains(t, d.Verify(), `scene: there is no node "a"`)
	dbtest.Node(t, d, top, "a")
}

func TestASurveyAsksTheRulesAboutEachScene(t *testing.T) {
	d := dbtest.With(t, library(t, "prefab", `(scene (transform "wheel"))`, "scene", `(scene (transform "car" (prefab "prefab")))`)...)
	require.NoError(t, d.Scene().AddRule(scenegraph.NewRule("wheels", func(g *scenegraph.Graph, e scenegraph.Edge) error {
		if g.Path(e.Child) == "wheel" {
			return errors.New("it needs a car")
		}
		return nil
	})))
	require.Equal(t, 1, requireSameFaults(t, d))
}

// chainOfScenes returns a database with n scenes, each of which is link with the next for its %q.
// The one at a fraction of the way down has more.
func chainOfScenes(t *testing.T, n int, link string, at float64, more string) *db.DB {
	t.Helper()
	texts := []string{"leaf", `(scene (transform "a"))`}
	for i := range n {
		body := fmt.Sprintf(link, fmt.Sprint(i+1))
		if i == n-1 {
			body = `(transform "x") (transform "t" (mesh "rock.mesh" (skin "skin")))`
		}
		if i == int(at*float64(n-1)) {
			body += more
		}
		if texts = append(texts, fmt.Sprint(i), "(scene "+body+")"); i < n/2 && link == plainLink {
			texts = append(texts, fmt.Sprint("level", i), fmt.Sprintf(`(scene (instance "%d") (instance "%d"))`, i, n/2))
		}
	}
	return dbtest.Open(t, db.Options{}, dbtest.Pak(t, pak.Raw, animated(t, texts...)...))
}

const plainLink = `(transform "t" (prefab %q))`

func TestASurveyOfChainsIsLinear(t *testing.T) {
	links := map[string]string{
		"plain":     plainLink,
		"overrides": `(transform "t" (prefab %q (at "t" (hidden))))`,
		"removals":  `(transform "x") (transform "t" (prefab %q (at "x" (removed))))`,
	}
	faults := map[string]string{
		"none": "", "reference": `(instance "gone")`, "pick": `(instance "leaf" (node "b"))`, "rule": `(transform (mesh "oak.material"))`,
		"clip": `(transform "c" (prefab "leaf" (play "none")))`,
	}
	for _, link := range slices.Sorted(maps.Keys(links)) {
		for _, fault := range slices.Sorted(maps.Keys(faults)) {
			for _, at := range []float64{0, 0.5, 1} {
				if fault == "none" && at > 0 {
					break
				}
				t.Run(fmt.Sprint(link, "/", fault, "/", at), func(t *testing.T) {
					const n = 60
					var allocated [2]int64
					for i, d := range []*db.DB{chainOfScenes(t, n, links[link], at, faults[fault]), chainOfScenes(t, 5*n, links[link], at, faults[fault])} {
						allocated[i] = testenv.Allocated(func() { _ = fmt.Sprint(d.Verify()) })
						if i == 0 {
							require.Equal(t, fault == "none", requireSameFaults(t, d) == 0)
						}
					}
					require.Less(t, allocated[1], 10*allocated[0])
				})
			}
		}
	}
}
