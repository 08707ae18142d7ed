package profile

import (
	"strings"
	"time"
)

// Editor returns the profile that is quickest to cook. It loses nothing, adds no
// mips and compresses nothing, whatever sidecars say.
func Editor() Profile { return Profile{Locked: true} }

// Desktop returns the default profile, for a computer with a GPU of its own.
func Desktop() Profile {
	return Profile{
		Cooking: Cooking{
			Texture: Texture{Mips: true, Compression: Best},
			Mesh:    Mesh{Optimize: true, Compact: true, Levels: 3},
			LZ4:     true,
		},
		Budget: Budget{CPUMemory: 4 * GiB, GPUMemory: 4 * GiB, Triangles: 20e6, FrameTime: 16667 * time.Microsecond},
	}
}

// Low returns the profile for a device with little memory.
func Low() Profile {
	return Profile{
		Cooking: Cooking{
			Texture: Texture{Mips: true, Compression: Fast, MaxSide: 1024},
			Mesh:    Mesh{Optimize: true, Compact: true, Levels: 4},
			LZ4:     true,
		},
		Budget: Budget{
			CPUMemory: 512 * MiB, GPUMemory: 512 * MiB, Triangles: 1e6, Workers: 2,
			FrameTime: 33333 * time.Microsecond, Quality: MediumQuality,
		},
	}
}

// Names returns the names of the built-in profiles.
func Names() []string { return []string{"editor", "desktop", "low"} }

// Builtin returns the built-in profile with the given name, in any case.
func Builtin(name string) (Profile, bool) {
	switch strings.ToLower(name) {
	case "editor":
		return Editor(), true
	case "desktop":
		return Desktop(), true
	case "low":
		return Low(), true
	}
	return Profile{}, false
}
