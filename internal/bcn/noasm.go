//go:build !amd64 || purego || race

package bcn

const accelerated = false

// These let the callers compile, and accelerated keeps them from being called.

func loadAsm(*cluster, *points, uint64)                                                  {}
func principalAsm(*scatter, *vec) (_ float32)                                            { return }
func placeAsm(*placement, *cluster, *indices, *line, *[128]stop)                         {}
func flattenAsm(*plane, *points, *[2]vec)                                                {}
func bestOfTwoAsm(*plane, *membership, *membership, int, float32) (_ uint32)             { return }
func bestOfThreeAsm(*plane, *membership, *membership, int, float32) (_ uint32)           { return }
func colorSumsAsm(*colorSums, *byteBlock)                                                {}
func colorExtentAsm(*byteBlock, int16, int16, int16) (_, _ int32)                        { return }
func colorSortAsm(*byteBlock, int16, int16, int16, int32, int32, int32) (_, _, _ uint32) { return }
