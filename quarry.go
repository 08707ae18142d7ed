// Package quarry lets an engine's own main be the quarry program, with the engine's
// asset types and loaders in every command and in every converter process.
//
// The runtime is package db, and package cook builds paks without a command line.
package quarry

import (
	"os"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/cli"
	"github.com/quarry/quarry/loaders"
)

// Options are what a program adds to Quarry. The zero value adds nothing.
// Nothing in them may change once Main has been called.
type Options struct {
	// Registry holds the asset types. The default has the built-in ones.
	Registry *asset.Registry
	// Loaders read further formats, and win over the built-in ones.
	Loaders loaders.Set
}

// Main carries out the process's command line, and exits. A build starts the same program
// again for each converter process, so whatever main does first is done in those too,
// and it must arrive here with the same options.
func Main(o Options) { os.Exit(cli.Main(cli.Program{Registry: o.Registry, Loaders: o.Loaders})) }
