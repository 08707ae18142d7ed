//go:build !js

package remote

import (
	"net/http"
	"net/url"
	"time"
)

func parseAddress(address string) (*url.URL, error) { return url.Parse(address) }

// newTransport returns one whose connections nobody else is using, so that Close can end them.
func newTransport() http.RoundTripper {
	const connections = 8 // more than a database has readers
	return &http.Transport{
		Proxy: http.ProxyFromEnvironment, ForceAttemptHTTP2: true,
		MaxIdleConnsPerHost: connections, IdleConnTimeout: 90 * time.Second,
	}
}
