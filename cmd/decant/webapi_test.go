package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync/atomic"
	"testing"
	"time"
)

var fiveSales = []ticket{atTen(1, 30), atTen(2, 0), atTen(3, 30), atTen(4, 25), atTen(5, 1)}

func TestAnAPIIsPagedInEachWay(t *testing.T) {
	s := newShop(t, fiveSales...)
	u := s.operator(t, "api: header", "key: [n]")
	u.does("run").has("read loaded", "5 5")
	for _, source := range []string{"api: link, next: paging.next", "api: 'token?from={next}', next: paging.next", "api: 'count?page={page}'", "api: 'offset?from={offset}'"} {
		u.Write(files{"feeds/sales.yaml": apiFeed(source, "key: [n]")})
		u.does("run").has("read duplicate", "5 5")
	}
	u.does("run").has("read")
	u.does("connections", "test").has("status", "ok", "ok")
	for source, message := range map[string]string{
		"api: link":                     "write `next: paging.next`",
		"api: link, next: paging.nxet":  "write `next: paging.next`",
		"api: token, next: paging.next": "{next}",
		"api: 'count?pgae={page}'":      "records of an earlier page",
	} {
		u.Write(files{"feeds/sales.yaml": apiFeed(source, "key: [n]")})
		u.exits(exitFailed, "run").says(message)
	}
	u.edits("feeds/sales.yaml", "records: data, ", "")
	u.exits(exitFailed, "run").says("no list", "data")
}

func TestAnAPIsCursorLoadsEachRecordOnceWithoutAKey(t *testing.T) {
	s := newShop(t, slices.Concat(fiveSales, []ticket{{"9007199254740993", "2099-01-01T00:00:00Z"}, {`"x"`, "2024-03-05T10:02:00Z"}})...)
	u := s.operator(t, "api: 'header?since={cursor}', increment: {cursor: at, overlap: 10m}, cut_at: 120B, every: 1s", "")

	// The run fails after its first batch, and the next goes on without doubling that.
	s.changes(func() {
		s.instead = func(w http.ResponseWriter, r *http.Request) bool {
			if r.URL.Query().Get("from") != "4" {
				return false
			}
			_, _ = fmt.Fprint(w, "<html>Sign in")
			return true
		}
	})
	u.exits(exitFailed, "run").has("status loaded", "published 3", "failed 0").says("page 3", "not valid JSON")
	s.changes(func() {})
	u.does("run").has("loaded rejected", "3 0", "0 1")

	s.changes(func() { s.sales = append(s.sales, atTen(6, 30), atTen(7, 21)) })
	id := u.does("run").has("read loaded", "2 2").rows("id")[0]
	if since := s.requests()[0]; since != "2024-03-05T10:20:00Z" {
		t.Errorf("the API was asked for all since %q", since)
	}
	u.does("run").has("read")
	u.does("undo", id)
	u.serves()
	u.comesToSee(allSales, "n", "1 2 3 4 5 6 7 9007199254740993")
	u.edits("feeds/sales.yaml", "header?", "other?")
	u.exits(exitUsage, "run").says("doubled")
}

func TestAnAPIIsSyncedWhole(t *testing.T) {
	s := newShop(t, fiveSales...)
	u := s.operator(t, "api: header, cut_at: 1B", "key: [n]\nload: sync")
	u.does("run").has("loaded", "5")
	u.does("run").has("loaded")
	s.changes(func() { s.sales = fiveSales[1:] })
	u.does("run").has("unchanged deleted", "4 1")
	s.changes(func() { s.sales = nil })
	u.exits(exitFailed, "run").has("id status", "4 held")
	u.exits(exitFailed, "run").has("id status", "4 held")
	u.sees(allSales, "n", "2 3 4 5")
}

func TestADictionaryComesFromAnAPI(t *testing.T) {
	u := newShop(t, fiveSales...).operator(t, "api: header", "")
	u.Remove("feeds/sales.yaml")
	u.Write(files{"dictionaries/sales.yaml": "source: {connection: shop, api: header, records: data}\nkey: [n]\ncolumns: [{name: n, type: int}]"})
	u.does("run").has("loaded", "5")
	u.does("run").has("loaded")
	u.edits("dictionaries/sales.yaml", "type: int}", "type: int}, {name: till, type: int}")
	u.exits(exitFailed, "run").says("lacks", "till")
}

