package asset

import (
	"testing"

	"github.com/stretchr/testify/require"
)

// Saved games hold these. The IDs are those of Python's uuid.uuid5.
func TestIDsAndKeysNeverChange(t *testing.T) {
	for name, want := range map[string]string{
		`Models\Table.GLB`:          "b026f27d-948e-5c0e-84f5-518b1377bae9",
		"./Straße/E\u0301.png":      "a5be314d-4a35-5f06-925c-9f1efa0af94e",
		"models/TABLE.glb#mesh/Top": "282853e7-94e5-5cd5-949d-599c367c1c06",
	} {
		require.Equal(t, want, Named(name).ID.String())
	}
	require.Equal(t, Key(0xce9141052a4e8d1a), KeyOf("node/Door"))
}

func TestRegisterRefusesWhatIsNotPlain(t *testing.T) {
	type pointer struct {
		Base
		Names [2]string
	}
	type gap struct {
		Base
		A uint8
		B uint64
	}
	type tail struct {
		Base
		A uint32
	}
	r := NewRegistry()
	second := func(_ any, err error) error { return err }
	require.ErrorContains(t, second(Register(r, Spec[pointer]{Name: "X"})), "pointer.Names is a string")
	require.ErrorContains(t, second(Register(r, Spec[gap]{Name: "X"})), "implicit padding before B")
	require.ErrorContains(t, second(Register(r, Spec[tail]{Name: "X"})), "ends in 4 bytes")
	require.ErrorContains(t, second(Register(r, Spec[uint64]{Name: "X"})), "begins with asset.Base")
	for _, name := range []string{"", Root, Any, "Mesh"} {
		require.ErrorContains(t, second(Register(r, Spec[Data]{Name: name})), "not available")
	}
	require.Equal(t, NewRegistry().Types(), r.Types())
}

func TestOlderRecordsEndInZeros(t *testing.T) {
	type v1 struct {
		Base
		A uint64
	}
	type v2 struct {
		Base
		A, B uint64
	}
	older, newer := NewRegistry(), NewRegistry()
	oldType, newType := must(Register(older, Spec[v1]{Name: "X"})), must(Register(newer, Spec[v2]{Name: "X", Version: 2}))
	d := oldType.Draft(v1{Base{Self: 9}, 5})
	require.NoError(t, newer.Check(d))
	require.Equal(t, &v2{A: 5}, newType.Record(d))
	require.ErrorContains(t, older.Check(d), "update the program")
	require.NoError(t, NewRegistry().Check(d), "an unknown type is carried through")
	require.Nil(t, MeshType.Record(d))
}

func TestDefaultRules(t *testing.T) {
	r := NewRegistry()
	require.True(t, r.Allows(0, ScriptType.ID()) && r.Allows(TransformType.ID(), MeshType.ID()) && r.Allows(MaterialType.ID(), TextureType.ID()))
	require.False(t, r.Allows(0, MeshType.ID()) || r.Allows(TransformType.ID(), TextureType.ID()) || r.Allows(TextureType.ID(), MaterialType.ID()))
}

func TestPlaceholdersPassTheirChecks(t *testing.T) {
	for _, name := range []string{"Mesh", "Material", "Texture"} {
		loading, failed := builtin.Named(name).Placeholder(false), builtin.Named(name).Placeholder(true)
		require.NoError(t, firstError(builtin.Check(loading), builtin.Check(failed)))
		require.NotEqual(t, loading, failed)
	}
}

func TestProps(t *testing.T) {
	data := must(everyProp.MarshalBinary())
	whole := 0
	for n := range len(data) + 1 {
		var got Props
		if got.UnmarshalBinary(data[:n]) == nil && n > 0 {
			whole++
			require.Equal(t, everyProp[:whole], got)
		}
	}
	require.Equal(t, len(everyProp), whole)
	changed := everyProp.With("on", false).With("count", nil).With("absent", nil)
	require.Equal(t, []any{false, nil, true}, []any{changed.Get("on"), changed.Get("count"), everyProp.Get("on")})
	require.Len(t, changed, len(everyProp)-1)
}

func TestLimits(t *testing.T) {
	var l Limits
	for most, check := range map[int64]func(int64) error{
		1 << 26: Limits{Assets: 1 << 40}.CheckAssets, 1 << 24: l.CheckNodes, 1 << 16: l.CheckDepth,
		1 << 14: l.CheckImageSide, 1 << 30: l.CheckBytes, 5: Limits{Bytes: 5}.CheckBytes,
	} {
		require.NoError(t, check(most))
		require.ErrorAs(t, check(most+1), new(*LimitError))
		require.Error(t, check(-1))
	}
}

func TestAnimationDraft(t *testing.T) {
	channel := func(times ...float32) ChannelData { return ChannelData{Times: times, Values: make([]float32, 6)} }
	d := must(AnimationDraft([]ChannelData{channel(0, 2), channel(0, 1), channel(0, 2)}))
	clip := AnimationType.Record(d)
	channels := clip.Channels.In(d.Parts[0])
	require.EqualValues(t, 2, clip.Duration)
	require.Equal(t, channels[0].Times, channels[2].Times, "equal times are stored once")
	for _, bad := range []ChannelData{channel(), channel(1), channel(1, 0), channel(0, nan)} {
		_, err := AnimationDraft([]ChannelData{bad})
		require.ErrorContains(t, err, "channel 0")
	}
}
