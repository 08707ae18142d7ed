//go:build !amd64 || purego || race

package finite

func skipVectors([]float32) int { return 0 }
