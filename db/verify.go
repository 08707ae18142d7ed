package db

import (
	"errors"
	"fmt"
	"slices"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/internal/names"
	"github.com/quarry/quarry/internal/wiring"
)

// Verify checks every byte of the mounted paks, and then does what CheckLinks does.
// It returns all the faults that it finds, joined. A chain of dependencies that is past
// the limit is refused before anything is read. Only the owner may call it.
func (d *DB) Verify() error {
	if !d.lock() {
		return ErrClosed
	}
	mounts := slices.Clone(d.mounts)
	d.mu.Unlock()
	infos := d.linked()
	if fault, found := d.findTooDeep(infos); found {
		return fault.inPak()
	}
	var faults []error
	for _, m := range mounts {
		faults = append(faults, m.reader.Verify(d.registry))
	}
	if err := errors.Join(faults...); err != nil {
		return err
	}
	for _, fault := range d.checkLinks(infos) {
		faults = append(faults, fault.inPak())
	}
	return errors.Join(faults...)
}

// A Fault is an asset that cannot be used, and the reason.
type Fault struct {
	Asset Info
	Err   error
}

func (f Fault) inPak() error { return fmt.Errorf("%s: %w", names.Printable(f.Asset.Pak), f.Err) }

// CheckLinks follows every reference of every asset, and finds each scene that cannot be
// spawned, by any rule. It reads no bulk data but the scenes' nodes, and waits for those that
// are being reloaded. If an asset is past a limit, that is the one fault that it returns.
// Only the owner may call it.
func (d *DB) CheckLinks() []Fault {
	infos := d.linked()
	if fault, found := d.findTooDeep(infos); found {
		return []Fault{fault}
	}
	return d.checkLinks(infos)
}

// linked lists the assets whose references must hold. A saved game may outlive what it refers to.
func (d *DB) linked() []Info {
	return slices.DeleteFunc(d.List("", ""), func(info Info) bool {
		file, _ := names.Split(info.Name)
		return file == savedGame
	})
}

func (d *DB) checkLinks(infos []Info) (faults []Fault) {
	defer d.beginChecking()()
	errs := make([]error, len(infos))
	var scenes []handle.Handle
	var positions []int // of those among infos
	for i, info := range infos {
		h, err := d.FindID(info.ID)
		if errs[i] = err; errors.As(err, new(*asset.LimitError)) {
			return []Fault{{info, err}}
		}
		if err == nil && info.Type == asset.SceneType.Name() {
			scenes, positions = append(scenes, h), append(positions, i)
		}
	}
	for i, err := range wiring.GraphOf(d.graph).Survey(scenes) {
		if errs[positions[i]] = err; errors.As(err, new(*asset.LimitError)) {
			return []Fault{{infos[positions[i]], err}}
		}
	}
	for i, err := range errs {
		if err != nil {
			faults = append(faults, Fault{infos[i], err})
		}
	}
	return faults
}

// beginChecking pauses streaming and has failures remembered, until end is called.
func (d *DB) beginChecking() (end func()) {
	d.mu.Lock()
	defer d.mu.Unlock()
	streaming := !d.paused
	d.paused, d.unresolved = true, map[handle.ID]error{}
	return func() {
		d.mu.Lock()
		d.unresolved = nil
		d.mu.Unlock()
		d.SetStreaming(streaming)
	}
}
