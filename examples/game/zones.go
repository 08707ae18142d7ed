package main

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/quarry/quarry/db"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/jobs"
	"github.com/quarry/quarry/simd"
)

// How many zones away from the player's a zone is spawned, and begins to load.
const spawnRadius, loadRadius = 1, 2

// A cell is the place of a zone on the world's grid.
type cell struct{ x, z int }

func cellAt(p simd.Vec3) cell {
	return cell{int(math.Floor(float64(p.X) / zoneSide)), int(math.Floor(float64(p.Z) / zoneSide))}
}

func (c cell) distance(to cell) int { return max(c.x-to.x, to.x-c.x, c.z-to.z, to.z-c.z) }

// String returns the name of the zone's scene.
func (c cell) String() string { return fmt.Sprintf("zones/%d_%d", c.x, c.z) }

type zone struct {
	request *db.Request   // keeps all that the zone needs in memory
	root    handle.Handle // zero until it is spawned
}

// A streamer keeps the zones around the player.
type streamer struct {
	db    *db.DB
	zones map[cell]*zone
}

func (s *streamer) follow(player cell) error {
	for c, z := range s.zones {
		if c.distance(player) > loadRadius {
			if z.root != 0 {
				if err := s.db.Scene().Destroy(z.root); err != nil { // with its villagers
					return err
				}
			}
			z.request.Release() // its data stays cached until the budget needs the room
			delete(s.zones, c)
		}
	}
	for x := max(player.x-loadRadius, 0); x <= min(player.x+loadRadius, worldSide-1); x++ {
		for z := max(player.z-loadRadius, 0); z <= min(player.z+loadRadius, worldSide-1); z++ {
			if err := s.keep(cell{x, z}, player); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *streamer) keep(c, player cell) error {
	z := s.zones[c]
	if z == nil {
		request, err := s.db.Request(context.Background(), jobs.Normal, c.String())
		if err != nil {
			return err
		}
		z = &zone{request: request}
		s.zones[c] = z
	}
	if z.root != 0 || c.distance(player) > spawnRadius {
		return nil
	}
	// It has been loading for a zone's width, so this waits only at the start, or on a very slow disk.
	if err := z.request.Wait(context.Background()); err != nil {
		return err
	}
	return s.spawn(c, z)
}

// spawn puts a zone in its place, with a villager in each of its homes.
func (s *streamer) spawn(c cell, z *zone) (err error) {
	g := s.db.Scene()
	if z.root, err = g.Spawn(g.Root(), z.request.Handle()); err != nil {
		return err
	}
	g.SetLocal(z.root, simd.At(float32(c.x)*zoneSide, 0, float32(c.z)*zoneSide))
	for _, node := range slices.Collect(g.Walk(z.root)) {
		if slices.Contains(g.Tags(node), "home") {
			if _, err := s.db.SpawnUnder(node, "villager"); err != nil {
				return err
			}
		}
	}
	return nil
}
