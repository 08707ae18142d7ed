package farm

import (
	"bytes"
	"context"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/cook"
	"github.com/quarry/quarry/loaders"
	"github.com/quarry/quarry/loaders/data"
	"github.com/quarry/quarry/profile"
)

func TestAKilledWorkersJobGoesToAnother(t *testing.T) {
	waits(t)
	p, s := newProject(t), serve(t, ServerOptions{Credentials: Credentials{Token: "sesame"}})
	url := "nats://sesame@" + hostOf(s)
	victim := spawn(t, "held", url)
	finish := p.build(t, dial(t, url, Options{}))
	unfinished := victim.line(t)
	heir := spawn(t, "normal", url)
	victim.kill()
	r := finish()
	requireRemote(t, r)
	require.Equal(t, p.sources, r.Converted)
	require.Contains(t, heir.rest(), unfinished)
	p.isShared(t, url)
}

func TestABuildOutlastsTheKillingAndRestartOfTheServer(t *testing.T) {
	waits(t)
	p, s := newProject(t), spawn(t, "server", "127.0.0.1:0")
	restart := func() {
		s.kill()
		s = spawnIn(t, s.Dir, "server", strings.TrimPrefix(s.url, "nats://"))
	}
	worker := spawn(t, "held", s.url)
	finish := p.build(t, dial(t, s.url, Options{}))
	worker.line(t)
	restart()
	worker.release(t)
	requireRemote(t, finish())
	worker.kill()
	restart()
	p.isShared(t, s.url)
}

func TestABuildGoesOnWhenTheServerDies(t *testing.T) {
	waits(t)
	p, s := newProject(t), spawn(t, "server", "127.0.0.1:0")
	worker := spawn(t, "held", s.url)
	finish := p.build(t, dial(t, s.url, Options{Patience: 2 * hasty}))
	worker.line(t)
	s.kill()
	warnings := finish().Warnings
	require.Len(t, warnings, 1)
	require.ErrorIs(t, warnings[0], ErrUnreachable)
}

func TestABuildWithoutWorkersStillShares(t *testing.T) {
	t.Parallel()
	p, url := newProject(t), serve(t, ServerOptions{}).URL()
	warnings := p.build(t, dial(t, url, Options{}))().Warnings
	require.Len(t, warnings, 3, "one for each converter")
	for _, warning := range warnings {
		require.ErrorIs(t, warning, cook.ErrNoWorker)
	}
	p.isShared(t, url)
}

func TestAWorkerOfAnotherVersionIsPassedOver(t *testing.T) {
	t.Parallel()
	for name, note := range map[string]*loaders.Loader{"same": noteLoader(2), "older": noteLoader(1)} {
		p := projectOf(t, map[string]string{"a.note": "a", "b.lua": "b()"}, cook.Options{Loaders: loaders.Set{noteLoader(2)}})
		url := serve(t, ServerOptions{}).URL()
		employWorker(t, dial(t, url, Options{}), cook.Options{Loaders: loaders.Set{note}})
		r := p.build(t, dial(t, url, Options{}))()
		require.Equal(t, []bool{name == "same", true}, []bool{r.Work[0].Remote, r.Work[1].Remote}, name)
		require.Equal(t, name == "same", len(r.Warnings) == 0, r.Warnings)
	}
}

// noteLoader reads .note files.
func noteLoader(version int) *loaders.Loader {
	l := *data.Loader
	l.Name, l.Extensions, l.Version = "note", []string{".note"}, version
	return &l
}

