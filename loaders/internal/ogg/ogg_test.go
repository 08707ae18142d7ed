package ogg_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/loaders/internal/ogg"
	"github.com/quarry/quarry/loaders/internal/ogg/oggtest"
)

func TestInterleavedStreams(t *testing.T) {
	a, b := oggtest.Stream(1, "first", 10), oggtest.Stream(2, "second", 40)
	file := slices.Concat(a[0], b[0], a[1], b[1], b[2], a[2], a[3])
	streams, err := ogg.Streams(file)
	require.NoError(t, err)
	assert.Equal(t, []ogg.Stream{{Header: []byte("first"), Granule: 10, Ended: true}, {Header: []byte("second"), Granule: 20}}, streams)
	assert.True(t, ogg.Begins(file, "sec"))
	assert.False(t, ogg.Begins(file, "set-up"))
}

func TestDamage(t *testing.T) {
	p := oggtest.Stream(1, "codec", 10)
	changed := slices.Clone(p[1])
	changed[len(changed)-1]++
	for message, file := range map[string][]byte{
		"offset 33: an Ogg page is missing": slices.Concat(p[0], p[2], p[3]),
		"offset 0: an Ogg page is missing":  slices.Concat(p[1:]...),
		"offset 33: an Ogg page is damaged": slices.Concat(p[0], changed),
		"offset 33: not an Ogg page":        slices.Concat(p[0], []byte("rubbish"), p[1]),
	} {
		_, err := ogg.Streams(file)
		assert.ErrorContains(t, err, message)
	}
}

func TestEveryTruncation(t *testing.T) {
	file := oggtest.File("codec", 10)
	for size := range file {
		streams, err := ogg.Streams(file[:size:size])
		require.True(t, err != nil || !streams[0].Ended, "cut to %d bytes", size)
	}
}
