package doctest

import (
	"bytes"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"
)

const root = "../.."

// A page is what the tests need of one Markdown file.
type page struct {
	path    string
	blocks  []block
	spans   []string // of inline code
	links   []string
	anchors map[string]bool
}

// A block is code that stands apart from the prose.
type block struct {
	place    string // file:line
	language string
	code     string
}

func allPages(t *testing.T) (pages []page) {
	for _, pattern := range []string{"*.md", "docs/*.md", "docs/*/*.md", "examples/*.md", "examples/*/*.md"} {
		paths, err := filepath.Glob(filepath.Join(root, pattern))
		require.NoError(t, err)
		for _, path := range paths {
			pages = append(pages, parsePage(path, []byte(readFile(t, path))))
		}
	}
	require.NotEmpty(t, pages)
	return pages
}

func blocksIn(t *testing.T, language string) (blocks []block) {
	for _, p := range allPages(t) {
		for _, b := range p.blocks {
			if b.language == language {
				blocks = append(blocks, b)
			}
		}
	}
	require.NotEmpty(t, blocks)
	return blocks
}

func readFile(t *testing.T, path string) string {
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return strings.ReplaceAll(string(data), "\r", "")
}

func parsePage(path string, source []byte) page {
	p := page{path: path, anchors: map[string]bool{}}
	addBlock := func(n ast.Node, language string) {
		if n.Lines().Len() > 0 {
			line := 1 + bytes.Count(source[:n.Lines().At(0).Start], []byte("\n"))
			p.blocks = append(p.blocks, block{fmt.Sprintf("%s:%d", path, line), language, string(n.Lines().Value(source))})
		}
	}
	document := goldmark.New(goldmark.WithExtensions(extension.Table)).Parser().Parse(text.NewReader(source))
	visit(document, func(n ast.Node) {
		switch n := n.(type) {
		case *ast.FencedCodeBlock:
			addBlock(n, string(n.Language(source)))
		case *ast.CodeBlock:
			addBlock(n, "")
		case *ast.CodeSpan:
			p.spans = append(p.spans, words(n, source))
		case *ast.Link:
			p.links = append(p.links, string(n.Destination))
		case *ast.Image:
			p.links = append(p.links, string(n.Destination))
		case *ast.Heading:
			p.addAnchor(words(n, source))
		}
	})
	return p
}

func visit(n ast.Node, do func(ast.Node)) {
	do(n)
	for child := n.FirstChild(); child != nil; child = child.NextSibling() {
		visit(child, do)
	}
}

func words(n ast.Node, source []byte) (all string) {
	visit(n, func(n ast.Node) {
		if n, ok := n.(*ast.Text); ok {
			all += string(n.Value(source))
		}
	})
	return all
}

var punctuation = regexp.MustCompile(`[^\pL\pN _-]`)

// addAnchor names a heading as GitHub does.
func (p *page) addAnchor(heading string) {
	base := strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(heading), ""), " ", "-")
	anchor := base
	for n := 1; p.anchors[anchor]; n++ {
		anchor = fmt.Sprintf("%s-%d", base, n)
	}
	p.anchors[anchor] = true
}

func TestLinksLeadSomewhere(t *testing.T) {
	pages, anchors := allPages(t), map[string]map[string]bool{}
	for _, p := range pages {
		anchors[p.path] = p.anchors
	}
	linked := map[string]bool{filepath.Join(root, "README.md"): true}
	for _, p := range pages {
		for _, link := range p.links {
			to, err := url.Parse(link)
			if !assert.NoError(t, err, p.path) || to.IsAbs() {
				continue
			}
			target := p.path
			if to.Path != "" {
				target = filepath.Join(filepath.Dir(p.path), to.Path)
				linked[target] = true
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s: %s leads to no file", p.path, link)
			} else if to.Fragment != "" && !anchors[target][to.Fragment] {
				t.Errorf("%s: %s leads to no heading", p.path, link)
			}
		}
	}
	for _, p := range pages {
		if !linked[p.path] && strings.HasPrefix(p.path, filepath.Join(root, "docs")) {
			t.Errorf("no page links to %s", p.path)
		}
	}
}

// A block without its language would escape the other tests.
func TestCodeIsMarkedWithItsLanguage(t *testing.T) {
	looksLike := map[string]*regexp.Regexp{
		"go":   regexp.MustCompile(`(?m) := |^func \w|^package \w+$`),
		"lisp": regexp.MustCompile(`(?m)^\([a-z-]+\s`),
	}
	for _, p := range allPages(t) {
		for _, b := range p.blocks {
			for language, sign := range looksLike {
				if (b.language == "" || b.language == "golang") && sign.MatchString(b.code) {
					t.Errorf("%s: mark this block as %s", b.place, language)
				}
			}
		}
	}
}
