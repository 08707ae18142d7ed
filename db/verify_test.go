package db_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/db"
	"github.com/quarry/quarry/internal/dbtest"
	"github.com/quarry/quarry/serialize/pak"
)

// chainTo returns n assets, each of which depends on the next, and the last on end.
func chainTo(n int, end ...string) (drafts []*asset.Draft) {
	for i := range n - 1 {
		drafts = append(drafts, dbtest.Data(fmt.Sprint(i), nil, fmt.Sprint(i+1)))
	}
	return append(drafts, dbtest.Data(fmt.Sprint(n-1), nil, end...))
}

func TestAChainThatIsTooDeepIsRefusedFromTheIndex(t *testing.T) {
	const most = 100
	open := func(drafts []*asset.Draft) *db.DB {
		return dbtest.Open(t, db.Options{Limits: asset.Limits{Depth: most}}, dbtest.Pak(t, pak.Raw, drafts...))
	}
	require.NoError(t, open(chainTo(most+1)).Verify())
	for _, drafts := range [][]*asset.Draft{chainTo(most + 2), chainTo(3*most, "missing"), chainTo(3*most, "0")} {
		d := open(drafts)
		require.ErrorContains(t, d.Verify(), "0 -> 1: the chain of dependencies: 101 exceeds the Depth limit of 100")
		require.Len(t, d.CheckLinks(), 1)
		require.Zero(t, d.Metrics().States[db.NotLoaded], "no asset was given a handle")
	}
}

func TestCheckLinksSaysOfEachAssetWhatFindDoes(t *testing.T) {
	for _, end := range []string{"missing", "90", "36"} { // the last makes the longest cycle that is shown whole
		d := dbtest.With(t, chainTo(100, end)...)
		faults := d.CheckLinks()
		require.Len(t, faults, 100)
		for _, fault := range faults {
			_, err := d.Find(fault.Asset.Name)
			require.Equal(t, err, fault.Err)
		}
		require.NoError(t, d.Mount(dbtest.Pak(t, pak.Raw, dbtest.Data(end, nil))))
		dbtest.Find(t, d, "0")
	}
}

func TestALongCycleIsFollowedOnce(t *testing.T) {
	faults := dbtest.With(t, chainTo(100, "0")...).CheckLinks()
	require.Len(t, faults, 100)
	for _, fault := range faults {
		require.ErrorContains(t, fault.Err, "99 -> 0: ")
		require.NotContains(t, fault.Err.Error(), fault.Asset.Name+" -> "+fault.Asset.Name+" -> ")
	}
}
