//go:build !gl || !cgo

package calibrate

import "errors"

func measureGPU(*Machine) error {
	return errors.New(`this quarry has no OpenGL: build it with "go build -tags gl ./cmd/quarry"`)
}
