//go:build !unix && !windows

package farm

import "os"

func inUse(*os.File) bool { return false }
