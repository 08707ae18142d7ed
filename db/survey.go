package db

import (
	"fmt"
	"slices"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/serialize/pak"
)

// Survey describes every asset, in no order, for a tool that watches a running game.
// Unlike List it locks the database for only a few assets at a time, so it is not of
// one instant; and of an overlay it has only what has been found. It is safe at any time.
func (d *DB) Survey() (infos []Info) {
	const batch = 256
	if !d.lock() {
		return nil
	}
	entries, mounts := *d.entries.Load(), slices.Clone(d.mounts)
	d.mu.Unlock()

	most := len(entries)
	for _, m := range mounts {
		most = max(most, m.reader.Len())
	}
	infos = make([]Info, 0, most)
	seen := make(map[handle.ID]bool, most)
	for some := range slices.Chunk(entries, batch) {
		if !d.lock() {
			return nil
		}
		for _, e := range some {
			if e != nil && !e.hidden && d.byID[e.ID] == e && !seen[e.ID] {
				infos, seen[e.ID] = append(infos, e.describe()), true
			}
		}
		d.mu.Unlock()
	}
	for _, m := range mounts {
		for some := range slices.Chunk(slices.Collect(m.reader.Entries("")), batch) {
			if !d.lock() {
				return nil
			}
			for _, stored := range some {
				if id := stored.Dep().ID; !seen[id] {
					if top, source := d.locate(id); top != nil {
						infos, seen[id] = append(infos, d.describeStored(source)), true
					}
				}
			}
			d.mu.Unlock()
		}
	}
	return infos
}

// Peek returns a copy of an asset's record and of one of its parts, which is nil if it has
// no such part, or that has gone with its pak. It reads the pak and waits for that, but loads
// nothing: the cache and the metrics stay as they are. It is safe at any time.
func (d *DB) Peek(h handle.Handle, p asset.Part) (record, part []byte, err error) {
	var m *mount
	var source pak.Entry
	if !d.with(h, func(e *entry) {
		record = slices.Clone(e.current.record)
		if e.runtime() || e.current.mount.users == 0 {
			part = slices.Clone(p.In(e.parts))
		} else if p != 0 && uint64(p) <= uint64(len(e.current.source.Parts())) {
			m, source = e.current.mount, e.current.source
			m.users++
			d.running.Add(1)
		}
	}) {
		return nil, nil, fmt.Errorf("reading an asset: %w", ErrStale)
	}
	if m == nil {
		return record, part, nil
	}
	defer func() {
		d.mu.Lock()
		defer d.mu.Unlock()
		d.leave(m)
		d.running.Done()
	}()
	where := source.Parts()[p-1]
	part = make([]byte, where.Stored)
	if err = source.Pak().Read(part, where); err == nil {
		part, err = where.Decode(part)
	}
	if err != nil {
		return nil, nil, about(source, err)
	}
	return record, part, nil
}

// Streaming returns what SetStreaming was last given. It is safe at any time.
func (d *DB) Streaming() bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	return !d.paused
}
