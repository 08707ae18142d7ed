//go:build !linux

package blender_test

// opened sees nothing on these systems.
func (s studio) opened(_ string, work func()) []string { work(); return nil }
