// Package webapi polls a paged JSON API.
package webapi

import (
	"cmp"
	"context"
	"fmt"
	"hash/maphash"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/decant-etl/decant/ingest"
	"github.com/decant-etl/decant/ingest/internal/notation"
	"github.com/decant-etl/decant/ingest/internal/poll"
	"github.com/decant-etl/decant/ingest/internal/web"
	"github.com/decant-etl/decant/ingest/pull"
	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project"
)

// maxPages ends a run on an API that never has a last page.
const maxPages = 100_000

// api is one run's walk through the pages.
type api struct {
	poll     *poll.Poll
	client   *web.Client
	settings *project.Source
	template *url.URL
	cursor   []string

	// upcoming is the next page's address, or nil after the last.
	upcoming *url.URL
	pages    int
	// given counts the records of all pages so far, and line those taken of the latest.
	given, line int
	records     []jsontext.Value
	// seen has the hashes of the pages' addresses and of their records, by which a circle is noticed.
	seen map[uint64]bool
	seed maphash.Seed
}

// Open sends no request yet.
func Open(ctx context.Context, r pull.Request) (pull.Source, error) {
	a := &api{settings: &r.Feed.Source, cursor: notation.Steps(r.Feed.CursorField()), seen: map[uint64]bool{}, seed: maphash.MakeSeed()}
	var err error
	if a.template, err = url.Parse(a.settings.API); err != nil {
		return nil, err
	}
	if a.poll, err = poll.Begin(ctx, r, a.template.Path); err != nil {
		return nil, err
	}
	if a.client, err = web.Open(r.Project, a.settings.Connection, a.settings.Timeout); err != nil {
		return nil, err
	}
	a.upcoming = a.fill("")
	return a, nil
}

func (a *api) Name() string { return "api " + a.template.Path }
func (a *api) Close()       { a.client.Close() }

func (a *api) Status(ctx context.Context) (string, error) { return a.poll.Status(), a.turnPage(ctx) }

func (a *api) Read(ctx context.Context, emit func(*ingest.Message) error) (pull.End, error) {
	return a.poll.Read(ctx, a.next, emit)
}

func (a *api) next(ctx context.Context) (*poll.Record, error) {
	for a.line == len(a.records) {
		if a.upcoming == nil {
			return nil, nil
		}
		if err := a.turnPage(ctx); err != nil {
			return nil, fmt.Errorf("page %d: %w", a.pages, err)
		}
	}
	text := a.records[a.line]
	a.line++
	record := &poll.Record{Message: ingest.Message{From: fmt.Sprint("page ", a.pages), Line: int64(a.line), Body: text, Item: true}}
	if len(a.cursor) > 0 {
		record.Cursor = a.cursorOf(text)
	}
	return record, nil
}

func (a *api) cursorOf(record jsontext.Value) poll.Cursor {
	return poll.ParseCursor(textOf(valueAt(record, a.cursor)), a.poll.Feed.Zone)
}

// leadsOn tells whether the next run would start further on, and get what follows this page.
func (a *api) leadsOn(p *page) bool {
	if !strings.Contains(a.settings.API, project.CursorPlace) || len(p.records) == 0 {
		return false
	}
	cursors := make([]poll.Cursor, len(p.records))
	for i, record := range p.records {
		cursors[i] = a.cursorOf(record)
	}
	low, err := cursors[len(cursors)-1].Less(a.poll.Feed)
	return err == nil && low.Value > cursors[0].Value && slices.IsSortedFunc(cursors, func(a, b poll.Cursor) int { return cmp.Compare(a.Value, b.Value) })
}

// fill makes the next page's address from the feed's. A parameter whose placeholder has no value yet is left out.
func (a *api) fill(token string) *url.URL {
	cursor := a.poll.From().Text(a.poll.Feed.Zone)
	places := strings.NewReplacer(project.CursorPlace, cursor, project.NextPlace, token,
		project.PagePlace, strconv.Itoa(a.pages+1), project.Page0Place, strconv.Itoa(a.pages), project.OffsetPlace, strconv.Itoa(a.given))
	parameters := url.Values{}
	for name, values := range a.template.Query() {
		for _, value := range values {
			if (cursor != "" || !strings.Contains(value, project.CursorPlace)) && (token != "" || !strings.Contains(value, project.NextPlace)) {
				parameters.Add(name, places.Replace(value))
			}
		}
	}
	return a.client.At(a.template.EscapedPath(), parameters)
}

func (a *api) turnPage(ctx context.Context) error {
	if a.pages++; a.pages > maxPages {
		return message.Error("webapi.too_many_pages", "limit", maxPages)
	}
	a.firstSight([]byte(a.upcoming.String()))
	answer, err := a.client.Do(ctx, http.MethodGet, a.upcoming, nil)
	if err != nil {
		return err
	}
	page, err := readPage(answer, a.settings.Records)
	if err != nil {
		return err
	}
	a.records, a.line, a.given = page.records, 0, a.given+len(page.records)
	if len(page.records) > 0 && a.settings.Counted() && !a.firstSight(page.list) {
		return message.Error("webapi.page_repeated")
	}
	if a.upcoming, err = a.after(page); err != nil || a.upcoming == nil || a.firstSight([]byte(a.upcoming.String())) {
		return err
	}
	// Some APIs say that they have no more by an empty page that names itself.
	a.upcoming = nil
	if len(page.records) > 0 {
		return message.Error("webapi.next_page_repeated")
	}
	return nil
}

func (a *api) firstSight(text []byte) bool {
	hash := maphash.Bytes(a.seed, text)
	first := !a.seen[hash]
	a.seen[hash] = true
	return first
}

// after is the address of the page that follows, or nil.
func (a *api) after(p *page) (*url.URL, error) {
	if a.settings.Counted() {
		if len(p.records) == 0 {
			return nil, nil
		}
		return a.fill(""), nil
	}
	next := p.nextLink()
	if a.settings.Next != "" {
		next = textOf(valueAt(p.Body, notation.Steps(a.settings.Next)))
	}
	switch {
	case next == "" && a.leadsOn(p):
		return nil, p.checkLast(a.settings.Next)
	case next == "":
		return nil, cmp.Or(p.checkLast(a.settings.Next), p.checkComplete())
	case strings.Contains(a.settings.API, project.NextPlace):
		return a.fill(next), nil
	}
	link, err := p.URL.Parse(next)
	if err != nil || !strings.ContainsAny(next, "/?") {
		return nil, message.Error("webapi.next_page_invalid")
	}
	return link, nil
}
