package blender_test

import (
	"bytes"
	"encoding/binary"
	"errors"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

// opened returns the names of the files in a folder that any program opens during work.
func (s studio) opened(folder string, work func()) (files []string) {
	fd, err := unix.InotifyInit1(unix.IN_NONBLOCK | unix.IN_CLOEXEC)
	require.NoError(s, err)
	defer unix.Close(fd)
	_, err = unix.InotifyAddWatch(fd, folder, unix.IN_OPEN)
	require.NoError(s, err)
	work()
	events := make([]byte, 1<<16)
	n, err := unix.Read(fd, events)
	if errors.Is(err, unix.EAGAIN) {
		return nil
	}
	require.NoError(s, err)
	for events = events[:n]; len(events) > 0; {
		end := unix.SizeofInotifyEvent + binary.NativeEndian.Uint32(events[unix.SizeofInotifyEvent-4:])
		files, events = append(files, string(bytes.TrimRight(events[unix.SizeofInotifyEvent:end], "\x00"))), events[end:]
	}
	return files
}
