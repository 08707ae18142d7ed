package texts

import "io"

// Provisional is a destination whose owner throws away all that it was given if writing fails. A
// text goes to one as it is made, where any other destination has to wait until it is whole.
type Provisional struct{ io.Writer }
