package link

import (
	"cmp"
	"crypto/rand"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/quarry/quarry/internal/home"
	"github.com/quarry/quarry/internal/names"
)

// ErrNoHub says that nothing serves a project.
var ErrNoHub = errors.New("no hub serves it: run quarry watch on its project")

// A description is how a hub is found.
type description struct {
	Version int    `json:"version"`
	Root    string `json:"root"`
	Port    int    `json:"port"`
	Secret  string `json:"secret"`
	PID     int    `json:"pid"`

	path string
}

// hubsOver returns the hubs whose roots hold a resolved path, the nearest first.
func hubsOver(path string) (hubs []description) {
	folder, err := home.Path("links")
	if err != nil {
		return nil
	}
	files, _ := os.ReadDir(folder) // without it there are none
	for _, file := range files {
		d := description{path: filepath.Join(folder, file.Name())}
		if data, err := os.ReadFile(d.path); err != nil || json.Unmarshal(data, &d) != nil {
			continue
		}
		if inside, err := filepath.Rel(d.Root, path); err == nil && filepath.IsLocal(inside) {
			hubs = append(hubs, d)
		}
	}
	slices.SortStableFunc(hubs, func(a, b description) int { return cmp.Compare(len(b.Root), len(a.Root)) })
	return hubs
}

// dial connects to the hub whose root is path or, unless exact, is nearest above it.
func dial(path string, exact bool, flags Flags) (*Conn, error) {
	resolved := home.Resolve(path)
	for _, d := range hubsOver(resolved) {
		if exact && d.Root != resolved {
			break
		}
		if c, err := d.dial(flags); err == nil || errors.Is(err, errVersion) {
			return c, err
		}
	}
	return nil, fmt.Errorf("%s: %w", names.Printable(path), ErrNoHub)
}

var errVersion = errors.New("use one release of Quarry for both")

func (d description) dial(flags Flags) (*Conn, error) {
	socket, err := net.DialTimeout("tcp", net.JoinHostPort(loopback, strconv.Itoa(d.Port)), patience)
	if err != nil {
		return nil, err
	}
	secret, err := hex.DecodeString(d.Secret)
	if d.Version != version {
		err = fmt.Errorf("the hub of %s, process %d, speaks version %d of the live link, and this program version %d: %w",
			names.Printable(d.Root), d.PID, d.Version, version, errVersion)
	}
	if err != nil {
		socket.Close()
		return nil, err
	}
	return greet(socket, secret, flags)
}

const loopback = "127.0.0.1"

// A Listener is a hub's port, with its description.
type Listener struct {
	net.Listener
	secret []byte
	path   string
}

// Listen opens a port for the project at root, and describes it. A project has one hub.
func Listen(root string) (*Listener, error) {
	root = home.Resolve(root)
	for _, d := range hubsOver(root) {
		if d.Root != root {
			break
		}
		if c, err := d.dial(0); err == nil {
			c.Close()
			return nil, fmt.Errorf("%s is served already, by process %d", names.Printable(root), d.PID)
		} else if errors.Is(err, errVersion) {
			return nil, err
		}
		os.Remove(d.path) // its hub was killed
	}
	folder, err := home.Path("links")
	if err = cmp.Or(err, os.MkdirAll(folder, home.Private)); err != nil {
		return nil, err
	}
	l := &Listener{secret: make([]byte, 32)}
	rand.Read(l.secret)
	if l.Listener, err = net.Listen("tcp", loopback+":0"); err != nil {
		return nil, err
	}
	d := description{Version: version, Root: root, Port: l.Addr().(*net.TCPAddr).Port, Secret: hex.EncodeToString(l.secret), PID: os.Getpid()}
	l.path = filepath.Join(folder, strconv.Itoa(d.Port)+".json")
	if err := d.write(l.path); err != nil {
		l.Listener.Close()
		return nil, err
	}
	return l, nil
}

// write makes a file that no other user could ever have opened.
func (d description) write(path string) error {
	f, err := os.CreateTemp(filepath.Dir(path), ".new-")
	if err != nil {
		return err
	}
	defer os.Remove(f.Name())
	if err := errors.Join(json.NewEncoder(f).Encode(d), f.Close()); err != nil {
		return err
	}
	return os.Rename(f.Name(), path)
}

// Close takes away the description too.
func (l *Listener) Close() error { return errors.Join(os.Remove(l.path), l.Listener.Close()) }
