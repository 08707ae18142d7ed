package testenv

import "runtime"

// Allocated returns how many bytes the Go heap hands out while work runs, freed or not.
// It counts every goroutine's, so a test that calls it must not be parallel.
func Allocated(work func()) int64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	work()
	runtime.ReadMemStats(&after)
	return int64(after.TotalAlloc - before.TotalAlloc)
}
