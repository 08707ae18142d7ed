package editor_test

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/editor"
	"github.com/quarry/quarry/handle"
)

// The model knows each file as a string: a scene's outline, a material's roughness, or some bytes.
const (
	sceneFile    = "room.scene"
	materialFile = "a.material"
	dataFile     = "hill.dat"
)

var (
	modelFiles = []string{materialFile, dataFile, sceneFile}
	originals  = map[string]string{
		sceneFile:    strings.ReplaceAll(room, "\n", "\r\n"),
		materialFile: "\ufeff(MATERIAL (from \"base.material\")   ; Mine.\n\t(metallic +.5))",
		dataFile:     strings.Repeat("flat ", 40),
	}
)

type state = map[string]string

type modelStep struct {
	label         string
	before, after state // of the files that it changed
}

type model struct {
	now, base, disk state
	conflicts       map[string]bool
	undo, redo      []modelStep
	dragging        bool
}

func (m *model) do(label string, drag bool, after state) {
	before := maps.Clone(m.now)
	if maps.Equal(before, after) {
		return
	}
	if last := len(m.undo) - 1; drag && m.dragging {
		maps.Copy(before, m.undo[last].before)
		m.undo = m.undo[:last]
	}
	step := modelStep{label, state{}, state{}}
	for file := range after {
		if before[file] != after[file] {
			step.before[file], step.after[file] = before[file], after[file]
		}
	}
	if m.now, m.redo, m.dragging = after, nil, drag && len(step.after) > 0; len(step.after) > 0 {
		m.undo = append(m.undo, step)
	}
}

func (m *model) travel(from, to *[]modelStep) bool {
	if m.dragging = false; len(*from) == 0 {
		return false
	}
	step := (*from)[len(*from)-1]
	maps.Copy(m.now, step.before)
	*from, *to = (*from)[:len(*from)-1], append(*to, modelStep{step.label, step.after, step.before})
	return true
}

func (m *model) save(force bool) (refused bool) {
	m.dragging = false
	for _, file := range modelFiles {
		if m.conflicts[file] && !force {
			refused = true
		} else {
			m.base[file], m.disk[file], m.conflicts[file] = m.now[file], m.now[file], false
		}
	}
	return refused
}

// catchUp has each file without edits become what the disk has, and leave the history.
func (m *model) catchUp() {
	for _, file := range modelFiles {
		if !m.conflicts[file] || m.now[file] != m.base[file] {
			continue
		}
		m.now[file], m.base[file], m.conflicts[file] = m.disk[file], m.disk[file], false
		for _, step := range slices.Concat(m.undo, m.redo) {
			delete(step.before, file)
			delete(step.after, file)
		}
		empty := func(step modelStep) bool { return len(step.after) == 0 }
		m.dragging = m.dragging && !empty(m.undo[len(m.undo)-1])
		m.undo, m.redo = slices.DeleteFunc(m.undo, empty), slices.DeleteFunc(m.redo, empty)
	}
}

// A trial does the same to an editor and to a model.
type trial struct {
	tool
	model
	random   *rand.Rand
	serial   int
	top      handle.Handle
	room     editor.Scene
	material editor.File
	data     editor.File
	handles  map[asset.Key]handle.Handle
}

func (r *trial) shown(g game, top handle.Handle) state {
	material, data := g.load(materialFile), g.load(dataFile)
	return state{sceneFile: g.outline(top), materialFile: fmt.Sprint(g.roughness(material)), dataFile: g.content(data)}
}

func (r *trial) fresh() int {
	r.serial++
	return r.serial
}

