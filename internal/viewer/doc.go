// Package viewer is quarry-view: a previewer, and the model of an engine's integration.
// It needs cgo and the gl build tag. Start reading at viewer.go, which has the frame loop.
package viewer
