// Quarry cooks assets into paks, and runs, inspects and exports them.
// See docs/commands.md, or run quarry --help.
package main

import "github.com/quarry/quarry"

func main() { quarry.Main(quarry.Options{}) }
