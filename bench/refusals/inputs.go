//go:build linux && (amd64 || arm64)

package main

import (
	"encoding/binary"
	"hash/crc32"
	"io"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
)

// Each is one more than its default limit.
const (
	nodes = 1<<24 + 1
	depth = 1<<16 + 1
	side  = 1<<14 + 1
	size  = 1<<30 + 1
)

const (
	triangle  = "v 0 0 0\nv 1 0 0\nv 0 1 0\n"
	gltf      = `{"asset":{"version":"2.0"},`
	fbx       = "; FBX 7.4.0 project file\nFBXHeaderExtension: { FBXVersion: 7400 }\n"
	fbxSecond = 46186158000
)

var inputs = []input{
	{"size.txt", "Bytes", repeated("", size/1024+1, strings.Repeat("x", 1024), "")},
	{"nodes.scene", "Nodes", repeated("(scene", nodes, "(transform)", ")")},
	{"nodes-loosely.scene", "Nodes", repeated("(scene (tags “a”)", nodes, "( Transform)", ")")},
	{"overrides.scene", "Nodes", repeated(`(scene (instance "overrides.scene"`, nodes, `(at"")`, "))")},
	{"attachments.scene", "Nodes", repeated("(scene (transform", nodes, "(camera)", "))")},
	{"tags.scene", "Nodes", repeated("(scene (tags", nodes, ` "a"`, "))")},
	{"nesting.scene", "Depth", repeated("(scene", depth, "(transform", "")},
	{"doubling.scene", "Nodes", doubling(60, "")},
	{"doubling-tags.scene", "Nodes", doubling(20, `(tags`+strings.Repeat(` "a tag of sixteen"`, 1000)+")")},
	{"chain.scene", "Depth", chain(depth, `(scene (instance "%d.scene"))`, "%d.scene", "(scene)")},
	{"chain.material", "256", chain(256, `(material (from "%d.material"))`, "%d.material", "(material)")},
	{"chain.glsl", "256", chain(257, `#include "%d.h"`, "%d.h", "")},

	{"objects.obj", "Nodes", repeated(triangle, nodes, "o a\nf 1 2 3\n", "")},
	{"objects-loosely.obj", "Nodes", repeated(triangle, nodes/2+1, " O\ta\r\ng b\r\np 1\r\n", "")},
	{"corners.obj", "Bytes", repeated(triangle, size/12/1000+1, "f"+strings.Repeat(" 1", 1000)+"\n", "")},

	{"nodes.gltf", "Nodes", repeated(gltf+`"nodes":[`, nodes-1, "{},", "{}]}")},
	{"values.gltf", "Bytes", repeated(gltf+`"extras":[`, size/12, "0,", "0]}")},
	{"hierarchy.gltf", "Depth", func(f *folder) {
		f.put(gltf + `"nodes":[`)
		for i := range depth {
			f.put(`{"children":[%d]},`, i+1)
		}
		f.put("{}]}")
	}},
	{"accessor.gltf", "Bytes", literal(gltf + `"accessors":[{"componentType":5126,"type":"VEC3","count":2000000001}],
		"meshes":[{"primitives":[{"attributes":{"POSITION":0}}]}],"nodes":[{"mesh":0}]}`)},
	{"instances.gltf", "Nodes", literal(gltf + `"accessors":[{"componentType":5126,"type":"VEC3","count":3},
		{"componentType":5126,"type":"VEC3","count":16777217}],"meshes":[{"primitives":[{"attributes":{"POSITION":0}}]}],
		"nodes":[{"mesh":0,"extensions":{"EXT_mesh_gpu_instancing":{"attributes":{"TRANSLATION":1}}}}]}`)},

	{"array.fbx", "Bytes", literal(fbx + "Vertices: *4000000000 { a: 0 }")},
	{"nesting.fbx", "Depth", repeated(fbx, depth, "A: {", "")},
	{"records.fbx", "Bytes", repeated(fbx, size/64, "A:\n", "")},
	{"hierarchy.fbx", "Depth", func(f *folder) {
		f.put(fbx + "Objects: {\n")
		for i := range depth {
			f.put("Model: %d, \"Model::\", \"Null\" {}\n", i+1)
		}
		f.put("}\nConnections: {\n")
		for i := range depth {
			f.put("C: \"OO\",%d,%d\n", i+1, i)
		}
		f.put("}")
	}},
	{"spin.fbx", "Bytes", spin(1000, 0)},
	{"spin-padded.fbx", "Bytes", spin(1000, 1<<20)},

	{"gzip.blend", "Bytes", compressed(func(w io.Writer) io.WriteCloser { return gzip.NewWriter(w) })},
	{"zstd.blend", "Bytes", compressed(func(w io.Writer) io.WriteCloser {
		z, _ := zstd.NewWriter(w, zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(1<<20)) // only an option can be wrong
		return z
	})},

	{"side.png", "ImageSide", png(side, 1, 8)},
	{"pixels.png", "Bytes", png(side-1, side-1, 16)},
	{"side.jpg", "ImageSide", literal("\xff\xd8\xff\xc0\x00\x0b\x08\xff\xff\xff\xff\x01\x01\x11\x00\xff\xd9")},
	{"side.tga", "ImageSide", literal("\x00\x00\x0a" + strings.Repeat("\x00", 9) + "\xff\xff\xff\xff\x18\x00")},
	{"pixels.hdr", "Bytes", literal("#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 16384 +X 16384\n")},
	{"samples.wav", "Bytes", adpcm(size/4/adpcmBlock + 1<<12)},
}

