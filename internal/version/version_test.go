package version

import (
	"runtime/debug"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestTheVersionIsQuarrysAndNotTheEngines(t *testing.T) {
	ours, engine := debug.Module{Path: modulePath, Version: "v0.3.0"}, debug.Module{Path: "example.com/game", Version: "v9.0.0"}
	assert.Equal(t, "v0.3.0", moduleVersion(&debug.BuildInfo{Main: ours}))
	assert.Equal(t, "v0.3.0", moduleVersion(&debug.BuildInfo{Main: engine, Deps: []*debug.Module{&ours}}))
	ours.Replace = &debug.Module{Path: "../quarry", Version: "(devel)"}
	assert.Equal(t, "(devel)", moduleVersion(&debug.BuildInfo{Main: engine, Deps: []*debug.Module{&ours}}))
}
