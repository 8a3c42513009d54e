package main

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path/filepath"
	"strings"
	"sync"

	"github.com/decant-etl/decant/internal/testenv/servers"
)

// poorLink passes HTTPS on to head office. It can break off in the middle of a piece, and alter one.
type poorLink struct {
	mu sync.Mutex
	// left is how many more requests get through, or negative for all.
	left   int
	garble bool
	passed []string
}

func (l *poorLink) set(left int, garble bool) (passed []string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	passed, l.passed, l.left, l.garble = l.passed, nil, left, garble
	return passed
}

// to gives the keys of a connection that goes over the link.
func (l *poorLink) to(s *serving, certificate servers.Certificate, caFile string) string {
	target, _ := url.Parse(s.url)
	proxy := httputil.NewSingleHostReverseProxy(target)
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		l.mu.Lock()
		defer l.mu.Unlock()
		if l.left == 0 {
			_, _ = io.CopyN(io.Discard, r.Body, 1000)
			panic(http.ErrAbortHandler)
		}
		l.left--
		if l.garble {
			body, _ := io.ReadAll(r.Body)
			body[len(body)/2] ^= 1
			r.Body = io.NopCloser(strings.NewReader(string(body)))
		}
		l.passed = append(l.passed, strings.TrimPrefix(filepath.Ext(r.URL.Path), "."))
		proxy.ServeHTTP(w, r)
	}))
	var err error
	if server.TLS, err = certificate.Config(); err != nil {
		s.t.Fatal(err)
	}
	server.StartTLS()
	s.t.Cleanup(server.Close)
	return fmt.Sprintf("url: %q, ca_file: %q", server.URL, caFile)
}
