package workers

import (
	"context"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/cook/internal/inputs"
	"github.com/quarry/quarry/loaders"
)

func TestAChildChecksOnlyAToolThatItsParentLacks(t *testing.T) {
	checks := 0
	set := loaders.Set{{Name: "model", Tool: func() string { checks++; return "here" }}}
	for tool, isHere := range map[string]bool{"here": true, "elsewhere": false, "": false} {
		answer := inputs.Answer{Format: inputs.FormatOf(set[0]), Tool: tool, Vouched: true} // by another machine
		order, ask := NewLocal(nil, set).Vouch(Order{Known: []Known{{Answer: answer}}},
			func(context.Context, inputs.Question) (inputs.Answer, error) { return answer, nil })
		asked, err := ask(t.Context(), inputs.Question{})
		require.NoError(t, err)
		for _, a := range []inputs.Answer{order.Known[0].Answer, asked} {
			checks = 0
			require.Equal(t, isHere, a.Loader(set) != nil, tool)
			require.Equal(t, isHere, checks == 0, tool)
		}
	}
}
