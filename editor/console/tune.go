package console

import (
	"context"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/quarry/quarry/profile"
)

// tuneCommands show a setting, having first changed it if they are given a value.
func (c *Console) tuneCommands() []Command {
	return []Command{
		{"cache", "[SIZE...]", "Show or set the memory above which cached assets are evicted, such as 64MiB.", c.cache, nil},
		{"streaming", "[on|off]", "Show, resume or pause loading in the background.", c.streaming, oneOf("on", "off")},
		{"threads", "[N|all]", "Show or set how many threads may decode at once.", c.threads, oneOf("all")},
	}
}

func (c *Console) cache(_ context.Context, w io.Writer, args []string) error {
	if len(args) > 0 {
		var budget profile.Bytes
		if err := budget.UnmarshalText([]byte(strings.Join(args, " "))); err != nil {
			return err
		}
		c.d.SetBudget(int64(budget))
	}
	m := c.d.Metrics()
	fmt.Fprintf(w, "cache size %s, with %s in memory\n", size(m.Budget), size(m.Bytes))
	return nil
}

func (c *Console) streaming(_ context.Context, w io.Writer, args []string) error {
	return toggle(w, "streaming", args, c.d.Streaming, c.d.SetStreaming)
}

func toggle(w io.Writer, setting string, args []string, get func() bool, set func(bool)) error {
	if len(args) > 0 {
		on := strings.EqualFold(args[0], "on")
		if !on && !strings.EqualFold(args[0], "off") {
			return fmt.Errorf("%s is on or off, not %q", setting, args[0])
		}
		set(on)
	}
	fmt.Fprintln(w, setting, onOff(get()))
	return nil
}

func onOff(on bool) string {
	if on {
		return "on"
	}
	return "off"
}

func (c *Console) threads(_ context.Context, w io.Writer, args []string) error {
	if len(args) > 0 {
		n, err := strconv.Atoi(args[0])
		if (err != nil || n < 1) && !strings.EqualFold(args[0], "all") {
			return fmt.Errorf("the thread count is a number from 1 up, or all, not %q", args[0])
		}
		c.d.Jobs().SetStreamers(n)
	}
	fmt.Fprintln(w, "threads", c.threadCount())
	return nil
}

func (c *Console) threadCount() string {
	all := c.d.Jobs().Workers()
	return fmt.Sprintf("%d of %d", min(c.d.Jobs().Streamers(), all), all)
}
