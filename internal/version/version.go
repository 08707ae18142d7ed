// Package version says which release of Quarry a program or a library holds.
package version

import (
	"cmp"
	"fmt"
	"runtime/debug"

	"github.com/quarry/quarry/serialize/pak"
)

const modulePath = "github.com/quarry/quarry"

// String returns the release and the pak format, as --version prints them.
func String() string {
	number := ""
	if info, ok := debug.ReadBuildInfo(); ok {
		number = moduleVersion(info)
	}
	return fmt.Sprintf("quarry %s, pak format %d", cmp.Or(number, "(devel)"), pak.FormatVersion)
}

// moduleVersion returns the tag or commit of Quarry that Go has recorded, if any. In an
// engine's own program, Quarry is a dependency and not the main module.
func moduleVersion(info *debug.BuildInfo) string {
	for _, m := range append([]*debug.Module{&info.Main}, info.Deps...) {
		if m.Path == modulePath {
			return cmp.Or(m.Replace, m).Version
		}
	}
	return ""
}
