package gltf

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"regexp"

	"github.com/quarry/quarry/loaders"
)

// A GLB is a header (magic, version, length) and chunks (length, type, data).
// The first chunk is the JSON. All numbers have 32 bits.
const (
	glbMagic    = "glTF"
	glbHeader   = 12
	chunkHeader = 8
	jsonChunk   = "JSON"
	binaryChunk = "BIN\x00"
)

func isGLB(data []byte) bool {
	// The high bytes of the version tell it from a text that starts with the word.
	return len(data) >= 8 && string(data[:4]) == glbMagic && data[6] == 0 && data[7] == 0
}

// The start of a document is surely glTF if it has both of these.
var (
	declaresVersion = regexp.MustCompile(`^\x{feff}?\s*\{(?s:.*)"asset"\s*:\s*\{[^{}]*"version"\s*:\s*"2\.0"`)
	hasOwnMember    = regexp.MustCompile(`"(accessors|bufferViews|extensionsUsed)"\s*:\s*\[|"scenes"\s*:\s*\[\s*\{[^{}]*"nodes"`)
)

func sniff(head []byte) bool {
	return isGLB(head) || bytes.Contains(head, []byte(`"asset"`)) && declaresVersion.Match(head) && hasOwnMember.Match(head)
}

// unpack returns a file's JSON as UTF-8, and its binary chunk if it has one.
func unpack(src *loaders.Source) (text, chunk []byte, err error) {
	if text = src.Data; bytes.HasPrefix(text, []byte(glbMagic)) {
		if text, chunk, err = splitGLB(text); err != nil {
			return nil, nil, err
		}
	}
	if text, err = toUTF8(src, text); err != nil {
		return nil, nil, err
	}
	// Some writers pad with NUL for spaces, and DOS editors end with Ctrl-Z.
	return bytes.TrimRight(bytes.TrimPrefix(text, []byte("\ufeff")), "\x00\x1a"), chunk, nil
}

func splitGLB(data []byte) (text, chunk []byte, err error) {
	le := binary.LittleEndian
	if len(data) < glbHeader {
		return nil, nil, fmt.Errorf("the file is cut short: it has %d of the header's %d bytes", len(data), glbHeader)
	}
	switch version, length := le.Uint32(data[4:]), le.Uint32(data[8:]); {
	case version != 2:
		return nil, nil, fmt.Errorf("GLB version %d is not supported: %s", version, exportAsVersion2)
	case int64(length) > int64(len(data)):
		return nil, nil, fmt.Errorf("the file is cut short: it has %d of the %d bytes that its header gives", len(data), length)
	default:
		data = data[:length]
	}
	for at := glbHeader; len(data)-at >= chunkHeader && chunk == nil; {
		length, kind, body := le.Uint32(data[at:]), string(data[at+4:at+chunkHeader]), data[at+chunkHeader:]
		switch {
		case int64(length) > int64(len(body)):
			return nil, nil, fmt.Errorf("offset %d: a chunk of %d bytes does not fit in the %d that remain", at, length, len(body))
		case at == glbHeader && kind != jsonChunk:
			return nil, nil, fmt.Errorf("offset %d: the first chunk is %q, and should be JSON", at, kind)
		case at == glbHeader:
			text = body[:length]
		case kind == binaryChunk:
			chunk = body[:length]
		}
		at += chunkHeader + int(length)
	}
	if text == nil {
		return nil, nil, errors.New("the GLB has no JSON chunk")
	}
	return text, chunk, nil
}
