package db_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/db"
	"github.com/quarry/quarry/internal/dbtest"
	"github.com/quarry/quarry/serialize/pak"
)

func TestSurveyAgreesWithList(t *testing.T) {
	var drafts []*asset.Draft
	for i := range 600 {
		drafts = append(drafts, dbtest.Data(fmt.Sprintf("%d.bin", i), dbtest.Bytes(uint64(i), 10)))
	}
	over := dbtest.Pak(t, pak.Raw, dbtest.Data("1.bin", []byte("found")), dbtest.Data("2.bin", []byte("not found")))
	f := newFixture(t, db.Options{}, dbtest.Pak(t, pak.Raw, drafts...), over)
	_, err := f.Load(f.ctx, "1.bin")
	require.NoError(t, err)
	_, err = f.Create(dbtest.Data("made.bin", []byte("made")))
	require.NoError(t, err)
	f.Usable(dbtest.Find(t, f.DB, "3.bin")) // a placeholder is no asset

	survey := f.Survey()
	require.Len(t, survey, 601)
	assert.ElementsMatch(t, f.List("", ""), survey)
}

func TestPeekLoadsNothing(t *testing.T) {
	eachStorage(t, func(t *testing.T, codec pak.Codec, o db.Options) {
		content := dbtest.Bytes(1, 10_000)
		path := dbtest.Pak(t, codec, dbtest.Data("a.bin", content))
		f := newFixture(t, o, path)
		h := dbtest.Find(t, f.DB, "a.bin")
		before := f.Metrics()
		for p, want := range [][]byte{nil, content, nil} {
			record, part, err := f.Peek(h, asset.Part(p))
			require.NoError(t, err)
			assert.Equal(t, want, part)
			assert.Equal(t, dbtest.Data("a.bin", content).Record, record)
		}
		assert.Equal(t, before, f.Metrics())

		_, err := f.Load(f.ctx, "a.bin")
		require.NoError(t, err)
		require.NoError(t, f.Unmount(path))
		f.Update()
		_, part, err := f.Peek(h, 1)
		require.NoError(t, err)
		assert.Equal(t, content, part, "what is in use outlasts its pak")

		f.Release(h)
		f.Update()
		_, _, err = f.Peek(h, 1)
		assert.ErrorIs(t, err, db.ErrStale)
	})
}
