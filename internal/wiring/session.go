package wiring

import (
	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/serialize/pak"
)

// NewSession opens, with a cook.Options, the project that holds source: a folder or a file.
// Deliver is given each result, on several goroutines at once, during the call that led
// to it. Options that concern a pak or a farm are ignored.
var NewSession func(source string, options any, deliver func(Cooked)) (Session, error)

// A Session cooks a project's files one by one as they are wanted, and again when what they
// were made from changes. It checks no links. The methods are described where package cook has them.
type Session interface {
	// Only one of these may be under way at a time.
	Want(asset.Dep)
	WantFolder(folder string)
	Changed(files []string) error
	Substitute(unsaved map[string][]byte)
	Close()

	// These are safe at any time.
	Root() string
	Cancel()
	Read(file string, unsaved map[string][]byte) (drafts []*asset.Draft, read []SourceFile, err error)
	ReadFile(file string) (f SourceFile, isSource bool, err error)
	FileWith(id handle.ID, files []string) string
}

// Cooked is what one source file has come to.
type Cooked struct {
	File     string
	Assets   []*pak.Encoded // the main one first; none after a failure
	Warnings []error
	Err      error
	Missing  bool // the failure is that there is no such file
	Unsaved  bool // it was made from something that Substitute gave
}

// A SourceFile is one file of a project, as it was read.
type SourceFile struct {
	Path string // from the root, with forward slashes, as the file system spells it
	Data []byte
}
