// Imports has the runtime, and calls none of it.
package main

import _ "github.com/quarry/quarry/db"

func main() {}
