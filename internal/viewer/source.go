//go:build gl && cgo

package viewer

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/cook"
	"github.com/quarry/quarry/db"
	"github.com/quarry/quarry/editor"
	"github.com/quarry/quarry/internal/names"
	"github.com/quarry/quarry/profile"
	"github.com/quarry/quarry/serialize/pak"
)

func findProfile(name string) (profile.Profile, error) {
	if name == "" { // compressing takes most of a build's time
		p := profile.Desktop()
		p.Cooking.Texture.Compression, p.Cooking.LZ4 = profile.None, false
		p.Budget.FrameTime = 0 // a slow machine is to show the same as a fast one
		return p, nil
	}
	if p, ok := profile.Builtin(name); ok {
		return p, nil
	}
	text, err := os.ReadFile(name)
	if errors.Is(err, fs.ErrNotExist) && !strings.ContainsAny(name, `./\`) {
		err = usageError{fmt.Errorf("--profile: there is no profile %q: %s", name, names.Suggest(name, profile.Names()))}
	}
	if err != nil {
		return profile.Profile{}, err
	}
	return profile.Parse(name, text)
}

// mount mounts the source over its bases, and returns the name of the scene to show.
func (f *flags) mount(v *viewer, p profile.Profile) (scene string, err error) {
	for _, base := range f.Base {
		if err := v.db.Mount(base); err != nil {
			return "", err
		}
	}
	if isPak(f.Source) {
		if err := v.db.Mount(f.Source); err != nil {
			return "", err
		}
		return f.choose(v, "", mainAsset(f.Source))
	}

	info, err := os.Stat(f.Source)
	if err != nil {
		return "", fmt.Errorf("%s: %w", f.Source, errors.Unwrap(err))
	}
	cache, err := cook.UserCache()
	if err != nil {
		v.warn(err)
	}
	options := editor.Options{Cook: cook.Options{Root: f.Root, Profile: &p, Cache: cache}, Link: true}
	if v.editor, err = editor.Mount(v.db, f.Source, options); err != nil {
		return "", err
	}
	name, err := nameWithin(v.editor.Root(), f.Source)
	switch {
	case err != nil:
		return "", err
	case info.IsDir():
		return f.choose(v, name, "")
	}
	if _, err := v.db.Find(name); err != nil {
		return "", err
	}
	return f.choose(v, name, name)
}

// nameWithin returns a project's name for a file or a folder, which is "" for its root.
func nameWithin(root, path string) (string, error) {
	top, err := os.Stat(root)
	if err != nil {
		return "", err
	}
	at, err := filepath.Abs(path)
	for name := ""; err == nil && at != filepath.Dir(at); at = filepath.Dir(at) {
		if info, err := os.Stat(at); err == nil && os.SameFile(info, top) {
			return strings.TrimSuffix(name, "/"), nil
		}
		name = filepath.Base(at) + "/" + name
	}
	return "", fmt.Errorf("%s is outside %s: choose another --root", path, root)
}

func isPak(path string) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	magic, _ := io.ReadAll(io.LimitReader(file, int64(len(pak.Magic))))
	return string(magic) == pak.Magic
}

// choose returns the scene that was asked for, or else the usual one, or else one from a
// folder. Only the last needs a list, for which all of a live folder has to be cooked.
func (f *flags) choose(v *viewer, folder, usual string) (scene string, err error) {
	if wanted := cmp.Or(f.Scene, usual); wanted != "" {
		h, err := v.db.Find(wanted)
		if info, _ := v.db.Info(h); info.Type == asset.SceneType.Name() || err != nil && !errors.Is(err, db.ErrNotFound) {
			return info.Name, err
		}
	}
	var scenes []string
	for _, info := range v.db.List(folder, asset.SceneType.Name()) {
		scenes = append(scenes, info.Name)
	}
	v.advance() // which tells of the files that could not be cooked
	switch {
	case scenes == nil && f.Scene == "":
		return "", fmt.Errorf("%s has no scene to show: give a model, a .scene file, or a pak or folder that has one", f.Source)
	case scenes == nil:
		return "", fmt.Errorf("%s has no scene %q", f.Source, f.Scene)
	case f.Scene != "":
		return "", fmt.Errorf("%s has no scene %q: %s", f.Source, f.Scene, names.Suggest(f.Scene, scenes))
	}
	// A level is likelier to be meant than one of the models in it.
	scene = scenes[max(slices.IndexFunc(scenes, func(name string) bool { return strings.HasSuffix(name, ".scene") }), 0)]
	if len(scenes) > 1 {
		v.warn(fmt.Errorf("%s has %d scenes, and this is %s: choose another with --scene", f.Source, len(scenes), scene))
	}
	return scene, nil
}

// mainAsset returns the name of the one file that a pak was built from, or "".
func mainAsset(path string) string {
	r, err := pak.Open(path, pak.Options{})
	if err != nil {
		return ""
	}
	defer r.Close()
	if main, ok := r.Main(); ok {
		return main.Dep().Name
	}
	return ""
}
