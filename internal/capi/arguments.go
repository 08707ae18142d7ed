package capi

// #include "bridge.h"
import "C"

import (
	"fmt"
	"math"
	"slices"
	"time"
	"unsafe"

	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/simd"
)

// A refusal is the panic of a bad argument. Functions read all of theirs before they change
// anything, so it leaves the database sound.
type refusal string

func refuse(format string, args ...any) { panic(refusal(fmt.Sprintf(format, args...))) }

func required[T any](name string, p *T) *T {
	if p == nil {
		refuse("%s is NULL", name)
	}
	return p
}

func optional[T any](p *T) (value T) {
	if p != nil {
		value = *p
	}
	return value
}

func text(name string, s *C.const_char) string { return optionalText(required(name, s)) }

func optionalText(s *C.const_char) string { return C.GoString(s) }

// array views the caller's array as one of the Go type that has the same layout.
func array[To, From any](name string, p *From, count C.size_t) []To {
	switch {
	case count == 0:
		return nil
	case count > math.MaxUint32: // such as a negative number
		refuse("%s cannot have %d items", name, count)
	}
	return unsafe.Slice(as[To](required(name, p)), count)
}

func handles(p *C.const_handle, count C.size_t) []handle.Handle {
	return array[handle.Handle]("nodes", p, count)
}

func transforms(p *C.const_transform, count C.size_t) []simd.Transform {
	return array[simd.Transform]("locals", p, count)
}

// as views a value as its twin in the other language. A test holds each pair to layout.c.
func as[To, From any](p *From) *To { return (*To)(unsafe.Pointer(p)) }

// unused checks the reserved end of a struct.
func unused(name string, reserved []C.uint8_t) {
	if slices.ContainsFunc(reserved, func(b C.uint8_t) bool { return b != 0 }) {
		refuse("%s.reserved is not zero: start from {0}, or use a newer library", name)
	}
}

func duration(name string, seconds C.float) time.Duration {
	if !(seconds >= 0 && seconds <= math.MaxFloat32) {
		refuse("%s cannot be %g", name, seconds)
	}
	return time.Duration(min(float64(seconds)*float64(time.Second), 1<<62))
}

// amount reads a limit, of which one that is out of range is as good as the highest.
func amount(n C.uint64_t) int64 { return int64(min(n, 1<<60)) }
