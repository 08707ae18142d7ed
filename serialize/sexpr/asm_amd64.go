//go:build !purego && !race

package sexpr

import "github.com/klauspost/cpuid/v2"

var accelerated = cpuid.CPU.Supports(cpuid.AVX2, cpuid.BMI1, cpuid.BMI2, cpuid.POPCNT)

//go:noescape
func vectorAsm(dst *[4]float32, text *byte, count int) (size int)
