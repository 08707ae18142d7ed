// Package crc computes CRC-32 (IEEE) with 256-bit carry-less products, which hash/crc32
// does not use. On a machine without them it is hash/crc32.
package crc

//go:generate go run -C ../kernel/gen ./crc -out ../../crc/fold_amd64.s
