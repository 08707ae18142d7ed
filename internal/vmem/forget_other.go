//go:build !(linux || darwin || windows)

package vmem

func forget([]byte) {}
