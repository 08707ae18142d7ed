package workers

import (
	"time"

	"golang.org/x/sys/windows"
)

func cpuTime() (total time.Duration) {
	var created, ended, kernel, user windows.Filetime
	_ = windows.GetProcessTimes(windows.CurrentProcess(), &created, &ended, &kernel, &user)
	for _, t := range [...]windows.Filetime{kernel, user} {
		total += (time.Duration(t.HighDateTime)<<32 | time.Duration(t.LowDateTime)) * 100 * time.Nanosecond
	}
	return total
}
