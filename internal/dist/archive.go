package main

import (
	"archive/tar"
	"archive/zip"
	"compress/gzip"
	"errors"
	"io"
	"maps"
	"slices"
)

// The archives hold nothing of the machine or the moment: no owner, no order of a
// folder's entries, and no time but the commit's.

func (r *release) writeTar(w io.Writer) error {
	compressed := gzip.NewWriter(w)
	archive := tar.NewWriter(compressed)
	for _, name := range slices.Sorted(maps.Keys(r.files)) {
		f := r.files[name]
		header := &tar.Header{Name: r.name() + "/" + name, Mode: int64(f.mode.Perm()), ModTime: r.time, Size: int64(len(f.data))}
		if f.mode == link {
			header.Typeflag, header.Linkname, header.Size = tar.TypeSymlink, string(f.data), 0
		}
		if err := archive.WriteHeader(header); err != nil {
			return err
		}
		if _, err := archive.Write(f.data[:header.Size]); err != nil {
			return err
		}
	}
	return errors.Join(archive.Close(), compressed.Close())
}

func (r *release) writeZip(w io.Writer) error {
	archive := zip.NewWriter(w)
	for _, name := range slices.Sorted(maps.Keys(r.files)) {
		header := &zip.FileHeader{Name: r.name() + "/" + name, Method: zip.Deflate, Modified: r.time}
		header.SetMode(r.files[name].mode)
		member, err := archive.CreateHeader(header)
		if err != nil {
			return err
		}
		if _, err := member.Write(r.files[name].data); err != nil {
			return err
		}
	}
	return archive.Close()
}
