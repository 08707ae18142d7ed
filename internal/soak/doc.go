// Package soak holds the test that works a database, an editor, a hub and a follower all at
// once, for as long as it is told to, and fails if they give wrong data or keep anything:
//
//	go test -race ./internal/soak -run 'TestSoak$' -v -timeout 0 -soak 10m
//
// It goes in rounds. Each ends at rest, with nothing spawned, referenced or cached, and is
// measured there.
package soak
