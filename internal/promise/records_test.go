package promise

import (
	"go/types"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/compiled"
)

// Paks hold records, and the arrays that their spans address, bit for bit.
func TestRecordLayouts(t *testing.T) {
	pkg, err := compiled.Load(t, "").Import(compiled.Module + "/asset")
	require.NoError(t, err)
	l := &layouts{goLister: goLister{pkg: pkg}, sizes: types.SizesFor("gc", "amd64"), seen: map[types.Type]bool{}}
	for _, info := range asset.NewRegistry().Types() {
		if info.Storage != asset.RuntimeOnly {
			record := pkg.Scope().Lookup(info.Name).Type()
			assert.EqualValues(t, info.Size, l.sizes.Sizeof(record))
			l.record(info, record)
		}
	}
	keep(t, "records.txt", l.facts)
}

type layouts struct {
	goLister
	sizes types.Sizes
	seen  map[types.Type]bool
}

// earlierSizes has, for a type whose record has grown, its size in each version before today's.
var earlierSizes = map[string][]int{}

func (l *layouts) record(info *asset.TypeInfo, t types.Type) {
	sizes := earlierSizes[info.Name]
	for i, size := range sizes {
		l.add("%s has %d bytes in version %d", info.Name, size, i+1)
	}
	l.add("%s has %d bytes in version %d", info.Name, info.Size, info.Version)
	l.offsets(t)
}

func (l *layouts) offsets(t types.Type) {
	var fields []*types.Var
	for f := range t.Underlying().(*types.Struct).Fields() {
		fields = append(fields, f)
	}
	for i, offset := range l.sizes.Offsetsof(fields) {
		if f := fields[i]; f.Name() != "_" {
			l.add("%s.%s is at %d: %s", l.spell(t), f.Name(), offset, l.spell(f.Type()))
			l.item(f.Type())
		}
	}
}

// item lists a type that lies within a record or an array, and so can never grow.
func (l *layouts) item(t types.Type) {
	if t = types.Unalias(t); l.seen[t] {
		return
	}
	l.seen[t] = true
	switch t := t.(type) {
	case *types.Array:
		l.item(t.Elem())
	case *types.Named:
		l.add("%s has %d bytes", l.spell(t.Origin()), l.sizes.Sizeof(t))
		if _, ok := t.Underlying().(*types.Struct); ok {
			l.offsets(t.Origin())
		}
		if strings.HasPrefix(l.spell(t), "Span[") {
			l.item(t.TypeArgs().At(0))
		}
	}
}
