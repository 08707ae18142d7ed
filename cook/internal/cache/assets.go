package cache

import (
	"context"
	"slices"

	"github.com/quarry/quarry/cook/internal/wire"
	"github.com/quarry/quarry/serialize/pak"
)

// bulkSize is the size from which a part is a value of its own, which all the assets
// that have it share. Below that, a file would cost more than it could save.
const bulkSize = 32 << 10

func bulkKey(p pak.Part) Key { return wire.Hash("bulk", p) }

// PutBulk stores the large parts of assets, and returns copies without those.
func PutBulk(ctx context.Context, s Store, assets []*pak.Encoded) []*pak.Encoded {
	headers := make([]*pak.Encoded, len(assets))
	for i, e := range assets {
		headers[i] = &pak.Encoded{Head: e.Head, Parts: e.Parts, Stored: slices.Clone(e.Stored)}
		for j, p := range e.Parts {
			if p.Stored >= bulkSize {
				s.Put(ctx, bulkKey(p), e.Stored[j])
				headers[i].Stored[j] = nil
			}
		}
	}
	return headers
}

// GetBulk makes whole the headers that PutBulk returned, and reports whether it could.
func GetBulk(ctx context.Context, s Store, headers []*pak.Encoded) bool {
	for _, e := range headers {
		if e == nil || len(e.Stored) != len(e.Parts) {
			return false
		}
		for i, p := range e.Parts {
			if p.Stored >= bulkSize {
				e.Stored[i], _ = s.Get(ctx, bulkKey(p))
			}
			if int64(len(e.Stored[i])) != p.Stored {
				return false
			}
		}
	}
	return true
}

// PutAsset stores one asset, as a header and its bulk.
func PutAsset(ctx context.Context, s Store, key Key, e *pak.Encoded) {
	s.Put(ctx, key, wire.Marshal(PutBulk(ctx, s, []*pak.Encoded{e})[0]))
}

// GetAsset returns what PutAsset stored, or nil.
func GetAsset(ctx context.Context, s Store, key Key) *pak.Encoded {
	if e, ok := Load[*pak.Encoded](ctx, s, key); ok && GetBulk(ctx, s, []*pak.Encoded{e}) {
		return e
	}
	return nil
}

// Load gets and decodes a value.
func Load[T any](ctx context.Context, s Store, key Key) (value T, ok bool) {
	data, ok := s.Get(ctx, key)
	if !ok {
		return value, false
	}
	value, err := wire.Unmarshal[T](data)
	return value, err == nil
}
