//go:build !linux

package atomicfile

import (
	"errors"
	"os"
)

func openUnnamed(_, _ string) *os.File { return nil }

func link(*os.File, string) error { return errors.ErrUnsupported }
