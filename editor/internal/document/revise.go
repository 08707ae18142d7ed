package document

import (
	"bytes"
	"slices"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/texts"
	"github.com/quarry/quarry/scenegraph/text"
)

// longestPatched is the length of text beyond which it is taken to be a program's, and written afresh.
const longestPatched = 4 << 20

// patch makes in a previous text the changes from one canonical text to another, and reports
// whether the result, in place of the first of the files, has the same canonical text as that.
func patch(files Files, previous, before, after []byte, canonical func(Files) ([]byte, error)) ([]byte, bool) {
	patched, err := texts.Patch(files[0].Path, previous, before, after)
	if err != nil {
		return nil, false
	}
	files = slices.Clone(files)
	files[0].Data = patched
	meant, err := canonical(files)
	return patched, err == nil && bytes.Equal(meant, after)
}

// reviseAsset returns a text file with its asset changed.
func reviseAsset(files Files, before, after *asset.Draft, project Project) ([]byte, error) {
	// A value that goes back to its default must be written only if it is otherwise inherited.
	for _, explicit := range [...]bool{false, true} {
		write := func(d *asset.Draft) ([]byte, error) {
			var out bytes.Buffer
			err := text.Write(&out, d, text.WriteOptions{Explicit: explicit})
			return out.Bytes(), err
		}
		old, err := write(before)
		if err != nil {
			return nil, err
		}
		fresh, err := write(after)
		if err != nil {
			return nil, err
		}
		if patched, ok := patch(files, files[0].Data, old, fresh, func(files Files) ([]byte, error) {
			drafts, _, err := project.Read(files)
			if err != nil {
				return nil, err
			}
			return write(drafts[0])
		}); ok {
			return patched, nil
		}
	}
	var out bytes.Buffer
	err := text.Write(&out, after, text.WriteOptions{Previous: files[0].Data})
	return texts.SavedLike(out.Bytes(), files[0].Data), err
}
