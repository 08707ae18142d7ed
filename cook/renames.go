package cook

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/cook/internal/inputs"
	"github.com/quarry/quarry/cook/internal/survey"
	"github.com/quarry/quarry/internal/manifest"
	"github.com/quarry/quarry/internal/names"
	"github.com/quarry/quarry/loaders"
)

// A tracer looks for files that have been renamed by other means than [Move].
type tracer struct {
	*build
	former  map[string]inputs.Digest // what files held, by the cache and the manifest
	listed  manifest.Manifest
	gone    []string // those of them that no longer exist
	offered map[string]bool

	// These are of the project as it is, and are filled in when needed.
	sources []string
	holders map[string]map[inputs.Digest][]string // by extension, and then by content
}

// traceRenames adds to a build's error, and to its warnings, where the files that they miss have gone.
func (b *build) traceRenames(err error) error {
	missing := func(message error) bool { return missed(message) != "" }
	if b.ctx.Err() != nil || !slices.ContainsFunc(b.failures, missing) && !slices.ContainsFunc(b.report.Warnings, missing) {
		return err
	}
	t := tracer{build: b, former: b.supplier.ledger.Contents(), offered: map[string]bool{}}
	text, _ := b.tree.ReadFile(manifest.FileName)
	t.listed, _ = manifest.Parse(manifest.FileName, text) // a missing or damaged one lists nothing
	for file, sum := range t.listed {
		if _, known := t.former[file]; !known {
			t.former[file] = inputs.Digest(sum)
		}
	}
	t.gone = slices.DeleteFunc(slices.Sorted(maps.Keys(t.former)), t.exists)
	advice := t.advise(b.failures)
	b.warn(t.advise(b.report.Warnings))
	if advice == nil {
		return err
	}
	return errors.Join(err, errors.Join(advice...))
}

// missed returns, in lower case, a message that says that a file or an ID is not there, or else "".
// It goes by the text, which is all that comes back from a worker or the cache.
func missed(message error) string {
	if text := message.Error(); strings.Contains(text, "does not exist") || strings.Contains(text, "has the ID") {
		return strings.ToLower(strings.ReplaceAll(text, `\`, "/"))
	}
	return ""
}

func (t *tracer) exists(file string) bool {
	_, err := t.tree.Resolve(file)
	return !errors.Is(err, fs.ErrNotExist)
}

// advise returns a remedy for each file that is gone and that a message misses.
func (t *tracer) advise(messages []error) (advice []error) {
	var byName, byPath []string // from Quarry's texts, and from models and shaders
	for _, message := range messages {
		placed, ok := errors.AsType[*loaders.Error](message)
		if text := missed(message); text == "" {
			continue
		} else if ok && !survey.IsText(placed.File) && t.exists(placed.File) {
			byPath = append(byPath, text)
		} else {
			byName = append(byName, text)
		}
	}
	for _, old := range t.gone {
		name, id := strings.ToLower(old), asset.Named(old).ID.String()
		for i, found := range [...]bool{mentions(byName, name, id), mentions(byPath, name, path.Base(name)+" does not")} {
			if !found {
				continue
			}
			t.supplier.ledger.Spare(old)
			if remedy := t.remedy(old, i == 1); remedy != "" && !t.offered[remedy] {
				t.offered[remedy], advice = true, append(advice, errors.New(remedy))
			}
		}
	}
	return advice
}

func mentions(texts []string, this, that string) bool {
	return slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(text, this) || strings.Contains(text, that) })
}

// remedy says what to do about a file that is gone, or returns "" if it has left no trace.
func (t *tracer) remedy(old string, byPath bool) string {
	twins := t.twins(old)
	switch {
	case len(twins) == 0:
		return ""
	case len(twins) > 1:
		return fmt.Sprintf("%s and %s both have the content of %s: if it was renamed to one of them, run %s",
			names.Printable(twins[0]), names.Printable(twins[1]), names.Printable(old), t.command(old, twins[0]))
	case byPath:
		return fmt.Sprintf("%s seems to have been renamed to %s, which has its content: give it its old name back, since Quarry cannot rewrite a path in a model or a shader",
			names.Printable(old), names.Printable(twins[0]))
	}
	old, now := t.widen(old, twins[0])
	return fmt.Sprintf("%s seems to have been renamed to %s, which has its content: run %s", names.Printable(old), names.Printable(now), t.command(old, now))
}

// twins returns the likeliest of the files that have the content which old had.
func (t *tracer) twins(old string) (twins []string) {
	if t.holders == nil {
		t.sources, t.holders = t.tree.List(t.ctx, ".").Sources, map[string]map[inputs.Digest][]string{}
	}
	extension := strings.ToLower(path.Ext(old))
	if t.holders[extension] == nil {
		t.holders[extension] = t.byContent(extension)
	}
	twins = t.holders[extension][t.former[old]]
	for _, unlikely := range [...]func(string) bool{
		func(file string) bool { _, listed := t.listed[file]; return listed },
		func(file string) bool { return t.supplier.ledger.Predates(file, old) },
		func(file string) bool { return path.Dir(file) != path.Dir(old) },
		func(file string) bool { return path.Base(file) != path.Base(old) },
	} {
		if likelier := slices.DeleteFunc(slices.Clone(twins), unlikely); len(likelier) > 0 {
			twins = likelier
		}
	}
	return twins
}

func (t *tracer) byContent(extension string) map[inputs.Digest][]string {
	files := map[inputs.Digest][]string{}
	for _, file := range t.sources {
		if strings.EqualFold(path.Ext(file), extension) {
			digest := t.supplier.ledger.Digest(inputs.Question{Kind: inputs.Content, File: file})
			files[digest] = append(files[digest], file)
		}
	}
	return files
}

// widen turns the rename of a file into that of the highest folder that has gone with it.
func (t *tracer) widen(old, now string) (string, string) {
	for path.Base(old) == path.Base(now) {
		from, to := path.Dir(old), path.Dir(now)
		foreign := func(file string) bool {
			rest, within := strings.CutPrefix(file, to+"/")
			_, known := t.former[path.Join(from, rest)]
			return within && !known
		}
		if from == "." || to == "." || t.exists(from) || slices.ContainsFunc(t.sources, foreign) {
			break
		}
		old, now = from, to
	}
	return old, now
}

// command returns the line that mends a rename, from any working directory.
func (t *tracer) command(old, now string) string {
	root := t.tree.Root
	return names.CommandLine("quarry", "mv", "--root", root, filepath.Join(root, old), filepath.Join(root, now))
}
