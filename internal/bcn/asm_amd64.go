//go:build !purego && !race

package bcn

import "github.com/klauspost/cpuid/v2"

var accelerated = cpuid.CPU.Supports(cpuid.AVX2, cpuid.BMI1, cpuid.POPCNT)

//go:noescape
func loadAsm(c *cluster, pixels *points, mask uint64)

//go:noescape
func principalAsm(s *scatter, axis *vec) (spread float32)

//go:noescape
func placeAsm(placed *placement, c *cluster, picks *indices, l *line, table *[128]stop)

//go:noescape
func flattenAsm(dst *plane, offsets *points, axes *[2]vec)

//go:noescape
func bestOfTwoAsm(p *plane, whole, members *membership, count int, coarseness float32) (rank uint32)

//go:noescape
func bestOfThreeAsm(p *plane, whole, members *membership, count int, coarseness float32) (rank uint32)

//go:noescape
func colorSumsAsm(dst *colorSums, src *byteBlock)

//go:noescape
func colorExtentAsm(src *byteBlock, x, y, z int16) (least, most int32)

//go:noescape
func colorSortAsm(src *byteBlock, x, y, z int16, low, middle, high int32) (steps, redBlue, green uint32)
