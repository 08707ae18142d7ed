package scenegraph

// ShrinkCache has g update as if the processor's cache held nothing.
func (g *Graph) ShrinkCache() { g.cacheBlocks = 0 }
