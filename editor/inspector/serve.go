package inspector

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"image/png"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/quarry/quarry/db"
	"github.com/quarry/quarry/handle"
)

// routes are by the "ask" parameter, so that the page needs only one path.
var routes = map[string]func(*Inspector, *http.Request) (any, error){
	"status":  (*Inspector).status,
	"assets":  (*Inspector).table,
	"treemap": (*Inspector).treemap,
	"preview": (*Inspector).preview,
	"asset":   (*Inspector).asset,
	"holders": (*Inspector).holders,
	"tree":    (*Inspector).tree,
	"node":    (*Inspector).node,
	"find":    (*Inspector).find,
}

// ServeHTTP serves the page, and the data that it asks for.
func (in *Inspector) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	header := w.Header()
	header.Set("Content-Security-Policy", page().policy)
	header.Set("Cross-Origin-Resource-Policy", "same-origin")
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Cache-Control", "no-store")
	if err := in.admit(r); err != nil {
		http.Error(w, err.Error(), http.StatusForbidden)
		return
	}
	if r.Method != http.MethodGet && r.Method != http.MethodHead {
		header.Set("Allow", "GET, HEAD")
		http.Error(w, "the inspector changes nothing", http.StatusMethodNotAllowed)
		return
	}
	contentType, body, err := in.respond(r)
	if err != nil {
		http.Error(w, err.Error(), statusOf(err))
		return
	}
	header.Set("Content-Type", contentType)
	_, _ = w.Write(body) // the browser may have lost interest
}

func (in *Inspector) respond(r *http.Request) (contentType string, body []byte, err error) {
	question := r.FormValue("ask")
	if question == "" {
		return "text/html; charset=utf-8", page().html, nil
	}
	if routes[question] == nil {
		return "", nil, badRequest{fmt.Errorf("there is no question %q", question)}
	}
	answer, err := routes[question](in, r)
	if err != nil {
		return "", nil, err
	}
	if picture, ok := answer.(image.Image); ok {
		var file bytes.Buffer
		err = png.Encode(&file, picture)
		return "image/png", file.Bytes(), err
	}
	body, err = json.Marshal(answer)
	return "application/json", body, err
}

// admit keeps out other machines, other sites' pages, and a site whose name has been
// made to lead to this machine.
func (in *Inspector) admit(r *http.Request) error {
	host := (&url.URL{Host: r.Host}).Hostname()
	peer, _, err := net.SplitHostPort(r.RemoteAddr) // a Unix socket has none
	switch site := r.Header.Get("Sec-Fetch-Site"); {
	case err == nil && !isLoopback(peer) && len(in.options.Hosts) == 0:
		return errors.New("the inspector serves only its own machine, unless it is given hosts")
	case !isLoopback(host) && !slices.ContainsFunc(in.options.Hosts, func(h string) bool { return strings.EqualFold(h, host) }):
		return fmt.Errorf("%q is not one of the inspector's hosts", host)
	case r.URL.Query().Has("ask") && (site == "cross-site" || site == "same-site"):
		return errors.New("the inspector answers only its own page")
	}
	return nil
}

func isLoopback(host string) bool {
	address, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || (err == nil && address.IsLoopback())
}

type badRequest struct{ error }

func statusOf(err error) int {
	switch {
	case errors.As(err, new(badRequest)):
		return http.StatusBadRequest
	case errors.Is(err, db.ErrNotFound), errors.Is(err, db.ErrStale):
		return http.StatusNotFound
	case errors.Is(err, errIdle), errors.Is(err, db.ErrClosed):
		return http.StatusServiceUnavailable
	}
	return http.StatusUnprocessableEntity
}

// number returns a parameter within 0 and most. One that is not a number is 0.
func number(r *http.Request, name string, most int) int {
	n, _ := strconv.Atoi(r.FormValue(name))
	return min(max(n, 0), most)
}

func assetID(r *http.Request) (handle.ID, error) {
	id, err := handle.ParseID(r.FormValue("id"))
	if err != nil {
		return id, badRequest{err}
	}
	return id, nil
}
