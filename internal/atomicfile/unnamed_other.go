//go:build !linux

package atomicfile

import (
	"errors"
	"os"
)

func openUnnamed(space, string) *os.File { return nil }

func link(*os.File, space, string) error { return errors.ErrUnsupported }
