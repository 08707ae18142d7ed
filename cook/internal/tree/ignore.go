package tree

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/quarry/quarry/internal/names"
)

// A pattern picks files to ignore, much as a line of .gitignore does.
type pattern struct {
	steps       []string // folded; "**" stands for any number of folders
	foldersOnly bool
}

func parsePattern(text string) (pattern, error) {
	slashed := strings.ReplaceAll(text, `\`, "/")
	body, foldersOnly := strings.CutSuffix(slashed, "/")
	p := pattern{strings.Split(strings.TrimPrefix(names.FoldPath(body), "/"), "/"), foldersOnly}
	for _, step := range p.steps {
		if _, err := path.Match(step, ""); err != nil || step == "" || step == "." || step == ".." {
			return p, fmt.Errorf(`%q is not a pattern such as "*.psd" or "drafts/"`, text)
		}
	}
	if !strings.Contains(body, "/") {
		p.steps = slices.Insert(p.steps, 0, "**")
	}
	return p, nil
}

func (p pattern) matches(name []string) bool {
	// fits[n] is whether the steps so far match the first n of the name's.
	fits := make([]bool, 1+len(name))
	fits[0] = true
	for _, step := range p.steps {
		if step == "**" {
			for n := range name {
				fits[n+1] = fits[n+1] || fits[n]
			}
			continue
		}
		for n, part := range slices.Backward(name) {
			matched, _ := path.Match(step, part)
			fits[n+1] = fits[n] && matched
		}
		fits[0] = false
	}
	return fits[len(name)]
}

func (s *sidecar) ignores(name string, folder bool) bool {
	steps := strings.Split(names.FoldPath(name), "/")
	return slices.ContainsFunc(s.ignore, func(p pattern) bool { return (folder || !p.foldersOnly) && p.matches(steps) })
}
