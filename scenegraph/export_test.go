package scenegraph

// ShrinkCache has g update as if the processor's cache held nothing.
func (g *Graph) ShrinkCache() { g.cacheBlocks = 0 }

// Held returns how many bindings a crowd is holding back.
func (c *Crowd) Held() int { return len(c.held) }
