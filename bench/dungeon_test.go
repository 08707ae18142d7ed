package bench_test

import (
	"fmt"
	"io/fs"
	"math"
	"math/rand/v2"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/cook"
	"github.com/quarry/quarry/simd"
)

// The dungeon is a square of rooms, centred on the origin. Lengths are in metres.
const (
	dungeonSide  = 40 // in rooms
	roomSide     = 4  // in floor tiles
	floorTile    = 4
	roomSize     = roomSide * floorTile
	spotsPerRoom = 12 // empty nodes, for furniture

	knightCount = 1000
	dungeonKit  = "dungeon/gltf/"
)

var (
	floorModels = []string{"floor_tile_large", "floor_tile_large", "floor_dirt_large_rocky", "floor_wood_large_dark", "floor_tile_big_grate"}
	wallModels  = []string{"wall_pillar", "wall_gated", "wall_shelves", "wall_archedwindow_open", "wall_archedwindow_gated"}
	spareArms   = []string{"1H_Sword_Offhand", "2H_Sword", "Badge_Shield", "Rectangle_Shield", "Spike_Shield"}
)

// cookDungeon builds a pak of the corpus's dungeon kit and Knight, with dungeon.scene and
// knight.prefab. It also returns the models that the scene leaves for furniture.
func cookDungeon(b *testing.B) (pak string, furniture []string) {
	corpus := os.Getenv("QUARRY_CORPUS")
	if corpus == "" {
		b.Skip("set QUARRY_CORPUS to a folder that holds game/characters/Knight.glb and game/" + dungeonKit)
	}
	game, project := os.DirFS(filepath.Join(corpus, "game")), b.TempDir()
	models, err := fs.Glob(game, dungeonKit+"*.glb")
	require.NoError(b, err)
	require.NotEmpty(b, models, "%s has no game/%s", corpus, dungeonKit)

	write := func(name string, content []byte) {
		require.NoError(b, os.WriteFile(filepath.Join(project, name), content, 0o666))
	}
	scene := dungeonScene()
	for _, model := range append(models, "characters/Knight.glb") {
		content, err := fs.ReadFile(game, model)
		require.NoError(b, err)
		name := strings.Replace(path.Base(model), ".gltf", "", 1)
		if write(name, content); name != "Knight.glb" && !strings.Contains(scene, `"`+name) {
			furniture = append(furniture, name)
		}
	}
	write("dungeon.scene", []byte(scene))
	write("knight.prefab", []byte(`(prefab (instance "Knight.glb" (at "`+strings.Join(spareArms, `" (hidden)) (at "`)+`" (hidden))))`))

	pak = filepath.Join(b.TempDir(), "dungeon.pak")
	_, err = cook.Build(b.Context(), pak, []string{project}, cook.Options{})
	require.NoError(b, err)
	return pak, furniture
}

// dungeonScene gives each room a floor, two walls, a pillar, and last its spots.
func dungeonScene() string {
	var text strings.Builder
	random := rand.New(rand.NewPCG(1, 2))
	place := func(x, z float32, degrees int, models ...string) {
		fmt.Fprintf(&text, "(prefab %q (position %g 0 %g) (euler 0 %d 0))\n", models[random.IntN(len(models))]+".glb", x, z, degrees)
	}
	const edge = -roomSize / 2
	middleOf := func(tile int) float32 { return edge + floorTile*(float32(tile)+0.5) }

	text.WriteString("(scene\n")
	for room := range dungeonSide * dungeonSide {
		at := roomCenter(room)
		fmt.Fprintf(&text, "(transform \"room %d\" (position %g 0 %g)\n", room, at.X, at.Z)
		for i := range roomSide {
			for j := range roomSide {
				place(middleOf(i), middleOf(j), 90*random.IntN(4), floorModels...)
			}
			place(middleOf(i), edge, 0, wallModels...)
			place(edge, middleOf(i), 90, wallModels...)
		}
		place(edge, edge, 0, "pillar")
		for spot := range spotsPerRoom {
			sin, cos := math.Sincos(2 * math.Pi * float64(spot) / spotsPerRoom)
			fmt.Fprintf(&text, "(transform (position %.2f 0 %.2f) (euler 0 %d 0))\n", 6*cos, 6*sin, random.IntN(360))
		}
		text.WriteString(")\n")
	}
	return text.String() + ")\n"
}

func roomCenter(room int) simd.Vec3 {
	const middle = (dungeonSide - 1) / 2.0
	return simd.Vec3{X: float32(room%dungeonSide) - middle, Z: float32(room/dungeonSide) - middle}.Scale(roomSize)
}
