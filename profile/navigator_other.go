//go:build !js

package profile

func navigator() (cores, gibibytes float64, isBrowser bool) { return 0, 0, false }
