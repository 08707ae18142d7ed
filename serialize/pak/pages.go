package pak

import (
	"os"

	"github.com/quarry/quarry/internal/vmem"
)

// Linux maps more than the page that is asked for: its neighbours, or the whole
// folio that holds it in the page cache.
const (
	faultAround = 64 << 10
	folio       = 2 << 20 // at most
)

// InPlace reports whether a part can be used where it lies in the mapping.
func (r *Reader) InPlace(p Part) bool { return r.mapping != nil && p.Codec == Raw }

// Map brings in the pages of a part, and returns its stored bytes unchecked. The pak must have a Mapping.
func (r *Reader) Map(p Part) ([]byte, error) {
	start, end, page := p.Offset, p.Offset+p.Stored, int64(os.Getpagesize())
	r.ends[start/folio].Add(1)
	r.ends[end/folio].Add(1)
	return r.mapping[start:end:end], vmem.Populate(r.pages(start, page, end, page))
}

// Discard undoes one Map, and gives the OS the part's pages, with all of a folio that no
// other part needs. Bytes that lose their pages stay valid, and are read in again when touched.
func (r *Reader) Discard(p Part) {
	leave := func(offset int64) (unit int64) {
		if r.ends[offset/folio].Add(-1) > 0 {
			return faultAround
		}
		return folio
	}
	start, end := p.Offset, p.Offset+p.Stored
	before, after := leave(start), leave(end)
	if start/folio == end/folio {
		before = after
	}
	vmem.Discard(r.pages(start, before, end, after))
}

// pages returns the mapping from start to end, each moved outwards to a multiple of its unit.
func (r *Reader) pages(start, startUnit, end, endUnit int64) []byte {
	return r.mapping[start/startUnit*startUnit : min((end+endUnit-1)/endUnit*endUnit, int64(len(r.mapping)))]
}
