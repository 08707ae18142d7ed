package cli

import (
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// inspected starts quarry inspect, and returns its messages and a way to ask it what the page does.
func inspected(t *testing.T, args string) (messages *transcript, ask func(query string) string) {
	var stdout transcript
	messages = new(transcript)
	wait := Program{Stdout: &stdout, Stderr: messages}.background(t, "inspect "+args)
	t.Cleanup(func() { assert.Equal(t, done, wait(), "an interrupt is the way to end it") })
	url := stdout.expect(t, "\n")
	require.Regexp(t, `^http://127\.0\.0\.1:\d+/$`, url)
	return messages, func(query string) string {
		response, err := http.Get(url + "?ask=" + query)
		require.NoError(t, err)
		defer response.Body.Close()
		body, err := io.ReadAll(response.Body)
		require.NoError(t, err)
		return string(body)
	}
}

func TestInspectChoosesWhatToSpawn(t *testing.T) {
	liveProject(t)
	succeeds(t, "build src/tri.obj -o tri.pak")
	for args, want := range map[string]string{
		"game.pak": "hall.scene", "src": "hall.scene", "tri.pak": "tri.obj", "src/tri.obj": "tri.obj", "src/paint.png": "",
		"game.pak src --scene tri.obj --scene hall.scene": "tri.obj hall.scene",
	} {
		t.Run(args, func(t *testing.T) {
			_, ask := inspected(t, args)
			var spawned []string
			for _, child := range decode[struct{ Children []struct{ Label string } }](t, ask("tree")).Children {
				spawned = append(spawned, child.Label)
			}
			assert.Equal(t, want, strings.Join(spawned, " "))
		})
	}
}

func TestInspectKeepsToTheBudget(t *testing.T) {
	liveProject(t)
	write(t, "src/yard.scene", `(scene (transform "gate"))`)
	messages, ask := inspected(t, "src --budget 1")
	messages.expect(t, "the budget has room for 1 of 2 scenes")
	assert.NotContains(t, ask("tree"), "yard.scene")
}

func TestInspectFollowsAFolder(t *testing.T) {
	liveProject(t)
	messages, ask := inspected(t, "src")
	assert.Contains(t, ask("assets&count=9"), "beep.wav", "what no scene needs is there too")
	write(t, "src/hall.scene", strings.Replace(hall, "left", "port", 1))
	messages.expect(t, "changed hall.scene")
	assert.Contains(t, ask("find&search=port"), "hall.scene › port")
	if !testing.Short() {
		write(t, "src/new.material", "(material)")
		assert.Eventually(t, func() bool { return strings.Contains(ask("assets&count=9"), "new.material") }, time.Minute, 50*time.Millisecond)
	}
}
