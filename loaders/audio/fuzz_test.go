package audio

import (
	"bytes"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/testenv"
	"github.com/quarry/quarry/loaders"
	"github.com/quarry/quarry/loaders/internal/ogg/oggtest"
)

var registry = asset.NewRegistry()

// fuzzLoad requires any bytes to cost no more than a few times their size, since no encoding packs over fourfold.
func fuzzLoad(t *testing.T, file []byte) {
	before := bytes.Clone(file)
	var drafts []*asset.Draft
	var err error
	spent := testenv.Allocated(func() {
		Loader.Sniff(file)
		drafts, err = load(&loaders.Source{Data: file})
	})
	require.LessOrEqual(t, spent, int64(1<<18+32*len(file)))
	require.True(t, bytes.Equal(before, file), "the source has changed")
	if err == nil {
		require.NoError(t, registry.Check(drafts[0]))
		require.LessOrEqual(t, len(drafts[0].Parts[0]), 4*len(file))
	}
}

func FuzzWAV(f *testing.F) {
	samples := chunk("data", "\x01\x10\x00\x02\x00\x03\x00abcde\x00\x00\x00\x00abcdefgh")
	for _, file := range append(seeds(),
		riff(format(tagALaw, 2, 2, 8), samples), riff(format(tagMuLaw, 1, 1, 8), samples), riff(format(tagPCM, 1, 6, 24), samples),
		riff(chunk("fmt ", format(tagExtensible, 2, 6, 24)[8:]+"\x16\x00\x18\x00\x03\x00\x00\x00\x01\x00sub-format....."), samples),
		riff(chunk("fmt ", format(tagMSADPCM, 1, 12, 4)[8:]+"\x20\x00\x0c\x00\x07\x00"+"seven pairs of coefficients."), samples),
		[]byte("ID3\x03\x00\x00\x00\x00\x00\x00RIFX....WAVEfmt \x00\x00\x00\x10\x00\x01\x00\x01rate....\x00\x02\x00\x10data\x00\x00\x00\x04abcd"),
	) {
		f.Add(file)
	}
	f.Fuzz(fuzzLoad)
}

func FuzzOgg(f *testing.F) {
	const vorbis = vorbisHeader + "\x00\x00\x00\x00\x02\x44\xac\x00\x00 bit rates..\xb8\x01"
	a, b := oggtest.Stream(1, vorbis, 10), oggtest.Stream(2, "fishead", 40)
	f.Add(oggtest.File(opus, 1000))
	f.Add(slices.Concat(oggtest.File(vorbis, 1000), oggtest.File(vorbis, 5)))
	f.Add(slices.Concat(b[0], a[0], a[1], b[1], b[2], a[2], b[3]))
	f.Fuzz(func(t *testing.T, file []byte) { fuzzLoad(t, oggtest.Repaired(file)) })
}
