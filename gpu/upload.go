package gpu

import (
	"fmt"
	"iter"
	"slices"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/handle"
)

// A Key identifies content: equal keys promise equal layouts and equal data, which then
// share their objects. Content with the zero Key is never shared.
type Key [16]byte

// A Source is one version of an asset, without its bulk data.
type Source struct {
	Name   string // for errors
	Key    Key
	Layout Layout
}

// State is where an upload stands. Part of it, or an older copy, may be usable in any state.
type State uint8

// The states.
const (
	Uploading State = iota // or changed since the last Update
	NeedsData              // call Supply
	Whole                  // all that was asked for is on the GPU
	Failed                 // see Err
)

// String returns the state in lower case, as in "needs data".
func (s State) String() string {
	if s > Failed {
		return fmt.Sprintf("State(%d)", uint8(s))
	}
	return [...]string{"uploading", "needs data", "whole", "failed"}[s]
}

// An Upload is one asset's claim on the GPU. Changes to it take effect at the next Update,
// which also ends the life of the objects that it has returned: ask for them in each frame,
// or when [Queue.Changed] lists it. Uploads that share content get the union of their ranges
// and the highest of their priorities. Once released, an upload is empty and ignores changes.
type Upload struct {
	// Asset is the caller's, to tell which asset this is. The queue does not read it.
	Asset handle.Handle

	queue    *Queue
	name     string
	levels   Range
	priority int

	// latest is the content that is wanted, and shown the one that is drawn.
	// They differ until a replacement is whole.
	latest, shown *content

	state  State
	seen   uint64 // the revision of shown that was last reported
	listed bool   // in queue.changed
}

// Add returns an upload of all levels of an asset, at priority 0. It allocates nothing on
// the GPU, and the only error is a malformed layout. Release the upload when done.
func (q *Queue) Add(s Source) (*Upload, error) {
	u := &Upload{queue: q, latest: &nothing, shown: &nothing}
	if err := u.Replace(s); err != nil {
		return nil, err
	}
	return u, nil
}

// Replace gives u new content, and keeps its range and priority. The old copy stays
// usable until the new one is whole, and for good if that fails.
func (u *Upload) Replace(s Source) error {
	if u.queue == nil {
		return nil
	}
	if err := s.Layout.check(); err != nil {
		return fmt.Errorf("uploading %s: %w", s.Name, err)
	}
	old, c := u.latest, u.queue.find(s)
	if c != old && c != u.shown {
		c.users = append(c.users, u)
	}
	if u.latest, u.name = c, s.Name; old != c && old != u.shown {
		u.leave(old)
	}
	if u.queue.touch(u.shown); u.shown != c && !u.shown.usable() {
		u.show(c)
	}
	u.Retry()
	return nil
}

// Supply hands over bulk data, indexed as [asset.Part.In] does. Any part may be nil for now;
// [Upload.Missing] says which are of use. The data must stay valid and unchanged until the
// queue calls unpin, which may be nil. It does so once, as soon as it has nothing left to
// upload for this content, from Update or Close; or at once, if u is released.
// Unpin must not call the queue.
func (u *Upload) Supply(parts [][]byte, unpin func()) {
	if unpin == nil {
		unpin = func() {}
	}
	if u.queue == nil {
		unpin()
		return
	}
	c := u.latest
	c.pins = append(c.pins, unpin)
	for i, part := range parts {
		if i == len(c.parts) {
			c.parts = append(c.parts, nil)
		}
		if c.parts[i] == nil {
			c.parts[i] = part
		}
	}
	u.reconsider()
}

// Missing yields the parts that the queue lacks as of the last Update, the coarsest first.
func (u *Upload) Missing() iter.Seq[asset.Part] {
	return func(yield func(asset.Part) bool) {
		for _, s := range u.latest.steps {
			if part := s.piece().part; part.In(u.latest.parts) == nil && !yield(part) {
				return
			}
		}
	}
}

