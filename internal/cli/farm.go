package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"

	"github.com/quarry/quarry/cook/farm"
	"github.com/quarry/quarry/profile"
)

type farmCommand struct {
	Listen     string        `placeholder:"HOST:PORT" help:"Where to listen (default 127.0.0.1:4222). Any host but loopback needs credentials. Port 0 picks a free one."`
	Dir        string        `placeholder:"DIR" help:"Where the shared cache and the queue are kept. The default is quarry-farm in the user's cache folder."`
	CacheLimit profile.Bytes `default:"10GiB" placeholder:"SIZE" help:"The most that the shared cache holds (default 10GiB). The oldest entries make room."`
	secretFlags
	TLSCert string `name:"tls-cert" placeholder:"FILE" help:"The farm's certificate. With one, clients must use TLS."`
	TLSKey  string `name:"tls-key" placeholder:"FILE" help:"Its key."`
	TLSCA   string `name:"tls-ca" placeholder:"FILE" help:"Admit only clients with a certificate from this authority."`
}

func (*farmCommand) Help() string {
	return `It runs until it is interrupted. Examples:

	quarry farm
	quarry farm --listen 0.0.0.0:4222 --farm-token-file token --tls-cert farm.pem --tls-key farm.key`
}

func (c *farmCommand) Run(in *invocation) error {
	options, err := c.options()
	if err != nil {
		return err
	}
	log := in.startLog()
	options.Warn = log.warn
	server, err := farm.Serve(in.ctx, options)
	if errors.Is(err, farm.ErrOpen) {
		return usageError{fmt.Errorf("--listen %w: set $QUARRY_FARM_TOKEN, or give --farm-token-file, --farm-user or --tls-ca", err)}
	}
	if err != nil {
		return err
	}
	defer server.Close()
	result := struct {
		URL string `json:"url"`
		Dir string `json:"dir"`
	}{server.URL(), options.Dir}
	if err := in.print(result, func(w io.Writer) { fmt.Fprintf(w, "serving %s\n", result.URL) }); err != nil {
		return err
	}
	<-in.ctx.Done()
	return nil
}

func (c *farmCommand) options() (farm.ServerOptions, error) {
	o := farm.ServerOptions{Address: c.Listen, Dir: c.Dir, CacheLimit: int64(c.CacheLimit)}
	if o.CacheLimit == 0 {
		return o, usageError{errors.New("--cache-limit: it must be more than nothing")}
	}
	if o.Dir == "" {
		home, err := os.UserCacheDir()
		if err != nil {
			return o, fmt.Errorf("%w: give --dir", err)
		}
		o.Dir = filepath.Join(home, "quarry-farm")
	}
	var err error
	o.Credentials, err = c.secrets()
	o.CertFile, o.KeyFile, o.CAFile = c.TLSCert, c.TLSKey, c.TLSCA
	return o, err
}

// A serviceLog writes the messages of a command that runs until it is interrupted.
// It is safe for concurrent use.
type serviceLog struct {
	mu sync.Mutex
	in *invocation
}

func (in *invocation) startLog() *serviceLog {
	in.progress.stop()
	return &serviceLog{in: in}
}

func (l *serviceLog) say(prefix string, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.in.say(prefix, err)
}

func (l *serviceLog) warn(err error) { l.say("warning: ", err) }
