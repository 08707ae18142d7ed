package cli

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"text/tabwriter"

	"github.com/quarry/quarry/db"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/profile"
)

// costs has an element for each level of detail, the finest first.
type costs []db.Cost

// sceneCosts takes meshes and textures down a level at a time, for as long as that saves
// triangles or is one of the texture qualities.
func sceneCosts(d *db.DB, root handle.Handle) costs {
	list := costs{d.Bill(root, db.Detail{}).Cost}
	for level := 1; ; level++ {
		finer, c := list[level-1], d.Bill(root, db.Detail{Mesh: level, Texture: level}).Cost
		if c == finer || c.Triangles == finer.Triangles && level > profile.LowQuality.SkippedMips() {
			return list
		}
		list = append(list, c)
	}
}

// write prints a table, without the columns that are all zero.
func (list costs) write(w io.Writer) {
	type column struct {
		head   string
		format func(int64) string
		of     func(db.Cost) int64
	}
	number := func(n int64) string { return strconv.FormatInt(n, 10) }
	columns := slices.DeleteFunc([]column{
		{"vertices", number, func(c db.Cost) int64 { return c.Vertices }},
		{"triangles", number, func(c db.Cost) int64 { return c.Triangles }},
		{"GPU", size, func(c db.Cost) int64 { return c.GPUBytes }},
		{"textures", size, func(c db.Cost) int64 { return c.TextureBytes }},
		{"CPU", size, func(c db.Cost) int64 { return c.CPUBytes }},
		{"download", size, func(c db.Cost) int64 { return c.DownloadBytes }},
		{"shader", number, func(c db.Cost) int64 { return c.Shader }},
		{"collider", number, func(c db.Cost) int64 { return c.Collider }},
	}, func(k column) bool { return !slices.ContainsFunc(list, func(c db.Cost) bool { return k.of(c) != 0 }) })
	if len(columns) == 0 {
		return
	}
	table := tabwriter.NewWriter(w, 0, 0, 0, ' ', tabwriter.AlignRight)
	fmt.Fprint(table, "\nlevel\t")
	for _, k := range columns {
		fmt.Fprintf(table, "  %s\t", k.head)
	}
	for level, c := range list {
		fmt.Fprintf(table, "\n%d\t", level)
		for _, k := range columns {
			fmt.Fprintf(table, "  %s\t", k.format(k.of(c)))
		}
	}
	fmt.Fprintln(table)
	_ = table.Flush() // w keeps its error
}
