package convert

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/names"
	"github.com/quarry/quarry/profile"
)

func labelOf(name string) string {
	_, label := names.Split(name)
	return label
}

// of returns the settings for one of the file's assets.
func (s Settings) of(d *asset.Draft) profile.Cooking {
	byLabel := func(p PartSettings, label string) int { return strings.Compare(p.Label, label) }
	if i, found := slices.BinarySearchFunc(s.Parts, labelOf(d.Name), byLabel); found {
		return s.Parts[i].Cooking
	}
	return s.Cooking
}

// checkParts fails if the file's own sidecar has settings for a part that is not there.
func checkParts(job Job, drafts []*asset.Draft) error {
	var labels []string
	for _, d := range drafts[1:] {
		labels = append(labels, labelOf(d.Name))
	}
	var failures []error
	for _, p := range job.Settings.Parts {
		if p.Required && !slices.Contains(labels, p.Label) {
			failures = append(failures, p.wrap(Lacks(job.File, "part", p.Label, labels)))
		}
	}
	return errors.Join(failures...)
}

// Lacks returns the error for a name that is not among those that a file has.
func Lacks(file, kind, name string, has []string) error {
	advice := "it has none"
	if len(has) > 0 {
		advice = names.Suggest(name, has)
	}
	return fmt.Errorf("%s has no %s %q: %s", names.Printable(file), kind, name, advice)
}
