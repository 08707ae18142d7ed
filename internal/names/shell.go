package names

import (
	"fmt"
	"runtime"
	"strings"
	"unicode/utf8"
)

const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_./:=+-"

// CommandLine quotes words for a POSIX shell or fish, or on Windows for PowerShell. The
// line holds no controls, so it means the same once it has been printed.
func CommandLine(words ...string) string {
	start, quote := "", quoteForShell
	if runtime.GOOS == "windows" {
		start, quote = "& ", quoteForPowerShell
	}
	quoted := make([]string, len(words))
	for i, word := range words {
		if quoted[i] = word; word == "" || word[0] == '=' || strings.Trim(word, plain) != "" { // zsh expands =NAME
			quoted[i] = quote(word)
		}
	}
	return start + strings.Join(quoted, " ")
}

func quoteForShell(word string) string {
	if shows(word) { // a backslash goes outside the quotes too, since fish reads one within
		return "'" + strings.NewReplacer(`'`, `'\''`, `\`, `'\\'`).Replace(word) + "'"
	}
	body := strings.TrimRight(word, "\n") // which $(...) would drop
	var format []byte
	for _, b := range []byte(body) {
		if b != '-' && strings.IndexByte(plain, b) >= 0 {
			format = append(format, b)
		} else {
			format = fmt.Appendf(format, `\%03o`, b)
		}
	}
	return `"$(printf '` + string(format) + `')"` + strings.Repeat(`$'\n'`, len(word)-len(body))
}

func quoteForPowerShell(word string) string {
	quoted := "'" + strings.NewReplacer("'", "''", "‘", "‘‘", "’", "’’", "‚", "‚‚", "‛", "‛‛").Replace(word) + "'"
	if shows(word) {
		return quoted
	}
	return "(" + ReplaceControls(quoted, func(control string) string {
		r, _ := utf8.DecodeRuneInString(control)
		return fmt.Sprintf("' + [char]::ConvertFromUtf32(%d) + '", r)
	}) + ")"
}
