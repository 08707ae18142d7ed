package code

import (
	"bytes"
	"regexp"
	"strings"
)

// A directive is a line for the preprocessor, such as #include "light.glsl".
type directive struct {
	name, argument string
	line           int
}

var (
	// token matches comments, and the paths and strings within which none can start.
	token         = regexp.MustCompile(`<[\w./\\-]+>|"(?:\\\n|[^"\n])*"|//(?:\\\n|[^\n])*|(?s:/\*.*?(?:\*/|$))`)
	directiveLine = regexp.MustCompile(`^\s*#\s*(\w+)\s*(.*?)\s*$`)
)

// directives returns those that are neither in a comment nor under "#if 0".
// Other conditions depend on how the engine compiles, so all their branches count.
func directives(text []byte) []directive {
	// A comment becomes a space and a line continuation for each line end in it.
	text = token.ReplaceAllFunc(text, func(t []byte) []byte {
		if t[0] != '/' {
			return t
		}
		return []byte(" " + strings.Repeat("\\\n", bytes.Count(t, []byte("\n"))))
	})
	var found []directive
	var joined strings.Builder
	number, first, disabled := 0, 0, 0 // disabled is the depth of nesting under "#if 0"
	for line := range strings.SplitSeq(string(text)+"\n", "\n") {
		number++
		line, continued := strings.CutSuffix(line, `\`)
		if first == 0 && strings.TrimSpace(line) != "" {
			first = number
		}
		if joined.WriteString(line); continued {
			continue
		}
		if m := directiveLine.FindStringSubmatch(joined.String()); m != nil {
			d := directive{m[1], m[2], first}
			if disabled = d.nest(disabled); disabled == 0 {
				found = append(found, d)
			}
		}
		joined.Reset()
		first = 0
	}
	return found
}

// nest returns the depth under "#if 0" that follows d.
func (d directive) nest(depth int) int {
	switch {
	case depth > 0 && strings.HasPrefix(d.name, "if"):
		return depth + 1
	case depth > 0 && d.name == "endif":
		return depth - 1
	case depth > 1:
		return depth
	case (d.name == "if" || d.name == "elif") && strings.Trim(d.argument, "() \t") == "0":
		return 1
	case d.name == "else" || strings.HasPrefix(d.name, "elif"):
		return 0
	}
	return depth
}

// path returns what an #include has between its quotes or angle brackets, if it has any.
func (d directive) path() (written string, ok bool) {
	for _, marks := range [...]string{`""`, "<>"} {
		if rest, opened := strings.CutPrefix(d.argument, marks[:1]); opened {
			written, _, ok = strings.Cut(rest, marks[1:])
		}
	}
	return written, ok
}
