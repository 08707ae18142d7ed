// Package facts says what is known of an asset, for the command line, the console and the inspector.
package facts

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/names"
)

// A List is named values in a fixed order: an object in JSON, and a line each as text.
type List []fact

type fact struct {
	name  string
	value any // a []string or a []List takes a line for each item
}

// With returns the list with one more fact.
func (f List) With(name string, value any) List { return append(slices.Clip(f), fact{name, value}) }

// Props returns custom properties as facts.
func Props(props asset.Props) (f List) {
	for _, prop := range props {
		f = append(f, fact{prop.Name, prop.Value})
	}
	return f
}

// MarshalJSON implements json.Marshaler.
func (f List) MarshalJSON() ([]byte, error) {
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
func (f List) String() string {
	pairs := make([]string, len(f))
	for i, fact := range f {
		pairs[i] = names.Printable(fact.name) + " " + names.Printable(fmt.Sprint(fact.value))
	}
	return strings.Join(pairs, ", ")
}

// Rows returns a label and a line for each line of each fact, and none for a fact that is
// empty. Only the first line of a fact has its label.
func (f List) Rows() (rows [][2]string) {
	for _, fact := range f {
		label := names.Printable(strings.ReplaceAll(fact.name, "_", " "))
		for _, line := range linesOf(fact.value) {
			if line != "" {
				rows, label = append(rows, [2]string{label, names.Printable(line)}), ""
			}
		}
	}
	return rows
}

// Write writes the rows in two columns.
func (f List) Write(w io.Writer) {
	width := 0
	for _, fact := range f {
		width = max(width, len(fact.name))
	}
	for _, row := range f.Rows() {
		fmt.Fprintf(w, "%-*s  %s\n", width, row[0], row[1])
	}
}

func linesOf(value any) (lines []string) {
	switch list := value.(type) {
	case []string:
		return list
	case []List:
		for _, item := range list {
			lines = append(lines, item.String())
		}
		return lines
	}
	return []string{fmt.Sprint(value)}
}
