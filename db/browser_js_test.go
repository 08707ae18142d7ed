package db_test

import (
	"syscall/js"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/quarry/quarry/db"
	"github.com/quarry/quarry/internal/dbtest"
)

func TestTheBrowserSetsTheFirstBudget(t *testing.T) {
	type object = map[string]any
	become := func(navigator any) {
		js.Global().Get("Object").Call("defineProperty", js.Global(), "navigator", object{"value": navigator, "configurable": true})
	}
	defer become(js.Global().Get("navigator"))
	for _, c := range []struct {
		navigator         object
		options           db.Options
		memory, triangles int64
	}{
		{object{"hardwareConcurrency": 8, "deviceMemory": 2}, db.Options{}, 256 << 20, 4e6},
		{object{"hardwareConcurrency": 8, "deviceMemory": 2}, db.Options{Budget: 1000}, 1000, 4e6},
		{object{"hardwareConcurrency": 2}, db.Options{}, 512 << 20, 1e6},
		{object{"hardwareConcurrency": "many", "deviceMemory": 1}, db.Options{}, 128 << 20, 2e6},
		{object{"hardwareConcurrency": 8, "userAgent": "Node.js/22"}, db.Options{}, db.DefaultBudget, 0},
	} {
		become(c.navigator)
		d := dbtest.Open(t, c.options)
		assert.Equal(t, []int64{c.memory, c.triangles}, []int64{d.Metrics().Budget, d.Profile().Triangles}, c.navigator)
	}
}
