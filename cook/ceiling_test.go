package cook_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/cook"
	"github.com/quarry/quarry/internal/testenv"
	"github.com/quarry/quarry/profile"
)

func TestCheckingAChainWithinItsBudgetIsLinear(t *testing.T) {
	checking := func(n int) int64 {
		project := files{"m.gltf": table, fmt.Sprint(n, ".prefab"): `(prefab (instance "m.gltf"))`}
		for i := range n {
			project[fmt.Sprint(i, ".prefab")] = fmt.Sprintf(`(prefab (instance "%d.prefab"))`, i+1)
		}
		root := project.write(t)
		return testenv.Allocated(func() {
			_, err := cook.Check(t.Context(), []string{root}, cook.Options{})
			require.NoError(t, err)
		})
	}
	require.Less(t, checking(400), 12*checking(40))
}

// A ceiling counts all of a scene for each pick from it, so here it doubles at every step.
func TestABudgetHoldsAboveAnyNumberOfPicks(t *testing.T) {
	const steps = 63
	project := files{"m.gltf": table, "0.prefab": `(prefab (transform "a") (instance "m.gltf"))`}
	pick := func(step int) string { return fmt.Sprintf(`(instance "%d.prefab" (node "a"))`, step) }
	for i := range steps {
		project[fmt.Sprint(i+1, ".prefab")] = `(prefab (transform "a")` + pick(i) + pick(i) + ")"
	}
	project["top.scene"] = "(scene" + pick(steps) + strings.Repeat(`(instance "m.gltf")`, 10) + ")"
	_, err := cook.Check(t.Context(), []string{project.write(t)}, cook.Options{Profile: &profile.Profile{Budget: profile.Budget{Triangles: 9}}})
	require.ErrorContains(t, err, "top.scene: needs 10 triangles")
}
