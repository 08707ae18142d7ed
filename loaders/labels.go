package loaders

import "github.com/quarry/quarry/internal/names"

// Labels returns a distinct label for each of a file's items of one kind, such
// as "mesh", given their names in the file's order. An item without a name
// should be given that of its first user, and is otherwise called "unnamed".
//
// Equal names are numbered among themselves (Top, Top.2, Top.3), skipping names
// that other items have, so adding an item changes the label of no differently
// named one. The result is a new slice, in the order of itemNames.
func Labels(kind string, itemNames []string) []string { return names.Labels(kind, itemNames) }
