// Package damage has only tests. They take damaged, forged and outsized paks and texts all the
// way through a database: mounting, loading, spawning, animating, drawing, saving and exporting.
package damage
