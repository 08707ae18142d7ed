//go:build peers

package main

// #cgo CFLAGS: -O3 -march=native
// #cgo LDFLAGS: -lm
// void bcn_stb_bc1(unsigned char *dst, const unsigned char *rgba, int width, int height);
import "C"

import (
	"fmt"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/bcn"
	"github.com/quarry/quarry/internal/bcn/bcntest"
)

func bcnContests() []contest {
	return []contest{
		{name: "bc1", peer: "stb", setup: againstStbBC1(asset.BC1, 0)},
		{name: "bc7", peer: "stb", setup: againstStbBC1(asset.BC7, 7)},
	}
}

// againstStbBC1 races an encoder against stb_dxt's BC1, which it must beat by lead decibels.
func againstStbBC1(f asset.PixelFormat, lead float64) func() (*match, error) {
	return func() (*match, error) {
		const side = 512
		photo := bcntest.Photo(side, side)
		ours, theirs := make([]byte, f.Size(side, side)), make([]byte, asset.BC1.Size(side, side))
		psnr := func(blocks []byte, f asset.PixelFormat) float64 {
			decoded := make([]byte, len(photo))
			bcn.Decode(decoded, blocks, f, side, side)
			return bcntest.PSNR(photo, decoded, 3)
		}
		return &match{
			ours:   func() { bcn.Encode(ours, photo, f, side, side) },
			theirs: func() { C.bcn_stb_bc1((*C.uchar)(&theirs[0]), (*C.uchar)(&photo[0]), side, side) },
			check: func() error {
				if got, peer := psnr(ours, f), psnr(theirs, asset.BC1); got < peer+lead {
					return fmt.Errorf("%v reaches %.2f dB, which is not %g dB above stb's %.2f dB", f, got, lead, peer)
				}
				return nil
			},
		}, nil
	}
}
