package db

import (
	"cmp"
	"slices"
	"strings"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/internal/names"
	"github.com/quarry/quarry/serialize/pak"
)

// Info describes an asset at one moment. It borrows nothing.
type Info struct {
	ID     handle.ID
	Name   string
	Type   string
	Pak    string        // "" for an asset made at run time
	Handle handle.Handle // zero until it has been found

	State State
	Err   error // why it failed, or why its last reload or upload did
	Refs  int

	Revision uint32 // see [DB.Revision]

	Bytes         int64 // its parts, decoded
	CPUBytes      int64 // how much of that is in memory now; assets with the same data share it
	CPUShare      int64 // CPUBytes, with each part divided among those that share it
	GPUBytes      int64 // what it takes on a GPU, if its type goes there
	DownloadBytes int64 // its parts, as stored
}

// Info describes an asset, or returns false if h is not one. It is safe at any time.
func (d *DB) Info(h handle.Handle) (info Info, ok bool) {
	ok = d.with(h, func(e *entry) { info = e.describe() })
	return info, ok
}

func (e *entry) describe() Info {
	info := Info{
		ID: e.ID, Name: e.Name, Type: e.current.typeName, Handle: e.handle, State: e.state(),
		Err: cmp.Or(e.err, e.broken), Refs: int(e.header.Refs), Revision: e.header.Revision, DownloadBytes: e.downloadBytes(),
	}
	if !e.runtime() {
		info.Pak = e.current.source.Pak().Name()
	}
	for _, size := range e.current.shape.PartSizes {
		info.Bytes += size
	}
	if r := e.resident; r != nil {
		info.Err = cmp.Or(info.Err, r.err)
	}
	if info.State == Ready && !e.dropped {
		info.CPUBytes = info.Bytes
		for _, b := range e.blobs {
			if b != nil {
				info.CPUShare += int64(len(b.data) / (b.users - b.opens))
			}
		}
	}
	if e.info.Storage == asset.GPUBacked {
		info.GPUBytes = info.Bytes
	}
	return info
}

func (e *entry) downloadBytes() int64 {
	if e.runtime() {
		return 0
	}
	stored, _ := e.current.source.Sizes()
	return stored
}

func (d *DB) describeStored(source pak.Entry) Info {
	dep := source.Dep()
	if e := d.byID[dep.ID]; e != nil && e.wanted != nil {
		return e.describe()
	}
	info := Info{ID: dep.ID, Name: dep.Name, Type: source.Type(), Pak: source.Pak().Name()}
	info.DownloadBytes, info.Bytes = source.Sizes()
	if t := d.registry.Named(info.Type); t != nil && t.Storage == asset.GPUBacked {
		info.GPUBytes = info.Bytes
	}
	return info
}

// List describes, in order of name, the assets of a type that are in a folder or
// below it. An empty folder or type name means all. It is safe at any time.
func (d *DB) List(folder, typeName string) []Info {
	if !d.lock() {
		return nil
	}
	defer d.mu.Unlock()
	return d.list(folder, typeName)
}

func (d *DB) list(folder, typeName string) (infos []Info) {
	wanted := func(t string) bool { return typeName == "" || strings.EqualFold(t, typeName) }
	var overlaid []pak.Entry
	if d.overlay != nil {
		overlaid = d.overlay.Entries(folder)
	}
	for i, m := range d.mounts {
		if folder == "" && typeName == "" {
			infos = slices.Grow(infos, m.reader.Len())
		}
		uppermost := i == len(d.mounts)-1 && d.overlay == nil
		for source := range m.reader.Entries(folder) {
			id := source.Dep().ID
			if e := d.byID[id]; e != nil && e.runtime() {
				continue // it hides the pak's
			}
			top := m
			if !uppermost {
				top, _ = d.locate(id)
			}
			if top == m && wanted(source.Type()) {
				infos = append(infos, d.describeStored(source))
			}
		}
	}
	for _, source := range overlaid {
		if e := d.byID[source.Dep().ID]; (e == nil || !e.runtime()) && wanted(source.Type()) {
			infos = append(infos, d.describeStored(source))
		}
	}
	prefix := names.FolderPrefix(folder)
	for _, e := range d.byID {
		if e.runtime() && !e.hidden && wanted(e.info.Name) && strings.HasPrefix(names.Fold(e.Name), prefix) {
			infos = append(infos, e.describe())
		}
	}
	slices.SortFunc(infos, func(a, b Info) int { return cmp.Or(strings.Compare(a.Name, b.Name), a.ID.Compare(b.ID)) })
	return infos
}

// Referrers is who keeps an asset loaded.
type Referrers struct {
	Acquired int             // references from Acquire, Load and Create
	Requests int             // requests that ask for it by name and have not been released
	Assets   []handle.Handle // that depend on it, and have references themselves
	Nodes    []handle.Handle // the transforms that use it; for a scene, the roots of its instances
}

// Referrers returns who keeps an asset loaded. It looks at every asset and node.
// Only the owner may call it.
func (d *DB) Referrers(h handle.Handle) (r Referrers) {
	if !d.with(h, func(e *entry) {
		r.Acquired, r.Requests = e.held, e.requested
		for _, other := range *d.entries.Load() {
			if other != nil && slices.Contains(other.holding, e) {
				r.Assets = append(r.Assets, other.handle)
			}
		}
	}) {
		return r
	}
	g := d.graph
	for node := range g.Walk(g.Root()) {
		root, scene := g.Instance(node)
		uses := root == node && scene == h
		for child := range g.Children(node) {
			uses = uses || child == h || (g.Type(child) == asset.MeshInstanceType.ID() && slices.Contains(slices.Collect(g.Children(child)), h))
		}
		if uses {
			r.Nodes = append(r.Nodes, node)
		}
	}
	return r
}
