package text

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/names"
	"github.com/quarry/quarry/internal/texts"
)

// WriteScene writes a scene in canonical form: one line for each node and each
// asset, with nothing that equals its default. [Read] gives the same scene back,
// with its rows in depth-first order and its rotations normalised. Flags that
// mean nothing for a row's kind are left out.
//
// If the scene cannot be written, because a number is not finite for example,
// the error names the node, and out and o.Pack receive nothing.
func WriteScene(out io.Writer, s *asset.SceneData, o WriteOptions) error {
	scene, err := outlineOf(s)
	if err != nil {
		return err
	}
	var text bytes.Buffer
	to := io.Writer(&text)
	if _, provisional := out.(texts.Provisional); provisional && len(o.Previous) == 0 {
		to = out
	}
	w := &sceneWriter{printer: newPrinter(to), outline: scene, options: &o}
	var pack []byte
	w.labelMoves()
	w.Open("scene")
	if o.Pack != nil {
		if o.PackName == "" {
			return errors.New("a transform pack needs a name: set WriteOptions.PackName")
		}
		pack, w.namesakes = w.packTransforms(), namesakes(w.Nodes, func(int) bool { return true })
		w.transformPack(o.PackName, pack)
	}
	if err := w.rows(); err != nil {
		return err
	}
	w.lists()
	w.Close()
	if err := w.Flush(); err != nil {
		return err
	}
	return o.deliver(out, text.Bytes(), pack)
}

type sceneWriter struct {
	printer
	*outline
	options   *WriteOptions
	labels    map[uint32]string // of the rows that moves name
	namesakes []bool            // with a pack, the rows whose keys must not depend on their order
}

// rows writes every row, and leaves only the scene's own form open.
func (w *sceneWriter) rows() error {
	var open uint32
	closeUpTo := func(ancestor uint32) {
		for ; open != ancestor; open = w.Nodes[open].Parent {
			w.Close()
		}
	}
	for _, row := range w.order {
		closeUpTo(w.Nodes[row].Parent)
		open = row
		if w.row(row); w.Err() != nil {
			return fmt.Errorf("node %q: %w", w.path(row), w.Err())
		}
	}
	closeUpTo(0)
	return nil
}

// row opens a row's form, and writes all of it but its children.
func (w *sceneWriter) row(row uint32) {
	n := w.node(row)
	if row > 0 {
		w.head(&n)
	}
	if w.options.Pack == nil || row == 0 || n.Kind == asset.OverrideNode {
		w.local(&n)
	} else if !isFinite(&n.Local) {
		w.Failf("its transform holds a number that is not finite")
	}
	flags := n.Flags
	if n.Kind != asset.OverrideNode {
		flags &= asset.Hidden
	} else if flags&asset.Hidden != 0 && flags&asset.Shown != 0 {
		w.Failf("it is both hidden and shown")
	}
	for _, f := range rowFlags {
		w.flag(f.keyword, flags&f.bit != 0)
	}
	if flags&asset.SetsName != 0 {
		w.texts("rename", n.Detail().NewName)
	}
	if n.Details != nil {
		w.details(n.Details)
	}
	if label, ok := w.labels[row]; ok {
		w.texts("label", label)
	}
	if row > 0 && (n.Key != w.derived[row] || (w.namesakes != nil && w.namesakes[row])) {
		w.words("key", hexadecimal(uint64(n.Key), 64))
	}
	for i := range n.Assets {
		w.attachment(row, &n.Assets[i])
	}
}

func (w *sceneWriter) head(n *asset.Node) {
	switch n.Kind {
	case asset.TransformNode:
		if w.Open("transform"); n.Name != "" {
			w.Text(n.Name)
		}
	case asset.PrefabNode:
		w.prefab(n)
	case asset.OverrideNode:
		if w.Nodes[n.Parent].Kind == asset.TransformNode {
			w.Failf("it overrides something, but is not within a prefab")
		}
		w.Open("at")
		w.Text(n.Name)
	default:
		w.Failf("it is of the unknown kind %d", n.Kind)
	}
}

func (w *sceneWriter) prefab(n *asset.Node) {
	scene := n.Detail().Prefab
	if scene.ID.IsZero() {
		w.Failf("it is a prefab of no scene")
	}
	if n.Parent == 0 {
		w.Open("instance")
	} else {
		w.Open("prefab")
	}
	joined := names.Join(scene.Name, "node/"+n.Name)
	if file, _ := names.Split(joined); n.Name != "" && file == scene.Name {
		w.Text(joined)
	} else if w.reference(scene); n.Name != "" {
		w.texts("node", n.Name)
	}
}

func (w printer) details(d *asset.Details) {
	if len(d.Tags) > 0 {
		w.texts("tags", d.Tags...)
	}
	w.props("props", d.Props)
	w.playing(&d.Playing)
	if !d.ID.IsZero() {
		w.texts("id", d.ID.String())
	}
}

// labelMoves labels each row that a move names, after that row's name.
func (w *sceneWriter) labelMoves() {
	var rows []uint32
	for _, m := range w.Moves {
		rows = append(rows, m.Node, m.Parent)
	}
	slices.SortFunc(rows, func(a, b uint32) int { return cmp.Compare(w.places[a], w.places[b]) })
	rows = slices.DeleteFunc(slices.Compact(rows), func(row uint32) bool { return row == 0 })
	var rowNames []string
	for _, row := range rows {
		rowNames = append(rowNames, w.node(row).Name)
	}
	w.labels = map[uint32]string{}
	for i, label := range names.Labels("", rowNames) {
		w.labels[rows[i]] = strings.TrimPrefix(label, "/")
	}
}

// lists writes the scene's clips and moves.
func (w *sceneWriter) lists() {
	var clips []string
	for _, clip := range w.Clips {
		clips = append(clips, clip.Name)
		w.Open("clip")
		w.Text(clip.Name)
		w.reference(clip.Animation)
		w.Close()
	}
	w.distinct("clips", clips)
	for _, m := range w.Moves {
		if m.Parent == 0 {
			w.texts("move", w.labels[m.Node])
		} else {
			w.texts("move", w.labels[m.Node], w.labels[m.Parent])
		}
	}
}

// path names a row for a message, by its nearest ancestors.
func (w *sceneWriter) path(row uint32) string {
	const most = 16
	var steps []string
	for ; row != 0 && len(steps) < most; row = w.Nodes[row].Parent {
		steps = append(steps, w.node(row).Name)
	}
	slices.Reverse(steps)
	if row != 0 {
		return ".../" + strings.Join(steps, "/")
	}
	return "/" + strings.Join(steps, "/")
}
