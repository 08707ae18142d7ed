package gltf_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/quarry/quarry/loaders/gltf"
)

func TestTextIsKnownByItsContent(t *testing.T) {
	for head, want := range map[string]bool{
		"\ufeff{\r\n\t\"asset\": {\"generator\": \"x\", \"version\": \"2.0\"}, \"scenes\": [{\"name\": \"a\", \"nodes\": [": true,
		`{"extensionsUsed":["KHR_materials_ior"],"asset":{"version":"2.0"`:                                                  true,
		`{"asset": {"version": "2.0"}, "scenes": ["intro"], "price": 3}`:                                                    false,
		`{"asset": {"version": "1.1"}, "extensionsUsed": ["3DTILES_content_gltf"]`:                                          false,
		`model = {"asset": {"version": "2.0"}, "accessors": []}`:                                                            false,
	} {
		assert.Equal(t, want, gltf.Loader.Sniff([]byte(head)), head)
	}
}