func repeated(start string, n int, text, end string) func(*folder) {
	return func(f *folder) { f.repeat(1, start); f.repeat(n, text); f.repeat(1, end) }
}

func literal(content string) func(*folder) { return repeated("", 1, content, "") }

// doubling has 2^levels instances of a scene.
func doubling(levels int, leaf string) func(*folder) {
	return func(f *folder) {
		for i := range levels {
			f.put(`(scene (instance "%d.scene") (instance "%[1]d.scene"))`, i)
			f.next("%d.scene", i)
		}
		f.put("(scene %s)", leaf)
	}
}

// chain has each file refer to the next by its number.
func chain(n int, link, name, last string) func(*folder) {
	return func(f *folder) {
		for i := range n {
			f.put(link, i)
			f.next(name, i)
		}
		f.repeat(1, last)
	}
}

// spin has a node turn millions of degrees between keys. A comment adds to what the file may cost.
func spin(keys, comment int) func(*folder) {
	return func(f *folder) {
		f.repeat(1, fbx+";"+strings.Repeat(" ", comment)+`
			Objects: { Model: 1, "Model::", "Null" {} AnimationStack: 2, "AnimStack::", "" {} AnimationLayer: 3, "AnimLayer::", "" {}
			AnimationCurveNode: 4, "AnimCurveNode::", "" {} AnimationCurve: 5, "AnimCurve::", "" {`)
		for _, array := range []struct {
			name string
			step int64
		}{{"KeyTime", 1000 * fbxSecond}, {"KeyValueFloat", 1e7}} {
			f.put("%s: *%d { a: 0", array.name, keys)
			for i := 1; i < keys; i++ {
				f.put(",%d", int64(i)*array.step)
			}
			f.put("}\n")
		}
		f.put(`KeyAttrFlags: *1 { a: 4 } KeyAttrDataFloat: *4 { a: 0,0,0,0 } KeyAttrRefCount: *1 { a: %d } } }
			Connections: { C: "OO",1,0 C: "OO",3,2 C: "OO",4,3 C: "OP",4,1,"Lcl Rotation" C: "OP",5,4,"d|Y" }`, keys)
	}
}

// compressed is a .blend file's header, and then zeros.
func compressed(compressor func(io.Writer) io.WriteCloser) func(*folder) {
	return func(f *folder) {
		var file strings.Builder // which takes every write
		w, zeros := compressor(&file), make([]byte, 1<<20)
		_, _ = io.WriteString(w, "BLENDER-v304")
		for range size / len(zeros) {
			_, _ = w.Write(zeros)
		}
		w.Close()
		f.repeat(1, file.String())
	}
}

// png is the start of an RGBA image.
func png(width, height uint32, bits byte) func(*folder) {
	be := binary.BigEndian
	header := append(be.AppendUint32(be.AppendUint32([]byte("IHDR"), width), height), bits, 6, 0, 0, 0)
	return literal("\x89PNG\r\n\x1a\n\x00\x00\x00\x0d" + string(be.AppendUint32(header, crc32.ChecksumIEEE(header))) + "\x00\x00\x00\x00IDAT\x35\xaf\x06\x1e")
}

const adpcmBlock = 1024

// adpcm is mono IMA ADPCM, which decodes to nearly four times its size.
func adpcm(blocks uint32) func(*folder) {
	header, _ := binary.Append(nil, binary.LittleEndian, struct {
		RIFF                         [4]byte
		Size                         uint32
		Format                       [8]byte
		FormatSize                   uint32
		Tag, Channels                uint16
		Rate, ByteRate               uint32
		Block, Bits, Extra, PerBlock uint16
		Data                         [4]byte
		DataSize                     uint32
	}{
		[4]byte([]byte("RIFF")), 40 + blocks*adpcmBlock, [8]byte([]byte("WAVEfmt ")), 20, 0x11, 1, 44100, 22125,
		adpcmBlock, 4, 2, 2*adpcmBlock - 7, [4]byte([]byte("data")), blocks * adpcmBlock,
	})
	return repeated(string(header), int(blocks), strings.Repeat("\x00", adpcmBlock), "")
}
