package loaders_test

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/loaders"
)

type loadFunc = func(*loaders.Source) ([]*asset.Draft, error)

// project returns the files, each given as its name and its content, with a loader for ".x".
func project(load loadFunc, files map[string]string) *loaders.Project {
	tree := fstest.MapFS{}
	for name, content := range files {
		tree[name] = &fstest.MapFile{Data: []byte(content)}
	}
	return &loaders.Project{FS: tree, Root: "game", Loaders: loaders.Set{{Extensions: []string{".x"}, Load: load}}}
}

// source returns what a loader is given for Models/a.x.
func source(t *testing.T) (src *loaders.Source) {
	_, _, err := project(func(s *loaders.Source) ([]*asset.Draft, error) { src = s; return nil, nil }, map[string]string{
		"Models/a.x": "", "Models/Skin.png": "skin", "Models/maps/b.png": "", "Art/Cafe\u0301.png": "café", "twin.png": "", "TWIN.png": "",
	}).Load(`models\A.X`)
	require.NoError(t, err)
	return src
}

func TestLocate(t *testing.T) {
	src := source(t)
	for written, want := range map[string]string{
		"skin.PNG": "Models/Skin.png", `.\MAPS\b.png`: "Models/maps/b.png", "../art/CAF\u00c9.png": "Art/Caf\u00e9.png",
		`C:\Users\me\Skin.png`: "Models/Skin.png", "/maps/Skin.png": "Models/Skin.png", "../../Skin.png": "Models/Skin.png", "gone/Skin.png": "Models/Skin.png",
		`C:\work\maps\b.png`: "Models/maps/b.png", "../../old/maps/b.png": "Models/maps/b.png", "/home/me/game/art/caf\u00e9.png": "Art/Caf\u00e9.png",
	} {
		dep, err := src.Locate(written)
		require.NoError(t, err, written)
		require.Equal(t, asset.Named(want), dep)
		_, err = src.ReadFile(dep)
		require.NoError(t, err)
	}
	for written, want := range map[string]string{
		"b.png": "Models/b.png does not exist under the project root game", "../../b.png": "is outside the project root game", "/Art/b.png": "is outside",
		".": "does not exist", "": "does not exist", "maps/": "does not exist", // a folder is no file
	} {
		_, err := src.Locate(written)
		require.ErrorIs(t, err, fs.ErrNotExist, written)
		require.ErrorContains(t, err, want)
	}
	_, err := src.Locate("../twin.png")
	require.ErrorContains(t, err, "TWIN.png and twin.png differ only in case")
}

func TestRefer(t *testing.T) {
	src, id := source(t), handle.NewID()
	for reference, want := range map[string]asset.Dep{id.String(): {ID: id}, "models/A.x#mesh/Top": asset.Named("Models/a.x#mesh/Top")} {
		dep, err := src.Refer(reference)
		require.NoError(t, err)
		require.Equal(t, want, dep)
	}
	for _, reference := range []string{"Skin.png", "../Models/a.x", "Models"} {
		_, err := src.Refer(reference)
		require.ErrorIs(t, err, fs.ErrNotExist, reference)
	}
}

func TestSniffingOverrulesExtensions(t *testing.T) {
	first, second := &loaders.Loader{Extensions: []string{".a", ".b"}}, &loaders.Loader{Extensions: []string{".b"}}
	magic := &loaders.Loader{Sniff: func(head []byte) bool { return bytes.Contains(head, []byte("MAGIC")) }}
	set := loaders.Set{magic, first, second}
	require.Same(t, first, set.For("x.A", nil))
	require.Same(t, second, set.For("x.b", nil))
	require.Same(t, magic, set.For("x.b", []byte("MAGIC")))
	require.Nil(t, set.For("x.a/y", append(make([]byte, loaders.SniffLength), "MAGIC"...)))
}

func TestErrorsAndWarningsNameTheFile(t *testing.T) {
	p := project(func(src *loaders.Source) ([]*asset.Draft, error) {
		src.Warnf("no %s", "normals")
		src.Warnf("no normals")
		if len(src.Data) > 0 {
			return nil, &loaders.Error{Line: 3, Column: 4, Err: errors.New("bad")}
		}
		return nil, errors.New("empty")
	}, map[string]string{"A.x": "?", "b.x": "", "c.y": "", "big.x": "12345", "d.x#mesh/e.x": ""})
	p.Limits.Bytes = 4
	for file, want := range map[string]string{
		"a.x": "A.x:3:4: bad", "b.x": "b.x: empty", "c.y": "c.y: not a format", "gone.x": "gone.x: gone.x does not exist",
		"big.x": "5 exceeds the Bytes limit of 4", "d.x#mesh/e.x": "take the '#' out",
	} {
		_, _, err := p.Load(file)
		require.ErrorAs(t, err, new(*loaders.Error))
		require.ErrorContains(t, err, want)
	}
	_, warnings, _ := p.Load("b.x")
	require.Equal(t, "[b.x: no normals]", fmt.Sprint(warnings))
}

func TestLFSPointersAreNotTakenForContent(t *testing.T) {
	const pointer = "version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 12345\n"
	p := project(func(src *loaders.Source) ([]*asset.Draft, error) {
		_, err := src.ReadFile(asset.Named("side.bin"))
		return nil, err
	}, map[string]string{"a.x": pointer, "b.x": "", "side.bin": pointer})
	for file, culprit := range map[string]string{"a.x": "a.x", "b.x": "side.bin"} {
		_, _, err := p.Load(file)
		require.EqualError(t, err, file+": "+culprit+" is only a Git LFS pointer: run git lfs pull")
	}
}

func TestBuildingOnAnotherFile(t *testing.T) {
	p := project(func(src *loaders.Source) ([]*asset.Draft, error) {
		if len(src.Data) == 0 {
			src.Warnf("a leg is left out")
			return []*asset.Draft{new(asset.Draft).As(src.Dep), new(asset.Draft).As(src.Part("mesh/Top"))}, nil
		}
		dep, err := src.Refer(string(src.Data))
		require.NoError(t, err)
		d, err := src.Draft(dep)
		return []*asset.Draft{d}, err
	}, map[string]string{"base.x": "", "top.x": "BASE.x#mesh/Top", "leg.x": "base.x#mesh/Leg", "a.x": "B.x", "b.x": "A.x"})
	drafts, _, err := p.Load("top.x")
	require.NoError(t, err)
	require.Equal(t, "base.x#mesh/Top", drafts[0].Name)
	_, _, err = p.Load("leg.x")
	require.ErrorContains(t, err, "leg.x: base.x has no part base.x#mesh/Leg, perhaps because of this: base.x: a leg is left out")
	_, _, err = p.Load("a.x")
	require.ErrorContains(t, err, "builds on itself: a.x -> b.x -> a.x")
}
