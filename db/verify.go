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
// It returns all the faults that it finds, joined. Only the owner may call it.
func (d *DB) Verify() error {
	if !d.lock() {
		return ErrClosed
	}
	mounts := slices.Clone(d.mounts)
	d.mu.Unlock()
	var faults []error
	for _, m := range mounts {
		faults = append(faults, m.reader.Verify(d.registry))
	}
	if err := errors.Join(faults...); err != nil {
		return err
	}
	for _, fault := range d.CheckLinks() {
		faults = append(faults, fmt.Errorf("%s: %w", names.Printable(fault.Asset.Pak), fault.Err))
	}
	return errors.Join(faults...)
}

// A Fault is an asset that cannot be used, and the reason.
type Fault struct {
	Asset Info
	Err   error
}

// CheckLinks follows every reference of every asset, and spawns and destroys each
// scene, which applies all the rules. It reads no bulk data but the scenes' nodes.
// If an asset is past a limit, that is the one fault that it returns.
// Only the owner may call it.
func (d *DB) CheckLinks() (faults []Fault) {
	d.mu.Lock()
	defer d.SetStreaming(!d.paused)
	d.paused = true
	d.mu.Unlock()
	infos, graph := d.List("", ""), wiring.GraphOf(d.graph)
	measure, done := graph.Survey()
	defer done()
	for _, info := range infos {
		// What leads up to a limit may be just within it, and take minutes to check.
		if err := d.checkLinks(info, measure); errors.As(err, new(*asset.LimitError)) {
			return []Fault{{info, err}}
		}
	}
	for _, info := range infos {
		if err := d.checkLinks(info, graph.Try); err != nil {
			faults = append(faults, Fault{info, err})
		}
	}
	return faults
}

func (d *DB) checkLinks(info Info, try func(scene handle.Handle) error) error {
	if file, _ := names.Split(info.Name); file == savedGame {
		return nil // it may outlive what it refers to
	}
	h, err := d.FindID(info.ID)
	if err != nil || info.Type != asset.SceneType.Name() {
		return err
	}
	return try(h)
}
