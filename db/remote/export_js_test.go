package remote

import (
	"net/http"
	"testing"
)

var realTransport = newTransport

// An httptest server is on Go's simulated network, which under node is where Go's transport goes.
func init() { newTransport = func() http.RoundTripper { return &http.Transport{} } }

// UseFetch has one test's requests go out as a program's do.
func UseFetch(t *testing.T) {
	simulated := newTransport
	newTransport = realTransport
	t.Cleanup(func() { newTransport = simulated })
}
