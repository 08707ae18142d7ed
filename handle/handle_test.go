package handle_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/quarry/quarry/handle"
)

func TestMakeRoundTrips(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		slot := rapid.Uint32Max(handle.MaxSlots - 1)
		want := [3]uint32{slot.Draw(t, "header"), slot.Draw(t, "payload"), rapid.Uint32Max(handle.MaxReuse).Draw(t, "reuse")}
		h := handle.Make(want[0], want[1], want[2])
		require.Equal(t, want, [3]uint32{h.Header(), h.Payload(), h.Reuse()})
	})
}

func TestBitLayout(t *testing.T) {
	require.Equal(t, handle.Handle(5<<58|2<<32|3<<26|1), handle.Make(1, 2, 5<<6|3))
	require.Equal(t, ^handle.Handle(0), handle.Make(handle.MaxSlots-1, handle.MaxSlots-1, handle.MaxReuse))
}

const dns = "6ba7b810-9dad-11d1-80b4-00c04fd430c8"

// The values are those of Python's uuid.uuid5.
func TestDerive(t *testing.T) {
	space, err := handle.ParseID(strings.ToUpper(dns))
	require.NoError(t, err)
	require.Equal(t, "886313e1-3b8a-5372-9b90-0c9aee199e5d", space.Derive("python.org").String())
	require.Equal(t, "4ebd0208-8328-5d69-8c44-ec50939c0967", space.Derive("").String())
	require.Equal(t, "9d10f3bc-4cf6-5245-b38e-31d1bbd2af19", space.Derive("mesh/Tür").String())
}

// Any other form could be the name of a file.
func TestParseIDTakesOnlyTheHyphenatedForm(t *testing.T) {
	for _, s := range []string{"", "{" + dns + "}", "urn:uuid:" + dns, strings.ReplaceAll(dns, "-", ""), "g" + dns[1:], dns[:8] + "0" + dns[9:], "-" + dns[1:]} {
		_, err := handle.ParseID(s)
		require.ErrorContains(t, err, "is not a UUID")
	}
}

func TestIDsInJSON(t *testing.T) {
	want := []handle.ID{handle.NewID(), handle.NewID(), {}}
	require.NotEqual(t, want[0], want[1])
	text, err := json.Marshal(want)
	require.NoError(t, err)
	require.Contains(t, string(text), want[0].String())
	var got []handle.ID
	require.NoError(t, json.Unmarshal(text, &got))
	require.Equal(t, want, got)
}

func TestCompareOrdersByBytes(t *testing.T) {
	require.Negative(t, handle.ID{0: 1, 15: 255}.Compare(handle.ID{0: 128}))
	require.Positive(t, handle.ID{15: 1}.Compare(handle.ID{}))
}

func ExampleMake() {
	h := handle.Make(7, 3, 1)
	fmt.Println(h, h.Payload())
	// Output: 7:3@1 3
}

func ExampleID_Derive() {
	file, _ := handle.ParseID("b026f27d-948e-5c0e-84f5-518b1377bae9")
	fmt.Println(file.Derive("mesh/Top"))
	// Output: 282853e7-94e5-5cd5-949d-599c367c1c06
}

func TestNewIDsAreRandomUUIDs(t *testing.T) {
	seen := map[handle.ID]bool{}
	for range 100 {
		id := handle.NewID()
		require.Regexp(t, `^[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}$`, id.String())
		seen[id] = true
	}
	require.Len(t, seen, 100)
}
