package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync"
	"testing"
)

// shop is an API with two sales to a page, which it pages in every way at once, each under its own path.
type shop struct {
	*httptest.Server
	sync.Mutex
	sales []ticket
	asked []string
	// instead, if it returns true, has answered the request.
	instead func(w http.ResponseWriter, r *http.Request) bool
}

type ticket struct{ n, at string }

func newShop(t *testing.T, sales ...ticket) *shop {
	s := &shop{sales: sales}
	s.Server = httptest.NewServer(s)
	t.Cleanup(s.Close)
	return s
}

func (s *shop) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.Lock()
	defer s.Unlock()
	query := r.URL.Query()
	s.asked = append(s.asked, query.Get("since"))
	if s.instead != nil && s.instead(w, r) {
		return
	} else if r.Header.Get("Authorization") != "Bearer sesame" || query.Get("key") != "hush" {
		http.Error(w, "who is "+r.Header.Get("Authorization"), http.StatusUnauthorized)
		return
	}
	var items []string
	for _, one := range s.sales {
		if one.at >= query.Get("since") {
			items = append(items, fmt.Sprintf(`{"n": %s, "meta": {"at": %q}}`, one.n, one.at))
		}
	}
	from, _ := strconv.Atoi(query.Get("from"))
	if page, err := strconv.Atoi(query.Get("page")); err == nil {
		from = 2 * (page - 1)
	}
	from, to, next := min(from, len(items)), min(from+2, len(items)), "null"
	query.Set("from", strconv.Itoa(to))
	query.Del("key")
	switch link := r.URL.Path + "?" + query.Encode(); {
	case to == len(items):
	case r.URL.Path == "/v1/header":
		w.Header().Set("Link", fmt.Sprintf(`</first>; rel="first", <%s%s>; rel="next"`, s.URL, link))
	case r.URL.Path == "/v1/link":
		next = strconv.Quote(link)
	case r.URL.Path == "/v1/token":
		next = strconv.Itoa(to)
	}
	_, _ = fmt.Fprintf(w, `{"data": [%s], "paging": {"next": %s}}`, strings.Join(items[from:to], ","), next)
}

func (s *shop) changes(change func()) {
	s.Lock()
	defer s.Unlock()
	s.asked, s.instead = nil, nil
	change()
}

func (s *shop) requests() []string {
	s.Lock()
	defer s.Unlock()
	return s.asked
}

func apiFeed(source, more string) string {
	return "source: {connection: shop, records: data, " + source + "}\ncolumns: [{name: n, type: int}, {name: at, from: meta.at, type: datetime}]\ntime: at\n" + more
}

func (s *shop) connection() string {
	return fmt.Sprintf("shop: {url: '%s/v1?key=hush', headers: {Authorization: 'Bearer ${SHOP_TOKEN}'}}", s.URL)
}

func (s *shop) operator(t *testing.T, source, more string) *operator {
	t.Setenv("SHOP_TOKEN", "sesame")
	return newOperator(t, files{
		"decant.yaml":      "connections: {" + s.connection() + "}",
		"feeds/sales.yaml": apiFeed(source, more),
	})
}

func atTen(n, minute int) ticket {
	return ticket{strconv.Itoa(n), fmt.Sprintf("2024-03-05T10:%02d:00Z", minute)}
}
