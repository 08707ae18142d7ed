package code

import (
	"encoding/binary"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
)

func words(values ...uint32) string { return encoded(le, values) }

// spirv returns a module whose entry points share a function that calls another.
func spirv(order binary.ByteOrder, models ...uint32) string {
	module := []uint32{spirvMagic, 0x10300, 0, 9, 0, 2<<16 | 17, 1}
	for _, model := range models {
		module = append(module, 4<<16|15, model, 1, 'm')
	}
	return encoded(order, append(module, 5<<16|54, 2, 1, 0, 3, 4<<16|57, 2, 4, 5, 1<<16|56, 5<<16|54, 2, 5, 0, 3, 1<<16|56))
}

func dxbc(chunk string, program uint32) string {
	return "DXBC" + words(0, 0, 0, 0, 1, 64, 2, 40, 48) + "ISGN" + words(0) + chunk + words(8, program<<16|0x50, 2)
}

var bytecodes = map[string]asset.Shader{
	spirv(le, 0):                     {Language: asset.SPIRV, Stage: asset.VertexStage},
	spirv(le, 4, 4):                  {Language: asset.SPIRV, Stage: asset.FragmentStage},
	spirv(le, 0, 4):                  {Language: asset.SPIRV},
	spirv(le, 5313):                  {Language: asset.SPIRV},
	dxbc("SHDR", 0):                  {Language: asset.DirectXBytecode, Stage: asset.FragmentStage},
	dxbc("SHEX", 3):                  {Language: asset.DirectXBytecode, Stage: asset.TessControlStage},
	dxbc("DXIL", 5):                  {Language: asset.DirectXBytecode, Stage: asset.ComputeStage},
	dxbc("DXIL", 6):                  {Language: asset.DirectXBytecode},
	words(0xfffe0300, 0, 0x0000ffff): {Language: asset.DirectXBytecode, Stage: asset.VertexStage},
	words(0xffff0200, 0, 0x0000ffff): {Language: asset.DirectXBytecode, Stage: asset.FragmentStage},
}

func TestBytecode(t *testing.T) {
	for file, want := range bytecodes {
		d := loadOne(t, "a.CSO", file).Drafts[0]
		want.Code = 1
		assert.Equal(t, want, *asset.ShaderType.Record(d))
		assert.Equal(t, file, string(d.Parts[0]))
	}
}

func TestBytecodeIsKnownByContent(t *testing.T) {
	assert.Equal(t, spirv(le, 5), string(loadOne(t, "a.vert", spirv(binary.BigEndian, 5)).Drafts[0].Parts[0]))
	assert.Equal(t, "Shader", loadOne(t, "a.bin", dxbc("SHEX", 1)).Drafts[0].Type)
}

func TestEveryTruncationOfBytecode(t *testing.T) {
	for file := range bytecodes {
		for size := range len(file) {
			_, _, err := tree{"a.spv": file[:size]}.project().Load("a.spv")
			require.ErrorContains(t, err, "cut short", "%q", file[:size])
		}
	}
}

func TestDamagedBytecode(t *testing.T) {
	refused(t, tree{"a.spv": spirv(le, 0) + words(0)}, "a.spv", "offset 108: a SPIR-V instruction has no length")
	file := dxbc("SHEX", 1)
	refused(t, tree{"a.cso": file[:36] + words(60) + file[40:]}, "a.cso", "offset 36: chunk 1 lies outside")
}
