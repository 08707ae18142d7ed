//go:build gl && cgo

package viewer

import (
	"context"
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
	"github.com/quarry/quarry/profile"
	"github.com/quarry/quarry/serialize/pak"
	"github.com/quarry/quarry/serialize/sexpr"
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
		err = usageError{fmt.Errorf("--profile: there is no profile %q: %s", name, sexpr.Suggest(name, profile.Names()))}
	}
	if err != nil {
		return profile.Profile{}, err
	}
	return profile.Parse(name, text)
}

// pak returns the source if it is a pak, and otherwise cooks it into one that lasts until discard.
func (f *flags) pak(ctx context.Context, p profile.Profile, warn func(error)) (path string, discard func(), err error) {
	if isPak(f.Source) {
		return f.Source, func() {}, nil
	}
	folder, err := os.MkdirTemp("", "quarry-view-")
	if err != nil {
		return "", nil, err
	}
	path, discard = filepath.Join(folder, "cooked.pak"), func() { os.RemoveAll(folder) }
	report, err := cook.Build(ctx, path, []string{f.Source}, cook.Options{Root: f.Root, Profile: &p})
	for _, warning := range report.Warnings {
		warn(warning)
	}
	if err != nil {
		discard()
	}
	return path, discard, err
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

// mount mounts the pak over its bases, and returns the name of the scene to show.
func (f *flags) mount(d *db.DB, path string, warn func(error)) (scene string, err error) {
	for _, path := range slices.Concat(f.Base, []string{path}) {
		if err := d.Mount(path); err != nil {
			return "", err
		}
	}
	var scenes []string
	for _, info := range d.List("", asset.SceneType.Name()) {
		scenes = append(scenes, info.Name)
	}
	if scenes == nil {
		return "", fmt.Errorf("%s has no scene to show: give a model, a .scene file, or a pak or folder that has one", f.Source)
	}
	if f.Scene != "" {
		h, err := d.Find(f.Scene)
		if name := d.Identify(h).Name; slices.Contains(scenes, name) || (err != nil && !errors.Is(err, db.ErrNotFound)) {
			return name, err
		}
		return "", fmt.Errorf("%s has no scene %q: %s", f.Source, f.Scene, sexpr.Suggest(f.Scene, scenes))
	}
	if main := mainAsset(path); slices.Contains(scenes, main) {
		return main, nil
	}
	// A level is likelier to be meant than one of the models in it.
	scene = scenes[max(slices.IndexFunc(scenes, func(name string) bool { return strings.HasSuffix(name, ".scene") }), 0)]
	if len(scenes) > 1 {
		warn(fmt.Errorf("%s has %d scenes, and this is %s: choose another with --scene", f.Source, len(scenes), scene))
	}
	return scene, nil
}

// mainAsset returns the name of the one file that a pak was built from, or "".
func mainAsset(path string) string {
	r, err := pak.Open(path, pak.Options{NoMap: true})
	if err != nil {
		return ""
	}
	defer r.Close()
	if main, ok := r.Main(); ok {
		return main.Dep().Name
	}
	return ""
}
