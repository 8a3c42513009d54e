package main

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"time"

	"github.com/decant-etl/decant/internal/project"
)

// pagesInARun is the stated limit, which a reader can only find passed by reading that many.
const pagesInARun = 100_000

// limitsOfPages has a feed read an API whose answers do not end.
func (b *bench) limitsOfPages(ctx context.Context, s *site) error {
	long := repeated("[", `{"id": 1, "note": "x"},`, farPast, "{}]")
	var lastPage atomic.Pointer[time.Time]
	// Errors in writing are the reader's hanging up.
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch page := r.FormValue("page"); r.URL.Path {
		case "/long":
			_ = long(w)
		case "/packed":
			w.Header().Set("Content-Encoding", "gzip")
			_ = gzipped(long)(w)
		case "/busy":
			w.Header().Set("Retry-After", "86400")
			w.WriteHeader(http.StatusTooManyRequests)
		case "/endless":
			if page == fmt.Sprint(pagesInARun) {
				lastPage.Store(new(time.Now()))
			}
			_, _ = fmt.Fprintf(w, `[{"id": %s}]`, page)
		case "/keyless":
			_, _ = fmt.Fprintf(w, `[%s{}]`, strings.Repeat(`{"id": `+page+`},`, 50_000))
		default:
			http.Redirect(w, r, r.URL.Path+"x", http.StatusFound)
		}
	}))
	defer api.Close()
	for i, c := range []struct{ what, path, says string }{
		{"API: a page of 512 MiB", "long", "32 MiB"},
		{"API: the same in gzip", "packed", "32 MiB"},
		{"API: redirects without end", "away", "redirect"},
		{"API: a wait of a day", "busy", "no request before"},
		{"API: records without key or end", "keyless?page={page}", "more than the 1000000 records"},
		{"API: pages without end, from the 100,000th", "endless?page={page}", "at most 100000 pages"},
	} {
		feed := fmt.Sprint("f", i)
		if err := s.write(map[string]string{
			project.File:              fmt.Sprintf("name: bench\nconnections: {api: {url: %q}}", api.URL),
			"feeds/" + feed + ".yaml": "source: {connection: api, api: '" + c.path + "'}" + limitColumns,
		}); err != nil {
			return err
		}
		got := s.attempt(ctx, "run", feed)
		if passed := lastPage.Swap(nil); passed != nil {
			b.note("API: reading 100,000 pages", []float64{got.seconds}, "s")
			got.seconds = time.Since(*passed).Seconds()
		}
		b.refused(c.what, c.says, got)
	}
	if err := s.write(map[string]string{"feeds/big.yaml": "source: {connection: api, index: a, page_size: 1000000000}" + limitColumns}); err != nil {
		return err
	}
	b.refused("search: a billion documents a page", "from 1 to 10000", s.attempt(ctx, "run", "big"))
	return nil
}
