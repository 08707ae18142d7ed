package gputest

import (
	"slices"

	"github.com/quarry/quarry/gpu"
)

// A lateCopy is a copy from staging memory that the GPU has yet to make.
type lateCopy struct {
	object   *object
	dst, src []byte
	batch    int
	after    uint64 // the last fence before it
}

// Staging implements [gpu.Stager].
func (d *Device) Staging() []byte { return d.Memory }

// CopyBuffer implements [gpu.Stager].
func (d *Device) CopyBuffer(buffer gpu.Object, offset int64, from, size int) error {
	err := d.call("CopyBuffer")
	if err == nil {
		d.copyLater(buffer, d.inBuffer(buffer, offset, size), from)
	}
	return err
}

// CopyTexture implements [gpu.Stager].
func (d *Device) CopyTexture(texture gpu.Object, r gpu.Region, from, size int) error {
	err := d.call("CopyTexture")
	if err == nil {
		dst := d.inTexture(texture, r, size)
		insist(int64(from)%d.object(texture).texture.Format.Size(1, 1) == 0, "a copy that is not aligned")
		d.copyLater(texture, dst, from)
	}
	return err
}

// Fence implements [gpu.Stager].
func (d *Device) Fence() uint64 {
	insist(d.open, "Fence outside a batch")
	d.fence++
	return d.fence
}

// Passed implements [gpu.Stager].
func (d *Device) Passed() uint64 {
	insist(d.open, "Passed outside a batch")
	if len(d.copies) > 0 {
		return d.copies[0].after
	}
	return d.fence
}

func (d *Device) copyLater(id gpu.Object, dst []byte, from int) {
	d.copies = append(d.copies, lateCopy{d.object(id), dst, d.Memory[from:][:len(dst)], d.Batches, d.fence})
}

func (d *Device) finishCopies() {
	d.finish(func(c lateCopy) bool { return d.Batches > c.batch+d.Latency })
}

func (d *Device) finishCopiesTo(o *object) {
	d.finish(func(c lateCopy) bool { return c.object == o })
}

func (d *Device) finish(due func(lateCopy) bool) {
	d.copies = slices.DeleteFunc(d.copies, func(c lateCopy) bool {
		if !due(c) {
			return false
		}
		copy(c.dst, c.src)
		return true
	})
}
