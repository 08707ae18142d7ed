package crc

import (
	"hash/crc32"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/internal/testenv"
)

func TestChecksumIsTheStandardLibrarys(t *testing.T) {
	noise := make([]byte, 1<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	noise = testenv.Guarded(t, noise, true)
	for _, around := range []int{0, 8 << 10, 256 << 10, 900 << 10} {
		for n := max(around-10, 0); n < around+300; n++ {
			data := noise[len(noise)-n:]
			require.Equal(t, crc32.ChecksumIEEE(data), Checksum(data), "%d bytes", n)
		}
	}
}
