package allowance_test

import (
	"bytes"
	"image"
	"image/png"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/loaders/internal/allowance"
)

func TestTheAllowanceGrowsWithTheFile(t *testing.T) {
	a := allowance.New(asset.Limits{}, 100)
	require.NoError(t, a.Data(64<<20))
	require.NoError(t, a.Work(100_000))
	a.Earn(1)
	require.NoError(t, a.Data(1000))
	assert.EqualError(t, a.Work(1), "the model expands too far for its 101 bytes: 67209865 exceeds the Bytes limit of 67209864")
}

func TestNoFileDecodesToOverEightAssets(t *testing.T) {
	a := allowance.New(asset.Limits{Bytes: 100}, 1000)
	require.NoError(t, a.Work(5000))
	require.NoError(t, a.Data(800))
	assert.ErrorContains(t, a.Data(1), "801 exceeds the Bytes limit of 800")
}

func TestImagesAreChargedTheirPixels(t *testing.T) {
	var file bytes.Buffer
	require.NoError(t, png.Encode(&file, image.NewGray(image.Rect(0, 0, 64, 64))))
	a := allowance.New(asset.Limits{Bytes: 64 * 64 * 4}, 0)
	require.NoError(t, a.Image([]byte("not an image"), ""))
	require.NoError(t, a.Image(file.Bytes(), ""))
	assert.ErrorContains(t, a.Image(file.Bytes(), ""), "32768 exceeds the Bytes limit of 16384")
}

func TestASizeDoesNotOverflow(t *testing.T) {
	assert.Error(t, allowance.New(asset.Limits{Bytes: math.MaxInt64}, 0).Data(allowance.Size(math.MaxInt, math.MaxInt)))
}
