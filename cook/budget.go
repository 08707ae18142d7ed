package cook

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/db"
	"github.com/quarry/quarry/internal/names"
	"github.com/quarry/quarry/jobs"
	"github.com/quarry/quarry/profile"
	"github.com/quarry/quarry/serialize/pak"
)

// An allowance is one of a profile's limits on a scene.
type allowance struct {
	what, setting string
	most          int64
	of            func(db.Cost) int64
	format        func(int64) string
}

func allowancesOf(b profile.Budget) []allowance {
	number := func(n int64) string { return strconv.FormatInt(n, 10) }
	size := func(n int64) string { return profile.Bytes(n).String() }
	return slices.DeleteFunc([]allowance{
		{"triangles", "triangles", b.Triangles, func(c db.Cost) int64 { return c.Triangles }, number},
		{"of GPU memory", "gpu-memory", int64(b.GPUMemory), func(c db.Cost) int64 { return c.GPUBytes }, size},
		{"of CPU memory", "cpu-memory", int64(b.CPUMemory), func(c db.Cost) int64 { return c.CPUBytes }, size},
	}, func(a allowance) bool { return a.most == 0 })
}

// checkBudget holds each scene of a sound pak to the profile's budget, with meshes at
// full detail and textures at the profile's quality.
func (b *build) checkBudget(file io.ReaderAt, name string) error {
	budget := b.options.Profile.Budget
	allowances := allowancesOf(budget)
	if len(allowances) == 0 {
		return nil
	}
	d, err := b.mount(file, b.report.Bytes, name)
	if err != nil {
		return err
	}
	defer d.Close()
	d.SetStreaming(false)
	index, err := pak.NewReader(file, b.report.Bytes, name, pak.Options{Limits: b.options.Limits})
	if err != nil {
		return err
	}
	ceilings := newCeilings(d, index)
	var excesses []error
	for _, scene := range d.List("", asset.SceneType.Name()) {
		if err := b.ctx.Err(); err != nil {
			return err
		}
		h, err := d.FindID(scene.ID)
		if err != nil {
			continue // in a sound pak that is a saved game, which may outlive what it refers to
		}
		most, err := ceilings.of(h)
		if err != nil {
			return err
		}
		if !slices.ContainsFunc(allowances, func(a allowance) bool { return a.of(most) > a.most }) {
			continue
		}
		root, err := d.Scene().Spawn(d.Scene().Root(), h)
		if err != nil {
			continue // likewise
		}
		bill := d.Bill(root, db.Detail{Texture: budget.Quality.SkippedMips()})
		for _, a := range allowances {
			if need := a.of(bill.Cost); need > a.most {
				excesses = append(excesses, fmt.Errorf("%s: needs %s %s, which is %s over the profile's %s of %s; the heaviest: %s",
					names.Printable(scene.Name), a.format(need), a.what, a.format(need-a.most), a.setting, a.format(a.most), a.heaviest(d, bill.Items)))
			}
		}
		if err := d.Scene().Destroy(root); err != nil {
			return err
		}
		d.Update()
	}
	return errors.Join(excesses...)
}

// heaviest lists the few items that take most of an allowance.
func (a allowance) heaviest(d *db.DB, items []db.BillItem) string {
	const few = 5
	items = slices.DeleteFunc(slices.Clone(items), func(item db.BillItem) bool { return a.of(item.Cost) == 0 })
	slices.SortStableFunc(items, func(x, y db.BillItem) int { return cmp.Compare(a.of(y.Cost), a.of(x.Cost)) })
	var list []string
	for _, item := range items[:min(len(items), few)] {
		amount := a.format(a.of(item.Cost))
		if a.setting == "triangles" && item.Uses > 1 {
			amount += fmt.Sprintf(" in %d instances", item.Uses)
		}
		list = append(list, fmt.Sprintf("%s (%s)", names.Printable(d.Identify(item.Asset).Name), amount))
	}
	return strings.Join(list, ", ")
}

// mount returns a database that has a newly written pak, for the caller to close.
func (b *build) mount(file io.ReaderAt, size int64, name string) (*db.DB, error) {
	d, err := db.Open(db.Options{Registry: b.options.Registry, Limits: b.options.Limits, Jobs: jobs.Options{Workers: 1, NoPin: true}})
	if err != nil {
		return nil, err
	}
	if err := d.MountReader(name, file, size); err != nil {
		d.Close()
		return nil, err
	}
	return d, nil
}
