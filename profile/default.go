package profile

// Default returns the budget that a database starts with. It sets no limit, except in a
// browser, where it follows from navigator.hardwareConcurrency and navigator.deviceMemory.
func Default() Budget {
	if cores, gibibytes, ok := navigator(); ok {
		return browserBudget(cores, gibibytes)
	}
	return Budget{}
}

// browserBudget takes a figure that the browser withholds, or that makes no sense, to be
// that of a modest laptop. Go has one thread there, so cores only hint at the class of device.
func browserBudget(cores, gibibytes float64) Budget {
	if !(cores >= 1) {
		cores = 4
	}
	if !(gibibytes > 0) {
		gibibytes = 4
	}
	// All of a wasm program has to fit in 4 GiB, with room for the collector.
	memory := Bytes(min(max(gibibytes, 0.25), 8) * float64(GiB))
	b := Budget{
		CPUMemory: memory / 8, GPUMemory: memory / 4,
		Triangles: int64(min(cores, 16)) * 500_000, FrameTime: Desktop().Budget.FrameTime,
	}
	if cores < 4 {
		b.FrameTime = Low().Budget.FrameTime
	}
	switch {
	case memory < 2*GiB:
		b.Quality = LowQuality
	case memory < 4*GiB:
		b.Quality = MediumQuality
	}
	return b
}
