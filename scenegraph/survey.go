package scenegraph

import (
	"cmp"
	"errors"
	"slices"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/handle"
)

// A survey finds which of many scenes can be spawned. To spawn each would cost a prefab's time again
// for every scene that contains it, so it learns about several from each spawn:
//
//   - A prefab that a scene does not override is judged first, and then only its root is made.
//   - A prefab that has been made whole shares the verdict on the scene around it.
//
// Both rest on this: a prefab's rows do the same wherever it is, since the scenes around it change
// it only afterwards. What can differ is the ending of the spawn, and how near that comes to the
// limits. A dossier knows when it cannot.
type survey struct {
	*Graph
	scenes   []handle.Handle
	opened   []*template
	refused  map[templateKey]error
	dossiers map[*template]*dossier
}

// A verdict is what spawning a scene by itself gives.
type verdict struct {
	judged bool
	err    error
	late   bool // whether all the rows were sound, and it is the ending that failed
}

// Survey returns what Try would for each of the scenes, except that a path in an error may start
// at the prefab that is at fault. If a scene is past a limit, that is the only error.
func (g wired) Survey(scenes []handle.Handle) []error {
	s := g.beginSurvey(scenes)
	defer s.end()
	errs := make([]error, len(scenes))
	pastLimit := func(i int, err error) bool {
		if isLimit(err) {
			clear(errs)
		}
		errs[i] = err
		return isLimit(err)
	}
	// All are measured first: what leads up to a limit may be just within it, and take minutes to spawn.
	templates, order := make([]*template, len(scenes)), []int(nil)
	for i, scene := range scenes {
		t, err := g.openTemplate(scene, "")
		if err == nil {
			templates[i], order, s.opened = t, append(order, i), append(s.opened, t)
		} else if pastLimit(i, err) {
			return errs
		}
	}
	// A scene has more nodes than any of its prefabs, so it comes before them.
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(templates[j].nodes, templates[i].nodes) })
	for _, i := range order {
		if pastLimit(i, s.judge(templates[i]).err) {
			break
		}
	}
	return errs
}

func (g *Graph) beginSurvey(scenes []handle.Handle) *survey {
	s := &survey{Graph: g, scenes: scenes, refused: map[templateKey]error{}, dossiers: map[*template]*dossier{}}
	g.completeReloads(scenes)
	g.opening.number, g.opening.survey = g.opening.number+1, s
	for _, scene := range scenes {
		g.assets.Acquire(scene) // or each that fails would acquire and release all that is below it
	}
	return s
}

// completeReloads waits for the new version of each scene that has a template, which would stand in for it until then.
func (g *Graph) completeReloads(scenes []handle.Handle) {
	inUse := map[handle.Handle]bool{}
	for key := range g.templates {
		inUse[key.scene] = true
	}
	for _, scene := range scenes {
		if !inUse[scene] {
			continue
		}
		if _, done, err := g.assets.OpenScene(scene); err == nil { // if not, the old version stays
			done()
		}
	}
}

func (s *survey) end() {
	for _, t := range s.opened {
		s.closeTemplate(t)
	}
	for _, scene := range s.scenes {
		s.assets.Release(scene)
	}
	s.opening.survey, s.opening.kits = nil, nil
}

func isLimit(err error) bool {
	_, is := errors.AsType[*asset.LimitError](err)
	return is
}

// open is loadTemplate, but keeps the result, whichever it is, until the survey ends.
func (s *survey) open(key templateKey) (*template, error) {
	if err := s.refused[key]; err != nil {
		return nil, err
	}
	t, err := s.loadTemplate(key)
	if err != nil {
		s.refused[key] = abridged(err)
		return nil, s.refused[key]
	}
	t.users++
	s.opened = append(s.opened, t)
	return t, nil
}

// judge returns the verdict on a template, spawning as little of it as will do.
func (s *survey) judge(t *template) verdict {
	if len(s.rules) > 0 { // which may look at anything
		return verdict{judged: true, err: s.tryTemplate(t)}
	}
	d := s.dossierOf(t)
	if s.judgeInParts(d); !d.judged {
		s.conclude(d, s.try(d, nil))
	}
	return d.verdict
}

// judgeInParts judges the prefabs that a scene does not override, and then the rest of it. It gives
// up if the parts together may be past a limit.
func (s *survey) judgeInParts(d *dossier) {
	if d.judged || d.indivisible {
		return
	}
	d.indivisible = true
	spared := map[uint32]bool{}
	for row, prefab := range d.untouchedPrefabs() {
		inner := s.dossierOf(prefab)
		if s.judgeInParts(inner); !inner.judged || isLimit(inner.err) {
			return
		}
		if !inner.late || !d.overruling[row] {
			spared[row] = true
		}
	}
	if t := s.try(d, spared); len(spared) == 0 || s.surelyFits(d, t.looks) {
		s.conclude(d, t)
	}
}

// conclude gives a scene the verdict of its trial, and its prefabs those that follow from it.
func (s *survey) conclude(d *dossier, t *trial) {
	d.verdict, d.looks = verdict{true, abridged(t.err), t.late}, t.looks
	if t.err == nil {
		s.acquit(d, t)
	} else if !isLimit(t.err) {
		s.convict(d, t)
	}
}

// acquit passes the prefabs of a sound scene.
func (s *survey) acquit(d *dossier, t *trial) {
	for prefab := range d.prefabs {
		if inner := s.dossierOf(prefab); !inner.judged && s.endsAlike(d, inner, t) {
			inner.judged = true
			s.acquit(inner, t)
		}
	}
}

// convict fails the scenes that lead from a faulty one to the prefab at fault. They get the error
// that this one has by itself, so that no message grows with their number.
func (s *survey) convict(d *dossier, t *trial) {
	chain := []*dossier{d}
	for _, prefab := range slices.Backward(t.culprits) {
		inner := s.dossierOf(prefab)
		if t.late && !s.endsAlike(chain[len(chain)-1], inner, t) {
			break
		}
		chain = append(chain, inner)
	}
	v := s.judge(chain[len(chain)-1].template)
	if v.err == nil || isLimit(v.err) {
		return
	}
	for _, outer := range slices.Backward(chain[:len(chain)-1]) {
		if !v.late {
			v.err = abridged(&SceneError{outer.dep, v.err})
		}
		outer.verdict = v
	}
}

// endsAlike reports whether the ending of a prefab by itself would go as it did within a scene.
func (s *survey) endsAlike(outer, prefab *dossier, t *trial) bool {
	if outer.undoes {
		return !t.delicate && s.surelyFits(prefab, t.looks)
	}
	return s.mayLook(prefab.template, t.looks)
}
