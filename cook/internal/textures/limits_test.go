package textures

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/testenv"
)

func TestAResultOverTheLimitIsRefusedBeforeItIsMade(t *testing.T) {
	src := draft(asset.R8, 1024, 1024, make([]byte, 1<<20))
	s := Settings{Mips: true, Format: asset.RGBA32F, Limits: asset.Limits{Bytes: 16 << 20}}
	var err error
	assert.Less(t, testenv.Allocated(func() { _, err = Cook(src, Usage{}, s, nil) }), int64(1<<16))
	assert.ErrorContains(t, err, "22369616 exceeds the Bytes limit")
}
