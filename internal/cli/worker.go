package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"time"

	"github.com/quarry/quarry/cook"
	"github.com/quarry/quarry/cook/farm"
	"github.com/quarry/quarry/internal/names"
)

type workerCommand struct {
	Jobs uint16 `short:"j" placeholder:"N" help:"How many conversions run at once. The default is one for each CPU."`
	machineFlags
	farmFlags
}

func (*workerCommand) Help() string {
	return `It runs until it is interrupted, and needs none of a project's files. Examples:

	quarry worker --farm nats://127.0.0.1:4222
	quarry worker --farm tls://farm.example:4222 --farm-token-file token --jobs 8`
}

func (c *workerCommand) Run(in *invocation) error {
	if c.Farm == "" {
		return usageError{errors.New("missing flags: --farm=URL")}
	}
	log := in.startLog()
	client, err := c.dial(in.ctx, log.warn)
	if err != nil {
		return err
	}
	defer client.Close()
	jobs := cmp.Or(int(c.Jobs), runtime.GOMAXPROCS(0))
	options := cook.Options{Jobs: jobs, Loaders: in.Loaders, Registry: in.Registry}
	if err := c.equip(in, &options); err != nil {
		return err
	}
	worker := cook.NewWorker(options)
	defer worker.Close()

	result := struct {
		URL        string   `json:"url"`
		Jobs       int      `json:"jobs"`
		Converters []string `json:"converters"`
	}{client.Address(), jobs, worker.Converters()}
	return client.Work(in.ctx, loggedWorker{worker, log}, farm.WorkOptions{Jobs: jobs, Ready: func() {
		log.warn(in.print(result, func(w io.Writer) {
			fmt.Fprintf(w, "working for %s with %s, %s at once\n", result.URL, count(len(result.Converters), "converter"), count(jobs, "job"))
		}))
	}})
}

// A loggedWorker writes a line for each job.
type loggedWorker struct {
	*cook.Worker
	log *serviceLog
}

func (w loggedWorker) Run(ctx context.Context, job cook.Job, files cook.Files) ([]byte, error) {
	began, file := time.Now(), names.Printable(job.File)
	result, err := w.Worker.Run(ctx, job, files)
	switch {
	case ctx.Err() != nil:
		w.log.say("", fmt.Errorf("%s: dropped", file))
	case err != nil:
		w.log.warn(fmt.Errorf("%s: %w", file, err))
	default:
		w.log.say("", fmt.Errorf("%s: %s in %.2f s", file, size(int64(len(result))), time.Since(began).Seconds()))
	}
	return result, err
}
