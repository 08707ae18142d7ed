package text

import (
	"path"
	"strings"

	"github.com/quarry/quarry/internal/texts"
	"github.com/quarry/quarry/serialize/sexpr"
)

// Format returns a file in canonical form, keeping every comment and every form
// that its author chose. It checks only the syntax, and needs no other file. The
// name's extension tells a .profile or a .meta from the rest. The error is a *sexpr.Error.
func Format(name string, data []byte) ([]byte, error) {
	if extension := strings.ToLower(path.Ext(name)); extension == ".profile" || extension == ".meta" {
		return sexpr.Format(name, data, nil)
	}
	return sexpr.Format(name, data, texts.Style)
}
