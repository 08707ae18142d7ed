package inspector

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"io/fs"
	"strings"
	"sync"
)

//go:embed page
var files embed.FS

// A document is the page, with the policy that lets it run its own script and nothing else.
type document struct {
	html   []byte
	policy string
}

var page = sync.OnceValue(func() document {
	style, script := joined("page/*.css"), joined("page/*.js")
	html := strings.NewReplacer("<style></style>", "<style>"+style+"</style>", `<script type="module"></script>`, `<script type="module">`+script+"</script>")
	return document{
		html: []byte(html.Replace(joined("page/*.html"))),
		// Trusted types make the browser refuse to read any string as markup.
		policy: "default-src 'none'; connect-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; " +
			"require-trusted-types-for 'script'; style-src " + digest(style) + "; script-src " + digest(script),
	}
})

// joined returns the text of some files, with line ends as a browser reads them.
func joined(pattern string) string {
	var text strings.Builder
	paths, _ := fs.Glob(files, pattern) // they are built in, so nothing can fail
	for _, path := range paths {
		content, _ := files.ReadFile(path)
		text.Write(content)
	}
	return strings.ReplaceAll(text.String(), "\r\n", "\n")
}

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}
