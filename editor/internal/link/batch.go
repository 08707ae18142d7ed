package link

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/editor/internal/stock"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/internal/raw"
	"github.com/quarry/quarry/serialize/pak"
	"github.com/quarry/quarry/simd"
)

const idSize = len(handle.ID{})

// A placement is one node of a MOVE, as it is sent.
type placement struct {
	key   asset.Key
	local simd.Transform
}

// WriteBatch sends changes, and the SHOW that ends them.
func (c *Conn) WriteBatch(changes stock.Changes) error {
	var dropped []byte
	paks := map[*pak.Reader][]pak.Entry{} // kept apart, since two may use one name
	for id := range changes.Assets {
		if e, ok := changes.Find(id); ok {
			paks[e.Pak()] = append(paks[e.Pak()], e)
		} else {
			dropped = append(dropped, id[:]...)
		}
	}
	for _, entries := range paks {
		if err := c.push(entries); err != nil {
			return err
		}
	}
	var frames []Frame
	if dropped != nil {
		frames = append(frames, Frame{Drop, dropped})
	}
	for scene, locals := range changes.Moves {
		data := scene[:]
		for key, local := range locals {
			data = append(data, raw.Of(&placement{key, local})...)
		}
		frames = append(frames, Frame{Move, data})
	}
	return c.Write(append(frames, Frame{Kind: Show})...)
}

func (c *Conn) push(entries []pak.Entry) (err error) {
	if r := entries[0].Pak(); r.Len() == len(entries) { // then it need not be written again
		data := make([]byte, r.Size())
		if err := r.Read(data, pak.Part{}); err != nil {
			return err
		}
		return c.Write(Frame{Push, data})
	}
	assets := make([]*pak.Encoded, len(entries))
	for i, e := range entries {
		if assets[i], err = e.Encoded(); err != nil {
			return err
		}
	}
	data, err := stock.Pack(assets)
	if err != nil {
		return err
	}
	return c.Write(Frame{Push, data})
}

// A Decoder puts frames together into batches.
type Decoder struct {
	Limits   asset.Limits
	Registry *asset.Registry // if set, every byte of a pak is verified

	changes stock.Changes
	err     error
}

// Add takes a PUSH, a MOVE or a DROP, and returns false for any other frame.
func (d *Decoder) Add(f Frame) bool {
	decode := map[string]func([]byte) error{Push: d.push, Move: d.move, Drop: d.drop}[f.Kind]
	if decode != nil && d.err == nil {
		d.err = decode(f.Data)
	}
	return decode != nil
}

// End returns the batch so far, or why all of it is refused, and starts another.
func (d *Decoder) End() (changes stock.Changes, err error) {
	if changes, err, d.err = d.changes.Take(), d.err, nil; err != nil {
		return stock.Changes{}, err
	}
	return changes, nil
}

func (d *Decoder) push(data []byte) error {
	r, err := stock.Open("the live link", data, d.Limits)
	if err == nil && d.Registry != nil {
		err = r.Verify(d.Registry)
	}
	if err != nil {
		return err
	}
	for e := range r.Entries("") {
		d.changes.Put(e)
	}
	return nil
}

func (d *Decoder) move(data []byte) error {
	size := raw.Size[placement]()
	if len(data) < idSize || (len(data)-idSize)%size != 0 {
		return fmt.Errorf("a MOVE has %d bytes, and needs %d and then %d for each node", len(data), idSize, size)
	}
	locals := stock.Locals{}
	for node := range slices.Chunk(data[idSize:], size) {
		var p placement
		copy(raw.Of(&p), node)
		if err := stock.CheckLocal(p.local); err != nil {
			return fmt.Errorf("the MOVE of the node with the key %x: %w", uint64(p.key), err)
		}
		locals[p.key] = p.local
	}
	d.changes.Move(handle.ID(data), locals)
	return nil
}

func (d *Decoder) drop(data []byte) error {
	if len(data)%idSize != 0 {
		return fmt.Errorf("a DROP has %d bytes, and needs %d for each asset", len(data), idSize)
	}
	for id := range slices.Chunk(data, idSize) {
		d.changes.Drop(handle.ID(id))
	}
	return nil
}

// FailFrame says why a file cannot be cooked, or for nil that it can again.
func FailFrame(file string, err error) Frame {
	return Frame{Fail, slices.Concat([]byte(file), []byte{0}, Answer(Fail, err).Data)}
}

// Failure is the inverse of FailFrame.
func (f Frame) Failure() (file string, err error) {
	name, why, _ := bytes.Cut(f.Data, []byte{0})
	return string(name), Frame{Data: why}.Err()
}

// WantFrame asks for an asset.
func WantFrame(dep asset.Dep) Frame { return Frame{Want, append(dep.ID[:], dep.Name...)} }

// Wanted is the inverse of WantFrame.
func (f Frame) Wanted() (asset.Dep, error) {
	if len(f.Data) < idSize {
		return asset.Dep{}, fmt.Errorf("a WANT has %d bytes, which is too few for an ID", len(f.Data))
	}
	return asset.Dep{ID: handle.ID(f.Data), Name: string(f.Data[idSize:])}, nil
}
