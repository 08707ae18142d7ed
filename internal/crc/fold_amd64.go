//go:build !purego && !race

package crc

import (
	"encoding/binary"
	"hash/crc32"

	"github.com/klauspost/cpuid/v2"
)

const (
	stride   = 128
	shortest = 8 << 10   // less is not worth folding
	longest  = 256 << 10 // of one call of the assembly, which cannot be preempted
)

var accelerated = cpuid.CPU.Supports(cpuid.AVX2, cpuid.VPCLMULQDQ)

// Checksum returns the CRC-32 of data.
func Checksum(data []byte) uint32 {
	if !accelerated || len(data) < shortest {
		return crc32.ChecksumIEEE(data)
	}
	// The ones that a CRC-32 starts from go into the first four bytes, and are folded with them.
	folded := [stride]byte(data)
	binary.LittleEndian.PutUint32(folded[:], ^binary.LittleEndian.Uint32(data))
	for data = data[stride:]; len(data) >= stride; {
		data = fold(&folded, data)
	}
	var state uint32
	for _, b := range &folded { // given to hash/crc32, it would be allocated
		state = crc32.IEEETable[byte(state)^b] ^ state>>8
	}
	return crc32.Update(^state, crc32.IEEETable, data)
}

// fold takes some of data into folded, and returns the rest.
//
//go:noinline
func fold(folded *[stride]byte, data []byte) []byte {
	n := min(len(data), longest) / stride * stride
	foldAsm(folded, data[:n])
	return data[n:]
}

// foldAsm replaces folded by bytes that have the remainder of folded and data together.
// The length of data is a positive multiple of the stride.
//
//go:noescape
func foldAsm(folded *[stride]byte, data []byte)
