package inspector

import (
	"cmp"
	"maps"
	"math"
	"net/http"
	"slices"
	"strings"

	"github.com/quarry/quarry/db"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/internal/names"
)

const mostRows = math.MaxInt32

// A row is an asset as the page lists it.
type row struct {
	ID       handle.ID `json:"id"`
	Name     string    `json:"name"`
	Type     string    `json:"type"`
	State    string    `json:"state"`
	Error    string    `json:"error,omitempty"`
	Refs     int       `json:"refs"`
	Revision uint32    `json:"revision"`
	Memory   int64     `json:"memory"`
	Size     int64     `json:"size"`
	Download int64     `json:"download"`
}

func rowOf(a db.Info) row {
	r := row{
		ID: a.ID, Name: names.Printable(cmp.Or(a.Name, "(unnamed)")), Type: names.Printable(a.Type), State: stateOf(&a),
		Refs: a.Refs, Revision: a.Revision, Memory: a.CPUShare, Size: a.Bytes, Download: a.DownloadBytes,
	}
	if a.Err != nil {
		r.Error = a.Err.Error()
	}
	return r
}

// A table is the rows on screen, of all that a search has found.
type table struct {
	Assets int      `json:"assets"`
	Types  []string `json:"types"`
	Found  int      `json:"found"`
	Memory int64    `json:"memory"` // of those found
	Size   int64    `json:"size"`
	Rows   []row    `json:"rows"`
}

func (in *Inspector) table(r *http.Request) (any, error) {
	assets, wanted := in.census.current(in.d), searchOf(r)
	t := table{Assets: len(assets), Rows: []row{}}
	var found []*counted
	types := map[string]bool{}
	for _, a := range assets {
		if types[a.Type] = true; wanted(a) {
			found, t.Memory, t.Size = append(found, a), t.Memory+a.CPUShare, t.Size+a.Bytes
		}
	}
	t.Found, t.Types = len(found), append([]string{}, slices.Sorted(maps.Keys(types))...)
	sortBy(found, r.FormValue("sort"), r.FormValue("descending") == "true")
	found = found[number(r, "first", len(found)):]
	for _, a := range found[:number(r, "count", min(len(found), 1000))] {
		info, ok := in.d.Info(a.Handle) // which is newer than the census
		if !ok {
			info = a.Info
		}
		t.Rows = append(t.Rows, rowOf(info))
	}
	return t, nil
}

// searchOf returns whether an asset has a request's type and state, and all its words or its ID.
func searchOf(r *http.Request) func(*counted) bool {
	text := strings.ToLower(names.NFC(strings.TrimSpace(r.FormValue("search"))))
	words := strings.Fields(strings.ReplaceAll(text, `\`, "/"))
	id, notID := handle.ParseID(text)
	typeName, state := r.FormValue("type"), r.FormValue("state")
	return func(a *counted) bool {
		switch {
		case typeName != "" && a.Type != typeName:
			return false
		case state != "" && stateOf(&a.Info) != state && (state != "failed" || a.Err == nil):
			return false
		case notID == nil && a.ID == id:
			return true
		}
		return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(a.lower, word) })
	}
}

// sortBy reorders assets that are in order of name, which is kept among equals.
func sortBy(assets []*counted, column string, descending bool) {
	var key func(*db.Info) int64
	switch column {
	case "refs":
		key = func(a *db.Info) int64 { return int64(a.Refs) }
	case "type":
		key = alphabetical(assets, func(a *db.Info) string { return a.Type })
	case "state":
		key = alphabetical(assets, stateOf)
	default:
		key = measures[column]
	}
	if key == nil {
		if descending {
			slices.Reverse(assets)
		}
		return
	}
	type ranked struct {
		key   int64
		place int
		asset *counted
	}
	ranks := make([]ranked, len(assets))
	for i, a := range assets {
		if ranks[i] = (ranked{key(&a.Info), i, a}); descending {
			ranks[i].key *= -1
		}
	}
	slices.SortFunc(ranks, func(a, b ranked) int { return cmp.Or(cmp.Compare(a.key, b.key), a.place-b.place) })
	for i, r := range ranks {
		assets[i] = r.asset
	}
}

// alphabetical returns a key that orders assets by a word, of which there are few.
func alphabetical(assets []*counted, word func(*db.Info) string) func(*db.Info) int64 {
	var words []string
	for _, a := range assets {
		if i, known := slices.BinarySearch(words, word(&a.Info)); !known {
			words = slices.Insert(words, i, word(&a.Info))
		}
	}
	return func(a *db.Info) int64 { return int64(slices.Index(words, word(a))) }
}
