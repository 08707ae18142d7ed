//go:build !linux && !darwin && !windows

package calibrate

import (
	"errors"
	"os"
)

func memory() (int64, error) { return 0, errors.ErrUnsupported }

func uncache(*os.File) error { return errors.ErrUnsupported }
