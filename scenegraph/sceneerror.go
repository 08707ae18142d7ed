package scenegraph

import (
	"fmt"
	"slices"
	"strings"

	"github.com/quarry/quarry/asset"
)

// A SceneError says in which scene spawning went wrong. Prefabs nest them.
type SceneError struct {
	Scene asset.Dep
	Err   error // a *SceneError too, if the fault is a prefab's
}

// chainEnds is how many scenes a message names at each end of a long chain.
const chainEnds = 16

// Error names the scenes from the outermost inward. Of a very long chain it leaves out the middle.
func (e *SceneError) Error() string {
	var scenes []string
	chain := chainOf(e)
	for _, link := range chain {
		scenes = append(scenes, link.Scene.String())
	}
	if len(scenes) > 2*chainEnds {
		scenes = slices.Replace(scenes, chainEnds, len(scenes)-chainEnds, "...")
	}
	return fmt.Sprintf("%s: %v", strings.Join(scenes, ": "), chain[len(chain)-1].Err)
}

// Unwrap returns Err.
func (e *SceneError) Unwrap() error { return e.Err }

// chainOf returns the SceneErrors that lie directly within each other, starting with err.
func chainOf(err error) (chain []*SceneError) {
	for {
		link, ok := err.(*SceneError) //nolint:errorlint // what wraps one has text of its own
		if !ok {
			return chain
		}
		chain, err = append(chain, link), link.Err
	}
}

// abridged returns an error with the same message, but with only one of the scenes that this leaves out.
func abridged(err error) error {
	if chain := chainOf(err); len(chain) > 2*chainEnds+1 {
		err = chain[len(chain)-chainEnds-1]
		for _, link := range slices.Backward(chain[:chainEnds]) {
			err = &SceneError{link.Scene, err}
		}
	}
	return err
}
