package cli

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"
	"sync"

	"github.com/quarry/quarry/cook"
	"github.com/quarry/quarry/cook/farm"
)

// secretFlags say where the secrets are. No flag takes one itself, since a command line
// shows in process lists and build logs.
type secretFlags struct {
	FarmTokenFile    string `placeholder:"FILE" help:"A file with the farm's token. The default is the token in $$QUARRY_FARM_TOKEN."`
	FarmUser         string `placeholder:"NAME" env:"QUARRY_FARM_USER" help:"The farm's user, in place of a token."`
	FarmPasswordFile string `placeholder:"FILE" help:"A file with that user's password. The default is the password in $$QUARRY_FARM_PASSWORD."`
}

func (f *secretFlags) secrets() (farm.Credentials, error) {
	token, tokenErr := secret(f.FarmTokenFile, "QUARRY_FARM_TOKEN")
	password, passwordErr := secret(f.FarmPasswordFile, "QUARRY_FARM_PASSWORD")
	return farm.Credentials{Token: token, User: f.FarmUser, Password: password}, errors.Join(tokenErr, passwordErr)
}

// secret returns what a file holds, or if none is named, what a variable does.
func secret(file, variable string) (string, error) {
	if file == "" {
		return strings.TrimSpace(os.Getenv(variable)), nil
	}
	data, err := os.ReadFile(file)
	if err != nil {
		return "", about(file, err)
	}
	text := strings.TrimSpace(strings.TrimPrefix(string(data), "\uFEFF"))
	if text == "" {
		return "", about(file, errors.New("it is empty"))
	}
	return text, nil
}

// farmFlags say how to join a farm.
type farmFlags struct {
	Farm string `placeholder:"URL" help:"The build farm, such as nats://host:4222 or tls://host:4222."`
	secretFlags
	FarmCreds string `placeholder:"FILE" env:"QUARRY_FARM_CREDS" help:"A NATS .creds file, or an NKey seed."`
	FarmCA    string `name:"farm-ca" placeholder:"FILE" env:"QUARRY_FARM_CA" help:"The authority of the farm's TLS certificate, if the system does not know it."`
	FarmCert  string `placeholder:"FILE" env:"QUARRY_FARM_CERT" help:"A TLS client certificate."`
	FarmKey   string `placeholder:"FILE" env:"QUARRY_FARM_KEY" help:"Its key."`
}

func (f *farmFlags) dial(ctx context.Context, warn func(error)) (*farm.Client, error) {
	c, err := f.secrets()
	if err != nil {
		return nil, err
	}
	c.File, c.CAFile, c.CertFile, c.KeyFile = f.FarmCreds, f.FarmCA, f.FarmCert, f.FarmKey
	client, err := farm.Dial(ctx, f.Farm, farm.Options{Credentials: c, Warn: warn})
	if errors.Is(err, farm.ErrRefused) {
		err = fmt.Errorf("%w; set $QUARRY_FARM_TOKEN, or see the --farm flags in --help", err)
	} else if errors.As(err, new(*tls.CertificateVerificationError)) {
		err = fmt.Errorf("%w with --farm-ca", err)
	}
	return client, err
}

// join gives a build the farm, if one is named and can be reached. A wrong setting is an
// error, since it will not mend itself. Leave disconnects, and adds the farm's warnings.
func (f *farmFlags) join(ctx context.Context, o *cook.Options) (leave func(*cook.Report), err error) {
	if f.Farm == "" {
		return func(*cook.Report) {}, nil
	}
	var mu sync.Mutex
	var warnings []error
	warn := func(err error) {
		mu.Lock()
		defer mu.Unlock()
		warnings = append(warnings, err)
	}
	client, err := f.dial(ctx, warn)
	switch {
	case errors.Is(err, farm.ErrUnreachable):
		warn(fmt.Errorf("%w; building locally", err))
	case err != nil:
		return nil, err
	default:
		o.Farm = client
	}
	return func(r *cook.Report) {
		if client != nil {
			client.Close()
		}
		mu.Lock()
		defer mu.Unlock()
		r.Warnings = append(warnings, r.Warnings...)
	}, nil
}

// A masked error hides the credentials of any URL that it quotes, as the parser's errors
// do with an argument that is out of place.
type masked struct{ error }

func (e masked) Error() string {
	return regexp.MustCompile(`(?s)://.*@`).ReplaceAllString(e.error.Error(), "://***@")
}

func (e masked) Unwrap() error { return e.error }
