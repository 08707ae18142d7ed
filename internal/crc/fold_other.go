//go:build !amd64 || purego || race

package crc

import "hash/crc32"

// Checksum returns the CRC-32 of data.
func Checksum(data []byte) uint32 { return crc32.ChecksumIEEE(data) }
