package scenegraph

import (
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/internal/wiring"
	"github.com/quarry/quarry/simd"
)

// Try returns the error that spawning a scene under the root would, and leaves no trace of it.
func (g wired) Try(scene handle.Handle) error {
	t, err := g.openTemplate(scene, "")
	if err != nil {
		return err
	}
	defer g.closeTemplate(t)
	return g.tryTemplate(t)
}

func (g *Graph) tryTemplate(t *template) error {
	defer g.dropHolesFrom(len(g.staged.Items))
	root, err := g.spawnChecked(t, g.root)
	if err == nil {
		g.destroy(root)
	}
	if g.animator != nil { // or its clips would count against the next scene's poses
		wiring.DropDestroyed(g.animator)
	}
	return err
}

// A trial is one spawn of a survey, and what was seen of it. Other spawns have a nil one.
type trial struct {
	survey *survey
	spared map[uint32]bool // the outermost scene's rows whose prefabs have been judged, and are not made

	err      error
	late     bool        // as in a verdict
	culprits []*template // the prefabs in which it failed, from the innermost
	looks    int64
	// Delicate is set if the ending skipped something, or if a clip went to whichever
	// prefab was under a node: either may depend on an outer scene.
	delicate bool
}

func (s *survey) try(d *dossier, spared map[uint32]bool) *trial {
	t := &trial{survey: s, spared: spared}
	s.trial = t
	t.err = s.tryTemplate(d.template)
	s.trial, t.looks = nil, s.looked
	return t
}

func (t *trial) noteDelicate() {
	if t != nil {
		t.delicate = true
	}
}

// noteFailure records in which instance the spawn has failed, unless that is known.
func (t *trial) noteFailure(instance uint32, late bool) {
	if t == nil || t.culprits != nil {
		return
	}
	t.late = late
	for all := t.survey.instances; all[instance].outer != 0; instance = all[instance].outer {
		t.culprits = append(t.culprits, all[instance].template)
	}
}

// runOnTrial is run, for a prefab.
func (s *spawner) runOnTrial(parent *node, local *simd.Transform, outer, outerRow uint32) (*node, error) {
	d := s.trial.survey.dossierOf(s.template)
	if s.instances[outer].outer == 0 && s.trial.spared[outerRow] {
		return s.standIn(d, parent, local, outer, outerRow)
	}
	before := s.looked
	root, err := s.run(parent, local, outer, outerRow)
	if !d.judged {
		d.looks = s.looked - before
	}
	if err != nil {
		s.trial.noteFailure(s.instance, false)
	}
	return root, err
}

// standIn is run, for a prefab that has been judged. It makes only the root, which is all that
// the outer scene can reach without an override, and fails when the prefab would.
func (s *spawner) standIn(d *dossier, parent *node, local *simd.Transform, outer, outerRow uint32) (*node, error) {
	s.begin(outer, outerRow)
	root := s.makeNode(0, parent, local)
	s.looked += d.looks
	if d.err != nil && !d.late {
		return root, d.err
	}
	if h := root.self; d.err != nil {
		s.later = append(s.later, func() error {
			if !s.Has(h) {
				s.trial.noteDelicate()
				return nil
			}
			s.trial.late = true
			return d.err
		})
	}
	for _, a := range d.attachments {
		if a.row > 0 {
			break
		}
		if err := s.attach(root, a); err != nil {
			return root, err
		}
	}
	return root, nil
}
