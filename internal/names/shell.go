package names

import (
	"runtime"
	"strings"
)

// CommandLine quotes words for a POSIX shell, or on Windows for PowerShell.
func CommandLine(words ...string) string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_./:=+-"
	start, escape := "", strings.NewReplacer("'", `'\''`)
	if runtime.GOOS == "windows" {
		start, escape = "& ", strings.NewReplacer("'", "''", "‘", "‘‘", "’", "’’", "‚", "‚‚", "‛", "‛‛")
	}
	quoted := make([]string, len(words))
	for i, word := range words {
		if quoted[i] = word; word == "" || strings.Trim(word, plain) != "" {
			quoted[i] = "'" + escape.Replace(word) + "'"
		}
	}
	return start + strings.Join(quoted, " ")
}
