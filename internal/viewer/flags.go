//go:build gl && cgo

package viewer

import (
	"errors"
	"fmt"
	"image"
	"io"
	"math"
	"path/filepath"
	"reflect"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/quarry/quarry/simd"
)

const description = `Shows a pak, a source file or a project folder. Sources are reloaded as they are saved. Examples:

	quarry-view game.pak --scene levels/hall.scene
	quarry-view Knight.glb --play Cheer --time 0.5 --screenshot knight.png

Drag to orbit, right-drag to look and middle-drag to pan. The wheel zooms, and W A S D Q E fly. F frames the scene, C takes its next camera, N plays its next clip, Space pauses, H hides the readout and Escape quits.`

type flags struct {
	Source  string   `arg:"" name:"src" help:"A pak, a source file or a project folder."`
	Scene   string   `placeholder:"NAME" help:"The scene to show. The default is the one that SRC was built from, or else its first."`
	Base    []string `sep:"none" placeholder:"PAK" help:"A pak to mount below SRC, such as the base of a patch. Repeatable, the lowest first."`
	Root    string   `placeholder:"DIR" help:"What names in sources are relative to, as for quarry build."`
	Profile string   `placeholder:"NAME|FILE" help:"How to cook sources, and the budgets: editor, desktop, low, or a .profile file. The default is desktop without compression."`

	Screenshot string  `placeholder:"OUT.png" help:"Wait for loading to end and write a picture. This needs no display."`
	Size       size    `default:"1280x800" placeholder:"WxH" help:"The size of the window or the picture (default 1280x800)."`
	Camera     string  `xor:"view" placeholder:"NAME" help:"Look through one of the scene's cameras. The default is to frame the scene."`
	Eye        *point  `xor:"view" placeholder:"X,Y,Z" help:"Look from this point."`
	Target     *point  `placeholder:"X,Y,Z" help:"With --eye, look at this point. The default is the middle of the scene."`
	Exposure   float64 `placeholder:"STOPS" help:"Brighten the lights, or if negative dim them."`
	Play       string  `placeholder:"NAME" help:"Play one of the scene's clips."`
	Time       float32 `placeholder:"SECONDS" help:"Start this far into whatever is playing."`
}

// A usageError blames the command line, and not the input.
type usageError struct{ error }

// parse returns nil flags if there is an error, or if it has written the help instead.
func parse(args []string, help io.Writer) (*flags, error) {
	f, helped := new(flags), false
	_, err := kong.Must(f, kong.Name("quarry-view"), kong.Description(description),
		kong.Writers(help, help), kong.Exit(func(int) { helped = true }), kong.WithHyphenPrefixedParameters(true),
		kong.KindMapper(reflect.String, kong.MapperFunc(asGiven))).Parse(args)
	switch {
	case helped:
		return nil, nil
	case err != nil:
		return nil, usageError{err}
	}
	return f, nil
}

// asGiven keeps a path that is not UTF-8, which Kong would alter.
func asGiven(c *kong.DecodeContext, field reflect.Value) error {
	value, err := c.Scan.PopValue("string")
	field.SetString(value.String())
	return err
}

// Validate is called by Kong.
func (f *flags) Validate() error {
	switch {
	case f.Screenshot != "" && !strings.EqualFold(filepath.Ext(f.Screenshot), ".png"):
		return errors.New("--screenshot: the file's name must end in .png")
	case f.Target != nil && f.Eye == nil:
		return errors.New("--target: it needs --eye")
	case !(f.Time >= 0 && f.Time <= math.MaxFloat32):
		return errors.New("--time: it must be zero or more seconds")
	case !(math.Abs(f.Exposure) <= 32):
		return errors.New("--exposure: it must be from -32 to 32")
	}
	return nil
}

type size image.Point

func (s *size) UnmarshalText(text []byte) error {
	const most = 8192
	_, err := fmt.Sscanf(strings.ToLower(string(text)), "%dx%d\n", &s.X, &s.Y)
	if err != nil || min(s.X, s.Y) < 1 || max(s.X, s.Y) > most {
		return fmt.Errorf("%q is not a width and a height from 1 to %d, such as 1280x800", text, most)
	}
	return nil
}

type point struct{ simd.Vec3 }

func (p *point) UnmarshalText(text []byte) error {
	_, err := fmt.Sscanf(string(text), "%g,%g,%g\n", &p.X, &p.Y, &p.Z)
	if err != nil || !(p.Length() <= math.MaxFloat32) {
		return fmt.Errorf("%q is not a point, such as 4,2.5,-1", text)
	}
	return nil
}
