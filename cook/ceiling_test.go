package cook_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/cook"
	"github.com/quarry/quarry/internal/testenv"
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
