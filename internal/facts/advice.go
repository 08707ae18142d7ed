package facts

import (
	"fmt"
	"strings"

	"github.com/quarry/quarry/internal/names"
)

// Advice returns the end of a message about a name that is none of the known assets'.
func Advice(name string, known []string) string {
	for _, full := range known {
		if strings.HasSuffix(strings.ToLower(full), "/"+strings.ToLower(name)) {
			return fmt.Sprintf("did you mean %q?", full)
		}
	}
	return names.Suggest(name, known)
}
