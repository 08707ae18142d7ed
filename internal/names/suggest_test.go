package names_test

import (
	"fmt"

	"github.com/quarry/quarry/internal/names"
)

func ExampleSuggest() {
	fmt.Println(names.Suggest("desktpo", []string{"editor", "desktop", "low"}))
	// Output: did you mean "desktop"?
}
