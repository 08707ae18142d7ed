package code

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/loaders"
)

var bytecodeExtensions = []string{".spv", ".spirv", ".cso", ".dxbc", ".dxil", ".fxc"}

var le = binary.LittleEndian

func loadBytecode(src *loaders.Source) ([]*asset.Draft, error) {
	code, language, readStage := src.Data, asset.DirectXBytecode, shaderModel3Stage
	switch {
	case isSPIRV(code):
		code, language, readStage = littleEndianSPIRV(code), asset.SPIRV, spirvStage
	case isDXBC(code):
		readStage = dxbcStage
	}
	stage, err := readStage(code)
	if err != nil {
		return nil, err
	}
	return []*asset.Draft{newShader(language, stage, code).As(src.Dep)}, nil
}

func cutShort(code []byte) error {
	return fmt.Errorf("offset %d: the bytecode is cut short", len(code))
}

// stageAt returns NoStage for the stages that Quarry has no name for, such as those of ray tracing.
func stageAt(order []asset.ShaderStage, n uint32) asset.ShaderStage {
	if n >= uint32(len(order)) {
		return asset.NoStage
	}
	return order[n]
}

const (
	spirvMagic      = 0x07230203
	spirvHeaderSize = 20
)

var spirvStages = []asset.ShaderStage{
	asset.VertexStage, asset.TessControlStage, asset.TessEvaluationStage, asset.GeometryStage, asset.FragmentStage, asset.ComputeStage,
}

// isSPIRV looks for the magic number and a version 1.x, in either byte order.
func isSPIRV(head []byte) bool {
	return len(head) >= 8 && slices.ContainsFunc([]binary.ByteOrder{le, binary.BigEndian}, func(order binary.ByteOrder) bool {
		return order.Uint32(head) == spirvMagic && order.Uint32(head[4:])>>16 == 1
	})
}

// littleEndianSPIRV returns the words in the order that a driver takes.
func littleEndianSPIRV(code []byte) []byte {
	if le.Uint32(code) != spirvMagic {
		code = slices.Clone(code)
		for word := range slices.Chunk(code, 4) {
			slices.Reverse(word)
		}
	}
	return code
}

// spirvStage returns the stage that all entry points share, or NoStage.
func spirvStage(code []byte) (asset.ShaderStage, error) {
	const opEntryPoint, opFunction, opFunctionEnd, opFunctionCall = 15, 54, 56, 57
	var found []asset.ShaderStage
	var used []uint32 // functions
	defined, last := map[uint32]bool{}, uint16(0)
	for at := spirvHeaderSize; at < len(code); {
		rest := code[at:]
		if len(rest) < 4 || len(rest) < 4*int(le.Uint16(rest[2:])) {
			return 0, cutShort(code)
		}
		op, size := le.Uint16(rest), 4*int(le.Uint16(rest[2:]))
		switch {
		case size == 0:
			return 0, fmt.Errorf("offset %d: a SPIR-V instruction has no length", at)
		case op == opEntryPoint && size >= 12:
			found, used = append(found, stageAt(spirvStages, le.Uint32(rest[4:]))), append(used, le.Uint32(rest[8:]))
		case op == opFunctionCall && size >= 16:
			used = append(used, le.Uint32(rest[12:]))
		case op == opFunction && size >= 12:
			defined[le.Uint32(rest[8:])] = true
		}
		if op == opFunction || op == opFunctionEnd {
			last = op
		}
		at += size
	}
	// A module does not state its size, but its functions come last.
	if last != opFunctionEnd || slices.ContainsFunc(used, func(id uint32) bool { return !defined[id] }) {
		return 0, cutShort(code)
	}
	if found = slices.Compact(found); len(found) != 1 {
		return asset.NoStage, nil
	}
	return found[0], nil
}

// The container of shader models 4 to 6 is:
//
//	"DXBC" digest:16 version:4 size:4 chunks:4 offset:4... (name:4 size:4 body)...
const dxbcHeaderSize = 32

var dxbcStages = []asset.ShaderStage{
	asset.FragmentStage, asset.VertexStage, asset.GeometryStage, asset.TessControlStage, asset.TessEvaluationStage, asset.ComputeStage,
}

func isDXBC(head []byte) bool {
	return len(head) >= 24 && string(head[:4]) == "DXBC" && le.Uint32(head[20:]) == 1
}

func dxbcStage(code []byte) (asset.ShaderStage, error) {
	size := int64(len(code))
	if size < dxbcHeaderSize || size < int64(le.Uint32(code[24:])) || size < dxbcHeaderSize+4*int64(le.Uint32(code[28:])) {
		return 0, cutShort(code)
	}
	stage := asset.NoStage
	for i := range int(le.Uint32(code[28:])) {
		chunk := code[min(int64(le.Uint32(code[dxbcHeaderSize+4*i:])), size):]
		if len(chunk) < 8 || int64(le.Uint32(chunk[4:])) > int64(len(chunk)-8) {
			return 0, fmt.Errorf("offset %d: chunk %d lies outside the bytecode", dxbcHeaderSize+4*i, i)
		}
		if name := string(chunk[:4]); (name == "SHDR" || name == "SHEX" || name == "DXIL") && le.Uint32(chunk[4:]) >= 4 {
			stage = stageAt(dxbcStages, le.Uint32(chunk[8:])>>16)
		}
	}
	return stage, nil
}

// shaderModel3Stage reads Direct3D 9 bytecode, which lies between a version token and an end token.
func shaderModel3Stage(code []byte) (asset.ShaderStage, error) {
	const vertex, pixel, end = 0xfffe, 0xffff, 0xffff
	if len(code) < 4 || le.Uint16(code[2:]) < vertex || code[1] < 1 || code[1] > 3 {
		return 0, errors.New("not SPIR-V or DirectX bytecode, or cut short in its header")
	}
	if len(code)%4 != 0 || le.Uint32(code[len(code)-4:]) != end {
		return 0, cutShort(code)
	}
	if le.Uint16(code[2:]) == pixel {
		return asset.FragmentStage, nil
	}
	return asset.VertexStage, nil
}
