package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/quarry/quarry/internal/names"
)

// facts are named values in a fixed order: an object in JSON, and a line each as text.
type facts []fact

type fact struct {
	name  string
	value any // a []string or a []facts takes a line for each item
}

func (f facts) MarshalJSON() ([]byte, error) {
	var fields []string
	for _, fact := range f {
		name, _ := json.Marshal(fact.name)
		value, err := json.Marshal(fact.value)
		if err != nil { // JSON has no infinity and no NaN
			value, _ = json.Marshal(fmt.Sprint(fact.value))
		}
		fields = append(fields, string(name)+":"+string(value))
	}
	return []byte("{" + strings.Join(fields, ",") + "}"), nil
}

// String returns all the facts on one line.
func (f facts) String() string {
	pairs := make([]string, len(f))
	for i, fact := range f {
		pairs[i] = names.Printable(fact.name) + " " + names.Printable(fmt.Sprint(fact.value))
	}
	return strings.Join(pairs, ", ")
}

// write leaves out the facts that are empty.
func (f facts) write(w io.Writer) {
	width := 0
	for _, fact := range f {
		width = max(width, len(fact.name))
	}
	for _, fact := range f {
		name := strings.ReplaceAll(fact.name, "_", " ")
		for _, line := range linesOf(fact.value) {
			if line != "" {
				fmt.Fprintf(w, "%-*s  %s\n", width, name, names.Printable(line))
				name = ""
			}
		}
	}
}

func linesOf(value any) (lines []string) {
	switch list := value.(type) {
	case []string:
		return list
	case []facts:
		for _, item := range list {
			lines = append(lines, item.String())
		}
		return lines
	}
	return []string{fmt.Sprint(value)}
}
