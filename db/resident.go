package db

import (
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/gpu"
	"github.com/quarry/quarry/internal/governor"
	"github.com/quarry/quarry/serialize/pak"
)

// A resident is the GPU's side of an asset that has references, or whose GPU copy is
// cached. Only the owner changes one, and under the lock if other goroutines read the field.
type resident struct {
	entry  *entry
	active bool // whether it has references
	busy   bool // in GPU.busy
	waited int  // Updates for which it has been Loading

	// These are set while it has an upload.
	upload  *gpu.Upload
	version *version
	content *content
	preview int // while only its coarse mips have been read, the finest of them
	err     error

	// Where to read the version again, if that is possible. It counts as a use of the mount.
	mount  *mount
	source pak.Entry
	reread *load

	pixels float32 // its size on screen, as of the frame seen
	seen   uint64
}

// A content is what the residents with the same data have in common: the governor
// counts it once, and gives them all one level.
type content struct {
	governor.Item
	key     gpu.Key
	layout  gpu.Layout
	texture bool
	users   []*resident
	place   int // in GPU.contents
}

func (c *content) active() bool {
	return slices.ContainsFunc(c.users, func(r *resident) bool { return r.active })
}

// touch has the next Update bring an asset's GPU copy in line with its state.
func (d *DB) touch(e *entry) {
	if g := d.gpu; g != nil && !e.touched && !e.hidden && g.options.Describers[e.info.Name] != nil {
		e.touched, g.touched = true, append(g.touched, e)
	}
}

// renew is touch for an asset whose upload is to start afresh.
func (d *DB) renew(e *entry) {
	e.renewed = true
	if d.touch(e); e.touched {
		d.gpu.uploading = true
	}
}

func (g *GPU) syncTouched() {
	for _, e := range g.touched {
		g.sync(e)
		e.touched, e.renewed = false, false
	}
	clear(g.touched)
	g.touched = g.touched[:0]
}

func (g *GPU) sync(e *entry) {
	r, state, active := e.resident, NotLoaded, false
	if e.header != nil {
		state, active = e.state(), e.header.Refs > 0
	}
	if cached := r != nil && r.upload != nil && r.version == e.current && e.cached.listed(); !active && !cached {
		g.dismiss(e)
		return
	}
	if r == nil {
		r = &resident{entry: e}
		e.resident = r
		g.residents++
	}
	g.replan = g.replan || r.active != active
	r.active = active
	switch {
	case state == Ready && (r.version != e.current || e.renewed):
		r.preview = 0
		g.admit(r)
	case state != Ready && (state != Loading || r.preview == 0 || r.version != e.current):
		g.withdraw(r)
	}
	if r.upload != nil && r.mount != e.current.mount && e.current.mount.users > 0 {
		g.locate(r, e.current) // the same data is now in another pak
	}
	g.watch(r)
}

func (g *GPU) dismiss(e *entry) {
	if e.resident != nil {
		g.withdraw(e.resident)
		e.resident = nil
		g.residents--
	}
}

// admit begins the upload of an asset's current version, in place of any other.
func (g *GPU) admit(r *resident) {
	e, v := r.entry, r.entry.current
	layout := g.options.Describers[e.info.Name](g.db.store.Record(e.header), v.shape.Tables)
	source := gpu.Source{Name: e.String(), Key: v.gpuKey(), Layout: layout}
	var err error
	if r.upload == nil {
		r.upload, err = g.queue.Add(source)
	} else {
		err = r.upload.Replace(source)
	}
	if r.err = nil; err != nil {
		g.withdraw(r)
		g.fail(r, err)
		return
	}
	r.upload.Asset, r.version = e.handle, v
	g.locate(r, v)
	g.join(r, source)
	if e.blobs != nil {
		g.supply(r, e.blobs)
	}
}

// withdraw ends an asset's upload, if it has one.
func (g *GPU) withdraw(r *resident) {
	if r.upload != nil {
		r.upload.Release()
		g.locate(r, &version{})
		g.part(r)
	}
	r.upload, r.version, r.preview, r.waited, r.err = nil, nil, 0, 0, nil
}

func (g *GPU) fail(r *resident, err error) {
	if r.err == nil {
		g.emit(AssetFailed, r.entry.handle)
	}
	r.err = err
}

// gpuKey identifies what a version puts on a GPU. Unlike its hash in the pak, it leaves
// out properties and dependencies. What is made at run time is not shared.
func (v *version) gpuKey() gpu.Key {
	if v.mount == nil {
		return gpu.Key{}
	}
	sum := sha256.New()
	fmt.Fprintln(sum, v.typeName, len(v.record), len(v.shape.Tables))
	sum.Write(v.record)
	sum.Write(v.shape.Tables)
	for _, p := range v.source.Parts() {
		sum.Write(p.Hash[:])
	}
	return gpu.Key(sum.Sum(nil))
}

// join makes r a user of a source's content, and of no other.
func (g *GPU) join(r *resident, s gpu.Source) {
	c := g.keyed[s.Key]
	if c == nil {
		c = &content{key: s.Key, layout: s.Layout, texture: r.entry.info.ID == asset.TextureType.ID(), place: len(g.contents)}
		if g.contents = append(g.contents, c); s.Key != (gpu.Key{}) {
			g.keyed[s.Key] = c
		}
		g.price(c)
	}
	if g.replan = true; c != r.content {
		g.part(r)
		r.content, c.users = c, append(c.users, r)
	}
}

func (g *GPU) part(r *resident) {
	c := r.content
	if c == nil {
		return
	}
	r.content, g.replan = nil, true
	if c.users = slices.DeleteFunc(c.users, func(user *resident) bool { return user == r }); len(c.users) == 0 {
		last := len(g.contents) - 1
		g.contents[c.place], g.contents[last].place = g.contents[last], c.place
		g.contents = slices.Delete(g.contents, last, last+1)
		delete(g.keyed, c.key)
	}
}

// price finds what each level of a content takes on the device.
func (g *GPU) price(c *content) {
	c.Bytes = c.Bytes[:0]
	for level := range c.layout.Levels {
		c.Bytes = append(c.Bytes, g.queue.Cost(&c.layout, gpu.Range{First: level}))
	}
}
