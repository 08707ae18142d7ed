//go:build !unix && !windows

package workers

import "time"

func cpuTime() time.Duration { return 0 }
