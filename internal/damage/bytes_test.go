package damage_test

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/db"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/internal/dbtest"
	"github.com/quarry/quarry/jobs"
	"github.com/quarry/quarry/serialize/pak"
)

// A victim is a pak on disk that is damaged in place, with the pak that it patches, if any.
type victim struct {
	t          *testing.T
	path, base string
	drafts     []*asset.Draft
	noMap      bool
	unused     *db.DB // that has refused every mount so far
	loaded     int
}

// try returns the verdict of mounting or verifying, and requires that each asset fails or is exactly right.
func (v *victim) try() error {
	if v.unused == nil {
		var err error
		v.unused, err = db.Open(db.Options{NoMap: v.noMap, Jobs: jobs.Options{Workers: 1, NoPin: true}})
		require.NoError(v.t, err)
		if v.base != "" {
			require.NoError(v.t, v.unused.Mount(v.base))
		}
	}
	d := v.unused
	if err := d.Mount(v.path); err != nil {
		return err
	}
	v.unused = nil
	defer d.Close()
	for _, want := range v.drafts {
		h, err := d.Load(context.Background(), want.Name)
		if err != nil {
			require.ErrorIs(v.t, err, pak.ErrCorrupt)
			continue
		}
		got, err := d.Draft(h)
		require.NoError(v.t, err)
		require.True(v.t, got.Dep() == want.Dep() && bytes.Equal(got.Record, want.Record) && bytes.Equal(got.Tables, want.Tables), want.Name)
		require.Len(v.t, got.Parts, len(want.Parts))
		for i, part := range want.Parts {
			require.True(v.t, bytes.Equal(part, d.Parts(h)[i]), want.Name)
		}
		v.loaded++
	}
	return d.Verify()
}

// QUARRY_EVERY_VALUE gives each byte all 255 other values, and not just one.
func TestNoChangedByteOrTruncationGoesUnnoticed(t *testing.T) {
	const block = 256 << 10
	few := []*asset.Draft{dbtest.Data("note", bytes.Repeat([]byte("quarry "), 12)), dbtest.Mesh(t, "rock")}
	blocks := []*asset.Draft{dbtest.Data("blocks", append(bytes.Repeat([]byte("ab"), block/2), "and a block that stays raw"...))}
	base := dbtest.Pak(t, pak.Raw, dbtest.Data("note", []byte("old")), dbtest.Data("gone", nil))
	r, err := reader(bytesOf(t, base), asset.Limits{})
	require.NoError(t, err)
	patch := filepath.Join(t.TempDir(), "test.pak")
	require.NoError(t, pak.Create(patch, func(w *pak.Writer) error {
		w.SetBase(pak.Base{Hash: r.Hash(), Name: "base"}, []handle.ID{asset.Named("gone").ID})
		return w.Add(pak.Encode(few[0], pak.LZ4))
	}))
	for name, v := range map[string]victim{
		"raw":    {path: dbtest.Pak(t, pak.Raw, few...), drafts: few},
		"blocks": {path: dbtest.Pak(t, pak.LZ4, blocks...), drafts: blocks},
		"patch":  {path: patch, base: base, drafts: few[:1]},
	} {
		for _, v.noMap = range []bool{false, true} {
			t.Run(name, func(t *testing.T) {
				v.t, v.loaded = t, 0
				v.damage()
			})
		}
	}
}

func (v *victim) damage() {
	t, sound := v.t, bytesOf(v.t, v.path)
	require.NoError(t, v.try())
	require.Equal(t, len(v.drafts), v.loaded)
	file, err := os.OpenFile(v.path, os.O_WRONLY, 0)
	require.NoError(t, err)
	defer file.Close()
	write := func(at int, b ...byte) {
		_, err := file.WriteAt(b, int64(at))
		require.NoError(t, err)
	}
	for at, b := range sound {
		first, last := 1<<(at%8), 1<<(at%8)
		if os.Getenv("QUARRY_EVERY_VALUE") != "" {
			first, last = 1, 255
		}
		for flip := first; flip <= last; flip++ {
			write(at, b^byte(flip))
			require.ErrorContains(t, v.try(), "test.pak", "byte %d", at)
		}
		write(at, b)
	}
	for size := len(sound) - 1; size >= 0; size-- {
		require.NoError(t, file.Truncate(int64(size)))
		require.ErrorContains(t, v.try(), "test.pak", "%d bytes", size)
	}
	write(0, sound...)
	require.NoError(t, v.try())
}

func TestARecordOfANewerVersionIsRefused(t *testing.T) {
	for _, growth := range []int{-8, 0, 8} {
		newer := dbtest.Material("oak")
		newer.Version, newer.Record = 2, append(newer.Record, make([]byte, 8)...)[:len(newer.Record)+growth]
		d := dbtest.With(t, newer)
		_, found := d.Find("oak")
		_, created := d.Create(newer.As(asset.Named("other")))
		for _, err := range []error{found, created, d.Verify()} {
			require.ErrorContains(t, err, "it is a version 2 Material, and this program reads up to version 1: update the program")
		}
	}
}
