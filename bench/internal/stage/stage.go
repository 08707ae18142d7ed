// Package stage sets a shape up in a database, through the public API, for the
// benchmarks and for the comparison with peers.
package stage

import (
	"math/rand/v2"

	"github.com/quarry/quarry/db"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/internal/shapes"
	"github.com/quarry/quarry/jobs"
	"github.com/quarry/quarry/scenegraph"
	"github.com/quarry/quarry/simd"
)

// A Stage is a database with one tree spawned and updated.
type Stage struct {
	*db.DB
	shapes.Tree
	Graph *scenegraph.Graph
	Top   handle.Handle   // the instance's root
	Nodes []handle.Handle // in the tree's order
}

// New returns a stage whose updates run on the given number of threads.
func New(shape string, n, threads int) (*Stage, error) {
	d, err := db.Open(db.Options{Jobs: jobs.Options{Workers: threads}})
	if err != nil {
		return nil, err
	}
	s := &Stage{DB: d, Tree: shapes.New(shape, n), Graph: d.Scene()}
	scene, err := s.create(s.Tree, "tree.scene")
	if err == nil {
		s.Top, err = s.Graph.Spawn(s.Graph.Root(), scene)
	}
	if err != nil {
		d.Close()
		return nil, err
	}
	for i := range n {
		s.Nodes = append(s.Nodes, s.Graph.Keyed(s.Top, shapes.Key(i)))
	}
	d.Update()
	return s, nil
}

func (s *Stage) create(t shapes.Tree, name string) (handle.Handle, error) {
	draft, err := t.Draft(name)
	if err != nil {
		return 0, err
	}
	return s.Create(draft)
}

// UpdateAll sets the local above the whole tree, so that the update composes and
// multiplies every node.
func (s *Stage) UpdateAll() {
	s.Graph.SetLocal(s.Top, simd.Identity())
	s.Update()
}

// SetEach is a frame that writes every local, one checked handle at a time.
func (s *Stage) SetEach(locals []simd.Transform) {
	g := s.Graph
	for i, h := range s.Nodes {
		g.SetLocal(h, locals[i])
	}
	s.Update()
}

// Sparse returns a frame that sets the same thousandth of the leaves, chosen at random.
func (s *Stage) Sparse() func() {
	leaves := s.Leaves()
	rand.New(rand.NewPCG(1, 3)).Shuffle(len(leaves), func(i, j int) { leaves[i], leaves[j] = leaves[j], leaves[i] })
	var nodes []handle.Handle
	for _, i := range leaves[:len(leaves)/1000] {
		nodes = append(nodes, s.Nodes[i])
	}
	locals := shapes.Locals(len(nodes), 1)
	for k := range nodes {
		s.Locals[leaves[k]] = locals[k]
	}
	return func() {
		for k, h := range nodes {
			s.Graph.SetLocal(h, locals[k])
		}
		s.Update()
	}
}

// Churn returns a frame, for a stage of rigs, that destroys ten rigs, spawns ten and
// reparents ten, all chosen at random from the whole scene.
func (s *Stage) Churn() (func() error, error) {
	const edits, zones = 10, 16
	prefab, err := s.create(shapes.New("rigs", shapes.RigJoints), "rig.prefab")
	var rigs, parents []handle.Handle
	for i := 0; i+shapes.RigJoints <= len(s.Nodes); i += shapes.RigJoints {
		rigs = append(rigs, s.Nodes[i])
	}
	for i := 0; i < zones && err == nil; i++ {
		var zone handle.Handle
		zone, err = s.Graph.Create(s.Top, "zone", simd.At(float32(i), 0, 0))
		parents = append(parents, zone)
	}
	random := rand.New(rand.NewPCG(1, 4))
	return func() (err error) {
		for range edits {
			rig := &rigs[random.IntN(len(rigs))]
			if err = s.Graph.Destroy(*rig); err != nil {
				return err
			}
			if *rig, err = s.Graph.Spawn(s.Top, prefab); err != nil {
				return err
			}
			if err = s.Graph.Reparent(rigs[random.IntN(len(rigs))], parents[random.IntN(zones)], scenegraph.KeepLocal); err != nil {
				return err
			}
		}
		s.Update()
		return nil
	}, err
}