// Any of these paths would give the model a colour, if a worker looked on its own disk.
func TestAJobReachesNoFileOfTheWorker(t *testing.T) {
	t.Parallel()
	machine := t.TempDir()
	home := filepath.Join(machine, "home")
	private := map[string]string{"above.mtl": redMTL, "home/beside.mtl": redMTL, "home/absolute.mtl": redMTL}
	writeAll(t, machine, private)
	p := projectOf(t, map[string]string{
		"a.obj": triangle("../above.mtl"), "b.obj": triangle("beside.mtl"), "c.obj": triangle(filepath.Join(home, "absolute.mtl")),
	}, cook.Options{})
	require.Len(t, p.warnings, 3)

	url := serve(t, ServerOptions{}).URL()
	worker := spawnIn(t, home, "normal", url)
	r := p.build(t, dial(t, url, Options{}))()
	require.Equal(t, fmt.Sprint(p.warnings), fmt.Sprint(r.Warnings))
	require.Subset(t, worker.rest(), []string{"a.obj", "b.obj", "c.obj"})
	require.Equal(t, private, readAll(t, machine))
}

func TestAFarmIsSentNothingPrivate(t *testing.T) {
	t.Parallel()
	const secret = "# sesame\n" + redMTL
	p := projectOf(t, map[string]string{
		"../above.mtl": secret, ".git/hidden.mtl": secret, "open.mtl": "# public\n" + redMTL,
		"a.obj": triangle("../above.mtl"), "b.obj": triangle(".git/hidden.mtl"), "c.obj": triangle("open.mtl"),
		".keys/door.lua": "open('sesame')", "d.scene": `(scene (script ".keys/door.lua"))`,
	}, cook.Options{Profile: new(profile.Editor())})
	url, worker := serve(t, ServerOptions{}).URL(), cook.NewWorker(cook.Options{})
	t.Cleanup(worker.Close)
	var sent bytes.Buffer // by one job at a time
	stop := employ(t, dial(t, url, Options{}), 1, runner{worker.Converters(), func(ctx context.Context, job cook.Job, files cook.Files) ([]byte, error) {
		sent.Write(job.Data)
		return worker.Run(ctx, job, func(ctx context.Context, request []byte) ([]byte, error) {
			answer, err := files(ctx, request)
			sent.Write(answer)
			return answer, err
		})
	}})
	c := dial(t, url, Options{})
	r := p.build(t, c)()
	stop()
	for sequence := range state(t, c, cacheConfig(0)).LastSeq {
		if entry, err := c.cache.GetMsg(t.Context(), sequence+1); err == nil {
			sent.Write(entry.Data)
		}
	}
	require.Equal(t, fmt.Sprint(p.warnings), fmt.Sprint(r.Warnings))
	require.Contains(t, sent.String(), "# public")
	require.NotContains(t, sent.String(), "sesame")
}

func TestPoisonedEntriesAreReplaced(t *testing.T) {
	t.Parallel()
	p, url := newProject(t), serve(t, ServerOptions{}).URL()
	c := dial(t, url, Options{})
	p.build(t, c)()
	// These pass the farm's own check, and only the build can tell that they are wrong.
	for sequence := range state(t, c, cacheConfig(0)).LastSeq {
		if entry, err := c.cache.GetMsg(t.Context(), sequence+1); err == nil {
			entry.Data[len(entry.Data)/2] ^= 1
			require.NoError(t, c.store(t.Context(), entry.Subject, c.pack(entry.Data)))
		}
	}
	require.Equal(t, p.sources, p.build(t, c)().Converted)
	p.isShared(t, url)
}

func TestAJobThatKeepsKillingWorkersEnds(t *testing.T) {
	waits(t)
	url := serve(t, ServerOptions{}).URL()
	for range maxAttempts + 1 {
		spawn(t, "fatal", url)
	}
	worker := cook.NewWorker(cook.Options{})
	defer worker.Close()
	c := dial(t, url, Options{})
	_, err := c.Convert(t.Context(), cook.Job{Converter: worker.Converters()[0], File: "bomb.png"}, mirror)
	require.ErrorIs(t, err, cook.ErrNoWorker)
	require.ErrorContains(t, err, "bomb.png: 3 workers were lost")
	drains(t, c)
}