// editScene makes one random edit, to the document and to the outline of a model.
func (r *trial) editScene(tx *editor.Tx, outline string) string {
	lines := strings.Fields(outline)
	pathOf := func(i int) string { return strings.Split(lines[i], "=")[0] }
	endOf := func(i int) (end int) {
		for end = i + 1; end < len(lines) && strings.HasPrefix(lines[end], pathOf(i)+"/"); {
			end++
		}
		return end
	}
	place := func() (parent asset.Key, prefix string, at int) {
		if i := r.random.IntN(len(lines) + 1); i < len(lines) {
			return r.key(r.room, pathOf(i)), pathOf(i) + "/", endOf(i)
		}
		return 0, "", len(lines)
	}
	name := fmt.Sprint("n", r.fresh())
	if len(lines) == 0 || r.random.IntN(4) == 0 {
		parent, prefix, at := place()
		tx.Add(r.room, parent, editor.Node{Name: name})
		return strings.Join(slices.Insert(lines, at, prefix+name+"=0"), " ")
	}
	i := r.random.IntN(len(lines))
	path, end := pathOf(i), endOf(i)
	key, folder, subtree := r.key(r.room, path), path[:strings.LastIndex(path, "/")+1], slices.Clone(lines[i:end])
	repath := func(old, fresh string) []string {
		for j := range subtree {
			subtree[j] = fresh + strings.TrimPrefix(subtree[j], old)
		}
		return subtree
	}
	switch r.random.IntN(6) {
	case 0:
		tx.Delete(r.room, key)
		lines = slices.Delete(lines, i, end)
	case 1:
		tx.Update(r.room, key, func(n *editor.Node) { n.Name = name })
		lines = slices.Replace(lines, i, end, repath(path, folder+name)...)
	case 2:
		lines = slices.Delete(lines, i, end)
		parent, prefix, at := place()
		var before asset.Key
		if j := slices.IndexFunc(lines, func(line string) bool { return strings.HasPrefix(line, prefix) }); j >= 0 && r.random.IntN(2) == 0 {
			before, at = r.key(r.room, pathOf(j)), j
		}
		tx.Reparent(r.room, key, parent, before)
		lines = slices.Insert(lines, at, repath(folder, prefix)...)
	default:
		n, _, _ := r.room.Node(key)
		n.Local.Position.X = float32(r.random.IntN(3))
		tx.SetLocal(r.room, key, n.Local)
		lines[i] = fmt.Sprintf("%s=%g", path, n.Local.Position.X)
	}
	return strings.Join(lines, " ")
}

func (r *trial) edit(tx *editor.Tx, after state) {
	switch r.random.IntN(5) {
	case 0:
		roughness := float32(r.fresh()) / 1024
		tx.Change(r.material, setRoughness(roughness))
		after[materialFile] = fmt.Sprint(roughness)
	case 1:
		old, word := after[dataFile], fmt.Sprint(r.fresh())
		at := r.random.IntN(len(old) - len(word))
		if after[dataFile] = old[:at] + word + old[at:]; r.random.IntN(3) == 0 {
			tx.SetBytes(r.data, []byte(after[dataFile]))
		} else {
			after[dataFile] = old[:at] + word + old[at+len(word):]
			tx.Write(r.data, at, []byte(word))
		}
	default:
		after[sceneFile] = r.editScene(tx, after[sceneFile])
	}
}

func (r *trial) transact(drag, fail bool) {
	after, label, run := maps.Clone(r.now), fmt.Sprint("step ", r.fresh()), r.Do
	if drag {
		label, run = "drag", r.Drag
	}
	err := run(label, always(func(tx *editor.Tx) {
		for range 1 + r.random.IntN(3) {
			r.edit(tx, after)
		}
		if fail {
			tx.SetBytes(r.material, []byte("(broken"))
		}
	}))
	if require.Equal(r, fail, err != nil, err); !fail {
		r.model.do(label, drag, after)
	}
}

