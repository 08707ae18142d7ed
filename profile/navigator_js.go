package profile

import (
	"strings"
	"syscall/js"
)

// navigator returns what a browser says of its device, with 0 for what it does not say.
func navigator() (cores, gibibytes float64, isBrowser bool) {
	n := js.Global().Get("navigator")
	if !n.Truthy() || strings.HasPrefix(n.Get("userAgent").String(), "Node.js") { // which has one too, from version 21
		return 0, 0, false
	}
	number := func(name string) float64 {
		if v := n.Get(name); v.Type() == js.TypeNumber {
			return v.Float()
		}
		return 0
	}
	return number("hardwareConcurrency"), number("deviceMemory"), true
}
