package bench_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/db"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/internal/dbtest"
	"github.com/quarry/quarry/jobs"
	"github.com/quarry/quarry/scenegraph"
	"github.com/quarry/quarry/scenegraph/anim"
	"github.com/quarry/quarry/simd"
)

// The knights march one way round a ring in the dungeon, and the camera flies the other way.
const (
	ringRadius   = 160
	ringWidth    = 48
	framesPerLap = 600
	frameSeconds = 1.0 / 60

	furnishWithin = 64 // rooms that are nearer to the camera have their furniture
	wings         = 12 // sectors of the dungeon, which share no furniture

	fadesPerFrame = 8
	fadeSeconds   = 0.25
)

var gaits = []string{"Walking_A", "Walking_B", "Walking_C", "Running_A", "Running_B", "1H_Melee_Attack_Chop", "Block", "Cheer"}

// A game is what an engine would do with the dungeon in each frame, short of drawing it.
type game struct {
	*db.DB
	b      *testing.B
	graph  *scenegraph.Graph
	random *rand.Rand
	frame  int

	rooms   []room
	camera  handle.Handle
	players []*anim.Player
	elbows  []handle.Handle     // a joint of each knight
	march   *scenegraph.Binding // of the knights
	places  []simd.Transform

	list    scenegraph.DrawList
	palette scenegraph.Palette
}

type room struct {
	center    simd.Vec3
	spots     []handle.Handle
	meshes    []handle.Handle // the furniture of its wing
	furniture [spotsPerRoom]handle.Handle
}

// newGame loads all that stays. Its budget has room for that and for half of the furniture.
func newGame(b *testing.B, pak string, furniture []string, workers int) *game {
	d := dbtest.Open(b, db.Options{Jobs: jobs.Options{Workers: workers}}, pak)
	g := &game{DB: d, b: b, graph: d.Scene(), random: rand.New(rand.NewPCG(3, 4))}
	load := func(names ...string) (*db.Request, int64) {
		r, err := d.Request(b.Context(), jobs.High, names...)
		require.NoError(b, err)
		require.NoError(b, r.Wait(b.Context()))
		return r, d.Metrics().Bytes
	}
	_, staying := load("dungeon.scene", "knight.prefab")
	models, all := load(furniture...)
	g.addRooms(models.Handles())
	models.Release()
	d.Collect()
	d.SetBudget((staying + all) / 2)
	g.addKnights()

	eye, err := d.ReadText("eye.scene", []byte(`(scene (transform "eye" (camera perspective (far 200))))`), nil)
	require.NoError(b, err)
	top, err := g.graph.Spawn(g.graph.Root(), eye)
	require.NoError(b, err)
	g.camera = dbtest.Node(b, d, top, "eye")
	return g
}

func (g *game) addRooms(models []handle.Handle) {
	var meshes [wings][]handle.Handle
	for i, model := range models {
		for h := range g.graph.Children(model) {
			if db.Get(g.DB, asset.MeshType, h) != nil {
				meshes[i%wings] = append(meshes[i%wings], h)
			}
		}
	}
	top := dbtest.Spawn(g.b, g.DB, "dungeon.scene")
	require.GreaterOrEqual(g.b, g.graph.Len(), 100_000)
	for node := range g.graph.Children(top) {
		r := room{center: roomCenter(len(g.rooms)), spots: slices.Collect(g.graph.Children(node))}
		r.spots = r.spots[len(r.spots)-spotsPerRoom:]
		turns := 0.5 + math.Atan2(float64(r.center.Z), float64(r.center.X))/(2*math.Pi)
		r.meshes = meshes[int(turns*wings)]
		g.rooms = append(g.rooms, r)
	}
}

func (g *game) addKnights() {
	var knights []handle.Handle
	for i := range knightCount {
		knight := dbtest.Spawn(g.b, g.DB, "knight.prefab")
		player, err := g.Animator().Player(knight)
		require.NoError(g.b, err)
		track, err := player.Play(gaits[i%len(gaits)])
		require.NoError(g.b, err)
		track.Seek(g.random.Float32() * track.Duration())
		knights, g.players = append(knights, knight), append(g.players, player)
		g.elbows = append(g.elbows, dbtest.Node(g.b, g.DB, knight, "lowerarm.r"))
		g.places = append(g.places, onRing(g.random.Float64(), ringRadius+ringWidth*(g.random.Float32()-0.5), 0))
	}
	g.march = g.graph.Bind(knights)
}

// onRing returns a place some turns round the dungeon's centre, whose -Z points on round it.
func onRing(turns float64, radius, height float32) simd.Transform {
	t := simd.Identity()
	t.Rotation = simd.Euler(0, 360*turns, 0)
	t.Position = t.Affine().Point(simd.Vec3{X: radius, Y: height})
	return t
}

// play is the game's own logic. It moves the camera and every knight, has a few
// knights change their gait, and furnishes the rooms that are near.
func (g *game) play() {
	g.frame++
	eye := onRing(float64(g.frame)/framesPerLap, ringRadius, 12)
	g.graph.SetLocal(g.camera, eye)

	step := onRing(-0.01/360, 0, 0)
	turn := step.Affine()
	for i := range g.places {
		p := &g.places[i]
		p.Position, p.Rotation = turn.Point(p.Position), step.Rotation.Mul(p.Rotation).Normalize()
	}
	g.march.Set(g.places)
	for i := range fadesPerFrame {
		_, err := g.players[(g.frame*fadesPerFrame+i)%knightCount].CrossFade(gaits[g.random.IntN(len(gaits))], fadeSeconds)
		g.check(err)
	}
	g.Animator().Advance(frameSeconds)

	for i := range g.rooms {
		r := &g.rooms[i]
		away := r.center.Sub(eye.Position)
		if near := away.Dot(away) < furnishWithin*furnishWithin; near != (r.furniture[0] != 0) {
			g.furnish(r, near)
		}
	}
}

// furnish attaches a room's furniture, which loads it, or detaches it, which lets it be evicted.
func (g *game) furnish(r *room, on bool) {
	for i, spot := range r.spots {
		var err error
		if on {
			r.furniture[i], err = g.graph.Attach(spot, r.meshes[i%len(r.meshes)])
		} else {
			r.furniture[i], err = 0, g.graph.Detach(spot, r.furniture[i])
		}
		g.check(err)
	}
}

func (g *game) cull() {
	view, err := g.graph.ViewProjection(g.camera, 16.0/9)
	g.check(err)
	g.graph.Cull(&g.list, view.Frustum())
}

// skin gathers the matrices that the visible skinned meshes are drawn with.
func (g *game) skin() {
	g.palette.Clear()
	for _, batch := range g.list.Batches {
		if batch.Skinned {
			for _, instance := range g.list.Instances[batch.First:][:batch.Count] {
				g.palette.Add(g.graph, instance)
			}
		}
	}
}

func (g *game) check(err error) {
	if err != nil {
		g.b.Fatal(err)
	}
}