func (r *trial) changeOutside() {
	file, n := modelFiles[r.random.IntN(len(modelFiles))], r.fresh()
	content, value := strings.Repeat(fmt.Sprint(n, " "), 40), ""
	switch value = content; file {
	case sceneFile:
		content, value = fmt.Sprintf(`(scene (transform "o%d" (transform "p%[1]d")) (transform "rug"))`, n), fmt.Sprintf("o%d=0 o%[1]d/p%[1]d=0 rug=0", n)
	case materialFile:
		content, value = rough(float32(n)/1024), fmt.Sprint(float32(n)/1024)
	}
	r.write(file, content)
	r.Scan()
	r.disk[file], r.conflicts[file] = value, true
}

func (r *trial) step(outside bool) {
	switch n := r.random.IntN(20); {
	case n < 9:
		r.transact(n < 3, n == 8)
	case n < 13:
		_, err := r.Undo()
		require.Equal(r, r.travel(&r.model.undo, &r.model.redo), err == nil, err)
	case n < 15:
		_, err := r.Redo()
		require.Equal(r, r.travel(&r.model.redo, &r.model.undo), err == nil, err)
	case n < 17:
		_, err := map[bool]func(...string) ([]string, error){false: r.Save, true: r.ForceSave}[n == 16]()
		require.Equal(r, r.model.save(n == 16), errors.Is(err, editor.ErrConflict), err)
	case n == 17:
		require.NoError(r, r.Revert())
		r.model.do("revert", false, maps.Clone(r.base))
	case outside:
		r.changeOutside()
	default:
		r.Scan()
	}
	r.catchUp()
	r.update()
}

func (r *trial) check() {
	require.Equal(r, r.now, r.shown(r.game, r.top))
	var divergent, want []string
	for _, d := range r.Divergent() {
		divergent = append(divergent, fmt.Sprint(d.Name, d.Conflict))
	}
	for _, file := range modelFiles {
		if r.now[file] != r.base[file] {
			want = append(want, fmt.Sprint(file, r.conflicts[file]))
		}
	}
	require.Equal(r, want, divergent)
	labels := func(steps []modelStep) (labels []string) {
		for _, step := range slices.Backward(steps) {
			labels = append(labels, step.label)
		}
		return labels
	}
	require.Equal(r, [][]string{labels(r.model.undo), labels(r.model.redo)}, [][]string{r.History().Undo, r.History().Redo})

	g, handles := r.d.Scene(), map[asset.Key]handle.Handle{}
	for h := range g.Walk(r.top) {
		if handles[g.Key(h)] = h; r.handles[g.Key(h)] != 0 {
			require.Equal(r, r.handles[g.Key(h)], h, "a node that remains keeps its handle")
		}
	}
	r.handles = handles
	require.NoError(r, g.Check())
}

func TestRandomEditingMatchesAModel(t *testing.T) {
	seeds, steps := 16, 100
	if testing.Short() {
		seeds, steps = 2, 30
	}
	for seed := range seeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			p, outside := newProject(t, "base.material", rough(1)), seed%2 == 1
			for file, content := range originals {
				p.write(file, content)
			}
			r := &trial{tool: p.mount(editor.Options{Poll: never}), random: rand.New(rand.NewPCG(uint64(seed), 0))}
			r.top, r.room, r.material, r.data = r.spawn(sceneFile), r.scene(sceneFile), r.file(materialFile), r.file(dataFile)
			start := state{sceneFile: roomOutline, materialFile: "1", dataFile: originals[dataFile]}
			r.model = model{now: start, base: maps.Clone(start), disk: maps.Clone(start), conflicts: map[string]bool{}}
			for range steps {
				r.step(outside)
				r.check()
			}
			reader := p.mount(editor.Options{Poll: never})
			require.Equal(t, r.disk, r.shown(reader.game, reader.spawn(sceneFile)))
			if outside {
				return
			}
			for _, comment := range []string{"; The study.", "; oak", "; Do not move this."} {
				require.Equal(t, 1, strings.Count(p.read(sceneFile), comment), p.read(sceneFile))
			}
			for range r.History().Undo {
				r.tool.undo()
			}
			r.tool.save()
			for file, content := range originals {
				require.Equal(t, content, p.read(file))
			}
		})
	}
}
