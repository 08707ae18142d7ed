//go:build !purego && !race

package kernel

import "github.com/klauspost/cpuid/v2"

const instructionSet = "avx2"

var accelerated = cpuid.CPU.Supports(cpuid.AVX2, cpuid.FMA3)
