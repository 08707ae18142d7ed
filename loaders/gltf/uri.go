package gltf

import (
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"strings"

	"github.com/quarry/quarry/asset"
)

// uriOf returns the URI of a buffer or an image, without the blanks around it and the line breaks within it.
func uriOf(v value) string {
	uri := strings.TrimFunc(v.Get("uri").TextOr(""), func(r rune) bool { return r <= ' ' })
	for _, control := range [...]string{"\t", "\n", "\r"} {
		uri = strings.ReplaceAll(uri, control, "")
	}
	return uri
}

func hasScheme(uri, scheme string) bool {
	return len(uri) >= len(scheme) && strings.EqualFold(uri[:len(scheme)], scheme)
}

func isData(uri string) bool { return hasScheme(uri, "data:") }

// otherBase64 undoes the URL-safe alphabet, and drops padding and blanks.
var otherBase64 = strings.NewReplacer("-", "+", "_", "/", "=", "", " ", "")

// decodeData returns the contents of a data URI.
func decodeData(uri string) ([]byte, error) {
	head, body, found := strings.Cut(uri, ",")
	if !found {
		return nil, errors.New("the data URI has no comma")
	}
	body, err := url.PathUnescape(body)
	if err != nil {
		return nil, fmt.Errorf("the data URI: %w", err)
	}
	if !strings.HasSuffix(strings.ToLower(head), ";base64") {
		return []byte(body), nil
	}
	data, err := base64.RawStdEncoding.DecodeString(otherBase64.Replace(body))
	if err != nil {
		return nil, fmt.Errorf("the data URI: %w", err)
	}
	return data, nil
}

// unescaped decodes the percent-escapes of a URI, if they are all sound.
func unescaped(uri string) string {
	if decoded, err := url.PathUnescape(uri); err == nil {
		return decoded
	}
	return uri
}

// locate finds the file of a URI. Not every writer escapes, so a name that is
// not there with its percent-escapes decoded is tried as it stands.
func (im *importer) locate(uri string) (asset.Dep, error) {
	if hasScheme(uri, "file:") {
		uri = uri[len("file:"):]
	}
	decoded := unescaped(uri)
	dep, err := im.src.Locate(decoded)
	if errors.Is(err, fs.ErrNotExist) && decoded != uri {
		if literal, err := im.src.Locate(uri); err == nil {
			return literal, nil
		}
	}
	return dep, err
}

// fetch returns the contents of a data URI or of a file.
func (im *importer) fetch(uri string) ([]byte, error) {
	if isData(uri) {
		return decodeData(uri)
	}
	file, err := im.locate(uri)
	if err != nil {
		return nil, err
	}
	if data, known := im.files[file]; known {
		return data, nil
	}
	data, err := im.src.ReadFile(file)
	if err != nil {
		return nil, err
	}
	im.files[file] = data
	im.allowance.Earn(len(data))
	return data, im.allowance.Data(int64(len(data)))
}
