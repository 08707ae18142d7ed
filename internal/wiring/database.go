package wiring

import (
	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/serialize/pak"
)

// DBOf returns the hidden methods of a *db.DB.
var DBOf func(db any) DB

// DB is a database as an editor sees it. The methods are described where package db has them.
type DB interface {
	Overlay() Overlay
	SetOverlay(Overlay) error
	Refresh(ids []handle.ID) (changed []handle.Handle, failures map[asset.Dep]error)
	WithDependents(assets []handle.Handle) []handle.Handle
}

// An Overlay is a changing set of assets that lies over every mount. Package editor makes
// one of a source folder. The database never closes the paks of its entries.
//
// All its methods but Update are called on any goroutine, with the database locked, so
// they must not call it.
type Overlay interface {
	// Demand is told of an asset that is about to be sought, and may take the time to
	// get it. The error is why it could not.
	Demand(asset.Dep) error
	// Find demands an asset by name, and returns its ID, even if it could not be got.
	Find(name string) (asset.Dep, bool)
	FindID(handle.ID) (pak.Entry, bool)
	// Entries returns the assets in a folder and below it, and may take the time to get them.
	Entries(folder string) []pak.Entry
	// Update is called at the start of each of the database's.
	Update()
}
