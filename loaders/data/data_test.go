package data

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/quarry/quarry/internal/loadtest"
	"github.com/quarry/quarry/loaders"
)

func TestBytesAreKept(t *testing.T) {
	files := loadtest.Files{"a.JSON": []byte("\ufeff{not json\r\n"), "b.bytes": {0, 0xff}, "empty.txt": {}}
	for name, want := range files {
		assert.Equal(t, [][]byte{want}, loadtest.Load(t, files.Project(Loader), name).Named(t, name).Parts)
	}
}

func TestBuffersOfModelsAreNotClaimed(t *testing.T) {
	_, _, err := loadtest.Files{"model.bin": {1}}.Project(Loader).Load("model.bin")
	assert.ErrorIs(t, err, loaders.ErrUnknownFormat)
}