func TestAnAPIIsRetriedAsItAsks(t *testing.T) {
	s := newShop(t, atTen(1, 0))
	u := s.operator(t, "api: header", "")
	var times []time.Time
	s.changes(func() {
		s.instead = func(w http.ResponseWriter, _ *http.Request) bool {
			switch times = append(times, time.Now()); len(times) {
			case 1:
				w.Header().Set("Retry-After", "1")
				w.WriteHeader(http.StatusTooManyRequests)
			case 2:
				w.Header().Set("Content-Length", "100")
				_, _ = fmt.Fprint(w, `{"data": [`)
			}
			return len(times) <= 2
		}
	})
	u.does("run").has("loaded", "1")
	answers := func(status int, after string) {
		s.changes(func() {
			s.instead = func(w http.ResponseWriter, _ *http.Request) bool {
				w.Header().Set("Retry-After", after)
				w.WriteHeader(status)
				return true
			}
		})
	}
	answers(http.StatusServiceUnavailable, "0")
	if len(times) != 3 || times[1].Sub(times[0]) < time.Second {
		t.Errorf("the requests came at %v", times)
	}
	u.exits(exitFailed, "run").says("503")
	if len(s.requests()) != 5 {
		t.Errorf("%d tries, want 5", len(s.requests()))
	}
	s.changes(func() {})
	t.Setenv("SHOP_TOKEN", "stale")
	u.exits(exitFailed, "run").says("401").hides("stale", "hush")
	answers(http.StatusTooManyRequests, time.Now().Add(time.Hour).UTC().Format(http.TimeFormat))
	u.exits(exitFailed, "run").says("no request before")
	u.exits(exitFailed, "run").says("no request before")
	if len(s.requests()) != 1 {
		t.Errorf("%d requests within the hour, want 1", len(s.requests()))
	}
}

func TestAnAPICannotLeadToAnotherHostOrPastALimit(t *testing.T) {
	var reached atomic.Bool
	other := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { reached.Store(true) }))
	defer other.Close()
	s := newShop(t)
	u := s.operator(t, "api: link, next: next", "")
	for message, answer := range map[string]http.HandlerFunc{
		"a redirect leads to " + other.URL: func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, other.URL, http.StatusFound) },
		"a link leads to " + other.URL: func(w http.ResponseWriter, _ *http.Request) {
			_, _ = fmt.Fprintf(w, `{"data": [], "next": %q}`, other.URL)
		},
		"read already": func(w http.ResponseWriter, _ *http.Request) {
			_, _ = fmt.Fprint(w, `{"data": [{}], "next": "/v1/link"}`)
		},
		`something at "error"`: func(w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprint(w, `{"data": null, "error": "busy"}`) },
		"limit of 32 MiB":      func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(make([]byte, 33<<20)) },
	} {
		s.changes(func() {
			s.instead = func(w http.ResponseWriter, r *http.Request) bool { answer(w, r); return true }
		})
		u.exits(exitFailed, "run").says(message).hides("hush", "sesame")
	}
	if reached.Load() {
		t.Error("the other host got a request")
	}
}

func TestAPolledSourcesFaultsAreNamed(t *testing.T) {
	u := newShop(t).operator(t, "api: sales", "")
	for source, message := range map[string]string{
		"api: 'https://elsewhere.invalid/sales'":   "below the connection's url",
		"api: 'sales?p={pgae}'":                    "{page}",
		"api: sales, increment: {cursor: at}":      "go together",
		"api: 'sales?after={next}'":                "needs `next`",
		"api: sales, index: sales":                 "of one kind",
		"index: sales, page_size: 10001":           "from 1 to 10000",
		"index: sales, increment: log":             "can have a cursor",
		"index: sales, increment: {cursor: whose}": "masked",
	} {
		u.Write(files{"feeds/sales.yaml": "source: {connection: shop, " + source + "}\ncolumns: [{name: whose, from: card, type: string, mask: card}]"})
		u.exits(exitUsage, "validate").says("feeds/sales.yaml:1", message)
	}
}
