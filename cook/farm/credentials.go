package farm

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net/url"
	"os"
	"slices"
	"strings"

	"github.com/nats-io/nats.go"
)

// Credentials say who a client is and whom it trusts, or whom a server admits.
type Credentials struct {
	// A token, or a user and a password. Those in a URL take their place.
	Token, User, Password string
	// File is a NATS .creds file, or holds an NKey seed. It is for clients only.
	File string

	// CertFile and KeyFile are one's own TLS certificate and its key, in PEM.
	CertFile, KeyFile string
	// CAFile has the authorities that the other side's certificate must come from. A
	// client's default is the system's; a server's is to ask for no certificate.
	CAFile string
}

// errURL does not quote the URL: where its secret lies is just what is unclear.
var errURL = errors.New("the farm's URL is not like nats://HOST:PORT or tls://HOST:PORT; in a password, write punctuation as %XX")

// takeFrom moves the credentials in a list of URLs to c, and returns the rest.
func (c *Credentials) takeFrom(list string) (string, error) {
	urls := strings.Split(list, ",")
	for i, text := range urls {
		if text = strings.TrimSpace(text); !strings.Contains(text, "://") {
			text = "nats://" + text
		}
		u, err := url.Parse(text)
		if err != nil || u.Hostname() == "" || !slices.Contains([]string{"nats", "tls", "ws", "wss"}, u.Scheme) ||
			strings.Trim(u.Path, "/")+u.RawQuery+u.Fragment != "" ||
			i == 0 && u.User == nil && strings.Contains(list, "@") { // a comma has cut a secret in two
			return "", errURL
		}
		if password, ok := u.User.Password(); ok {
			c.Token, c.User, c.Password = "", u.User.Username(), password
		} else if u.User != nil {
			c.Token, c.User, c.Password = u.User.Username(), "", ""
		}
		urls[i] = u.Scheme + "://" + u.Host
	}
	return strings.Join(urls, ","), nil
}

func (c *Credentials) check() error {
	switch {
	case (c.User == "") != (c.Password == ""):
		return errors.New("a user and a password go together: give both")
	case c.User != "" && c.Token != "":
		return errors.New("there is both a token and a user: give one")
	case (c.CertFile == "") != (c.KeyFile == ""):
		return errors.New("a certificate and its key go together: give both")
	}
	return nil
}

func (c *Credentials) clientOptions() ([]nats.Option, error) {
	if err := c.check(); err != nil {
		return nil, err
	}
	options := []nats.Option{nats.Token(c.Token), nats.UserInfo(c.User, c.Password)}
	if c.File != "" {
		option, err := signer(c.File)
		if err != nil {
			return nil, err
		}
		options = append(options, option)
	}
	if c.CAFile == "" && c.CertFile == "" {
		return options, nil
	}
	config, err := c.tlsConfig()
	return append(options, nats.Secure(config)), err
}

// signer returns the option that signs in with a .creds file or an NKey seed.
func signer(file string) (nats.Option, error) {
	text, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	seed, err := nats.NkeyOptionFromSeed(file)
	switch {
	case err != nil:
		return nil, fmt.Errorf("%s: it is neither a NATS .creds file nor a user's NKey seed", file)
	case strings.Contains(string(text), "BEGIN NATS USER JWT"):
		return nats.UserCredentials(file), nil
	}
	return seed, nil
}

// tlsConfig returns the settings for either side of a connection.
func (c *Credentials) tlsConfig() (*tls.Config, error) {
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	if c.CertFile != "" {
		own, err := tls.LoadX509KeyPair(c.CertFile, c.KeyFile)
		if err != nil {
			return nil, fmt.Errorf("%s and %s: %w", c.CertFile, c.KeyFile, err)
		}
		config.Certificates = []tls.Certificate{own}
	}
	if c.CAFile != "" {
		text, err := os.ReadFile(c.CAFile)
		if err != nil {
			return nil, err
		}
		trusted := x509.NewCertPool()
		if !trusted.AppendCertsFromPEM(text) {
			return nil, fmt.Errorf("%s: it holds no PEM certificate", c.CAFile)
		}
		config.RootCAs, config.ClientCAs, config.ClientAuth = trusted, trusted, tls.RequireAndVerifyClientCert
	}
	return config, nil
}
