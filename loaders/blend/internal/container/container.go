// Package container finds the libraries that a .blend file names, and writes the file
// again with other paths for them.
//
// A file is a header and a list of blocks, of which one, the DNA, describes the structs in
// the others. Blender trusts all of it, so a crafted file could show it a path where this
// package sees none. Whatever Blender would not have written, and could read in another
// way than this package does, is therefore refused or left out.
package container

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/quarry/quarry/asset"
)

const mostLibraries = 1 << 16

// A File is a .blend file whose libraries are known.
type File struct {
	Libraries []Library

	format
	data []byte // decompressed, up to the block that ends it
}

// Read parses a plain or compressed file. The result may refer to data.
func Read(data []byte, limits asset.Limits) (*File, error) {
	data, err := decompress(data, limits)
	if err != nil {
		return nil, err
	}
	f := &File{data: data}
	if f.format, err = readHeader(data); err != nil {
		return nil, err
	}
	if err := f.findLibraries(); err != nil {
		return nil, fmt.Errorf("it is damaged, so the libraries that it links cannot be known: %w", err)
	}
	return f, nil
}

func (f *File) findLibraries() error {
	description, err := f.scan()
	if err != nil || len(f.Libraries) == 0 {
		return err
	}
	d, err := readDNA(description, f.format)
	if err != nil {
		return err
	}
	shape, err := libraryShapeIn(d)
	for i := 0; i < len(f.Libraries) && err == nil; i++ {
		err = f.readLibrary(&f.Libraries[i], shape)
	}
	return err
}

// scan notes where the libraries are, cuts off the end of the file, and returns the DNA.
func (f *File) scan() (description []byte, err error) {
	// Blender seeks a placeholder in the library that it has read last, and goes by a
	// block's contents to tell a library. So no other data block may come between the two.
	linking := false
	for at := f.headerSize; ; {
		b, err := f.blockAt(f.data, at)
		if err != nil {
			return nil, err
		}
		switch b.code {
		case codeEnd:
			if description == nil {
				return nil, errors.New("it has no DNA")
			}
			f.data = f.data[:at] // Blender would look for a library's contents beyond
			return description, nil
		case codeLibrary:
			if len(f.Libraries) == mostLibraries {
				return nil, fmt.Errorf("there are over %d", mostLibraries)
			}
			f.Libraries, linking = append(f.Libraries, Library{block: b, end: b.end}), true
		case codePlaceholder:
			if !linking {
				return nil, fmt.Errorf("the linked data at byte %d follows no library", at)
			}
		case codeData:
			if last := len(f.Libraries) - 1; last >= 0 && f.Libraries[last].end == at {
				f.Libraries[last].end = b.end
			}
		case codeDNA:
			if description != nil {
				return nil, errors.New("it has its DNA twice")
			}
			description, linking = b.body, false
		default:
			linking = false
		}
		at = b.end
	}
}

// Size returns the number of bytes that the file has without compression.
func (f *File) Size() int64 { return int64(len(f.data) + f.headSize()) }

// Write writes the file without compression, and with a new path for each of its Libraries.
// None of them is packed in the result, so Blender reads a library from that path or not at all.
func (f *File) Write(w io.Writer, paths []string) error {
	var pieces [][]byte
	at := 0
	for i, l := range f.Libraries {
		body := slices.Clone(l.block.body)
		for _, field := range l.paths {
			if len(paths[i]) >= field.size {
				return fmt.Errorf("it has room for a library's path of %d bytes, and %s is longer", field.size-1, paths[i])
			}
			clear(field.in(body))
			copy(field.in(body), paths[i])
		}
		pieces, at = append(pieces, f.data[at:l.block.end-len(body)], body), l.end
	}
	end := make([]byte, f.headSize())
	copy(end, codeEnd)
	for _, piece := range append(pieces, f.data[at:], end) {
		if _, err := w.Write(piece); err != nil {
			return err
		}
	}
	return nil
}