// SetRange asks for some levels of detail, or mips, and no others. What is there stays
// usable until the new range is whole, and is then freed. Buffers in both ranges are kept;
// a texture is made anew at its new size, and so needs its data again.
func (u *Upload) SetRange(r Range) {
	if r != u.levels {
		u.levels = r
		u.reconsider()
	}
}

// Range returns what SetRange was last given.
func (u *Upload) Range() Range { return u.levels }

// SetPriority ranks u: all of a higher priority is uploaded first. Among equals, what
// cannot be drawn at all comes first, and then the smallest level. A texture that is made
// anew for another range counts as one level, so that few exist twice at a time.
func (u *Upload) SetPriority(p int) {
	if p != u.priority && len(u.latest.steps) > 0 {
		u.queue.touch(u.latest)
	}
	u.priority = p
}

// Retry gives a failed upload another try, as do a new range and a recovered device.
func (u *Upload) Retry() {
	if u.queue != nil {
		u.latest.err = nil
		u.reconsider()
	}
}

// Release ends the claim. The next Update frees the objects, unless they are shared.
func (u *Upload) Release() {
	if u.queue != nil {
		u.leave(u.latest)
		u.leave(u.shown)
		*u = Upload{Asset: u.Asset, latest: &nothing, shown: &nothing}
	}
}

// State returns where u stands.
func (u *Upload) State() State { return u.state }

// Err returns why u has Failed, or nil.
func (u *Upload) Err() error {
	if u.state != Failed || u.latest.err == nil {
		return nil
	}
	return fmt.Errorf("uploading %s: %w", u.name, u.latest.err)
}

// Layout returns the read-only layout that Object, Has and Nearest follow,
// which is the old one until a replacement is whole.
func (u *Upload) Layout() *Layout { return &u.shown.layout }

// Current reports whether what is usable is of the last source, and not an old copy.
func (u *Upload) Current() bool { return u.shown == u.latest }

// Object returns the object of one of the layout's resources, or zero if it is not usable.
func (u *Upload) Object(resource int) Object {
	if slots := u.shown.slots; resource >= 0 && resource < len(slots) && slots[resource].current.usable() {
		return slots[resource].current.id
	}
	return 0
}

// Has reports whether a level of detail, or a mip, is usable.
func (u *Upload) Has(level int) bool { return u.shown.has(level) }

// Nearest returns the usable level that is nearest to the given one, the coarser of two
// that are as near, or false if none is usable.
func (u *Upload) Nearest(level int) (int, bool) {
	levels := u.shown.layout.Levels
	level = max(min(level, levels-1), 0)
	for d := range levels {
		if u.Has(level + d) {
			return level + d, true
		}
		if u.Has(level - d) {
			return level - d, true
		}
	}
	return 0, false
}

// Bytes returns the GPU memory that u has now: old and new copies, and shared ones in full.
func (u *Upload) Bytes() int64 {
	if u.latest == u.shown {
		return u.shown.bytes
	}
	return u.shown.bytes + u.latest.bytes
}

func (u *Upload) reconsider() {
	if u.queue != nil {
		u.state = Uploading
		u.queue.touch(u.latest)
	}
}

func (u *Upload) show(c *content) {
	u.leave(u.shown)
	u.shown, u.seen = c, 0
}

func (u *Upload) leave(c *content) {
	if i := slices.Index(c.users, u); i >= 0 {
		c.users = slices.Delete(c.users, i, i+1)
		u.queue.touch(c)
	}
}

// follow brings u up to date with one of its contents, and lists it if that is news.
func (u *Upload) follow(c *content) {
	state, seen := u.state, u.seen
	if u.latest == c {
		if u.state = c.state; u.shown != c && (c.state == Whole || !u.shown.usable()) {
			u.show(c)
		}
	}
	if u.shown == c {
		u.seen = c.revision
	}
	if (u.state != state || u.seen != seen) && !u.listed {
		u.listed, u.queue.changed = true, append(u.queue.changed, u)
	}
}
