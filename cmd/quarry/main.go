// Quarry cooks assets into paks, and runs, inspects and exports them.
// See docs/commands.md, or run quarry --help.
package main

import (
	"os"

	"github.com/quarry/quarry/internal/cli"
)

func main() { os.Exit(cli.Main(cli.Program{})) }
