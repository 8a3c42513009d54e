package search

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/decant-etl/decant/ingest"
	"github.com/decant-etl/decant/ingest/internal/poll"
	"github.com/decant-etl/decant/ingest/internal/web"
	"github.com/decant-etl/decant/ingest/pull"
	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project"
)

const (
	// keepAlive is renewed by each page. It must outlast the loading of a batch.
	keepAlive     = "10m"
	closePatience = 5 * time.Second
)

var wholeNumbers = []string{"long", "integer", "short", "byte"}

// index is one run's read.
type index struct {
	*cluster
	poll     *poll.Poll
	settings *project.Source
	cursor   string
	pit      lease
	// searches are those that have not ended, the current one first.
	searches []*request

	hits []hit
	// total is how many documents match, by the first page of each search so far, and given how many have come.
	total, given int64
}

type pointInTime struct {
	ID           string `json:"id"`
	OpenSearchID string `json:"pit_id"`
	Shards       shards `json:"_shards"`
}

// capabilities has, for each field, the types that it is mapped to.
type capabilities struct {
	Fields map[string]map[string]struct{} `json:"fields"`
}

// Open takes the point in time.
func Open(ctx context.Context, r pull.Request) (pull.Source, error) {
	x := &index{cluster: &cluster{}, settings: &r.Feed.Source, cursor: r.Feed.CursorField()}
	var err error
	if x.poll, err = poll.Begin(ctx, r, x.settings.Index, x.settings.Where); err != nil {
		return nil, err
	}
	if x.Client, err = web.Open(r.Project, x.settings.Connection, x.settings.Timeout); err != nil {
		return nil, err
	}
	x.poll.Ordered = true
	for _, step := range []func(context.Context) error{x.identify, x.planSearches, x.freeze, x.breakTies} {
		if err := step(ctx); err != nil {
			x.Close()
			return nil, fmt.Errorf("%s: %w", x.Name(), err)
		}
	}
	return x, nil
}

func (x *index) Name() string { return "index " + x.settings.Index }

func (x *index) path(endpoint string) string {
	return url.PathEscape(x.settings.Index) + "/" + endpoint
}

// planSearches asks apart for the documents that lack the cursor: sorted by it, OpenSearch now and then leaves out a shard that has only such.
func (x *index) planSearches(ctx context.Context) error {
	rest := &request{Size: x.settings.PageSize, Query: selection(x.settings.Where, junction{}), TrackTotalHits: true}
	x.searches = []*request{rest}
	if x.cursor == "" {
		return nil
	}
	found, err := ask[capabilities](ctx, x.cluster, http.MethodGet, x.path("_field_caps"), url.Values{"fields": {x.cursor}}, nil)
	if err != nil {
		return err
	}
	types := slices.Sorted(maps.Keys(found.Fields[x.cursor]))
	allOf := func(fit ...string) bool {
		return len(types) > 0 && !slices.ContainsFunc(types, func(name string) bool { return !slices.Contains(fit, name) })
	}
	by, value := order{Order: "asc", UnmappedType: "long"}, field{Field: x.cursor}
	if allOf("date", "date_nanos") {
		by.UnmappedType, by.NumericType, value.Format = "date", "date", "strict_date_time"
	} else if !allOf(wholeNumbers...) {
		return message.Error("search.cursor_type", "cursor", x.cursor, "types", cmp.Or(strings.Join(types, " and "), message.Text("search.field_missing")))
	}
	sorted := *rest
	sorted.Query, sorted.DocvalueFields = selection(x.settings.Where, onwards(x.cursor, x.poll.From())), []field{value}
	sorted.Sort = []map[string]order{{x.cursor: by}}
	rest.Query = selection(x.settings.Where, junction{MustNot: []clause{{Exists: &field{Field: x.cursor}}}})
	x.searches = []*request{&sorted, rest}
	return nil
}

// freeze finds out which product a server of hidden release is: each refuses the other's request as a bad one, and changes nothing for it.
func (x *index) freeze(ctx context.Context) error {
	unknown := func(err error) bool {
		return x.hidden && hasStatus(err, http.StatusBadRequest, http.StatusMethodNotAllowed)
	}
	first := x.takePointInTime(ctx)
	if !unknown(first) {
		return first
	}
	x.Version.Distribution = openSearch
	second := x.takePointInTime(ctx)
	if unknown(second) {
		return message.Error("search.no_point_in_time", "elasticsearch", first, "opensearch", second)
	}
	return second
}

// breakTies ends each search's order with fields by which no two documents are equal. The cheap one came to OpenSearch in 3.3.
func (x *index) breakTies(ctx context.Context) error {
	by := []map[string]order{{"_shard_doc": {Order: "asc"}}}
	old := x.isOpenSearch() && !x.since(3, 3)
	if old && x.hidden {
		_, err := x.search(ctx, &request{Size: 1, Query: selection("", junction{}), Sort: by})
		if old = hasStatus(err, http.StatusBadRequest); err != nil && !old {
			return err
		}
	}
	if old {
		by = []map[string]order{{"_index": {Order: "asc"}}, {"_id": {Order: "asc"}}}
	}
	for _, search := range x.searches {
		search.Sort = append(search.Sort, by...)
	}
	return nil
}

func (x *index) takePointInTime(ctx context.Context) error {
	endpoint, parameters := "_pit", url.Values{"keep_alive": {keepAlive}}
	if x.isOpenSearch() {
		endpoint, parameters["allow_partial_pit_creation"] = "_search/point_in_time", []string{"false"}
	}
	taken, err := ask[pointInTime](ctx, x.cluster, http.MethodPost, x.path(endpoint), parameters, nil)
	// This is how OpenSearch fails to name a point in time of no shards.
	if err != nil && strings.Contains(err.Error(), "invalid id: [null]") {
		return errNoIndex
	} else if err != nil {
		return err
	}
	if x.pit = (lease{cmp.Or(taken.OpenSearchID, taken.ID), keepAlive}); x.pit.ID == "" {
		return errNoIndex
	}
	return taken.Shards.check()
}

// Close gives the point in time back. If that fails, it ends by itself.
func (x *index) Close() {
	defer x.Client.Close()
	if x.pit.ID == "" {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), closePatience)
	defer cancel()
	id, _ := json.Marshal(x.pit.ID)
	endpoint, body := "_pit", `{"id": %s}`
	if x.isOpenSearch() {
		endpoint, body = "_search/point_in_time", `{"pit_id": [%s]}`
	}
	_, _ = x.Do(ctx, http.MethodDelete, x.At(endpoint, nil), fmt.Appendf(nil, body, id))
}

func (x *index) Status(ctx context.Context) (string, error) {
	for _, search := range x.searches {
		search.Size = 0
		if err := x.turnPage(ctx, search); err != nil {
			return "", err
		}
	}
	return message.Text("search.documents", "status", x.poll.Status(), "count", x.total), nil
}

func (x *index) Read(ctx context.Context, emit func(*ingest.Message) error) (pull.End, error) {
	return x.poll.Read(ctx, x.next, emit)
}

func (x *index) next(ctx context.Context) (*poll.Record, error) {
	for len(x.hits) == 0 {
		if len(x.searches) == 0 {
			return nil, nil
		}
		if search := x.searches[0]; !search.TrackTotalHits && x.given == x.total {
			x.searches = x.searches[1:]
		} else if err := x.turnPage(ctx, search); err != nil {
			return nil, err
		} else if len(x.hits) == 0 && x.given != x.total {
			return nil, message.Error("search.documents_missing", "total", x.total, "received", x.given)
		}
	}
	h := x.hits[0]
	x.hits, x.given = x.hits[1:], x.given+1
	record := &poll.Record{ID: h.ID, Message: ingest.Message{
		From: h.Index, Line: x.given, Body: h.Source, Fields: []ingest.Field{{Name: "_id", Value: h.ID}, {Name: "_index", Value: h.Index}},
	}}
	// Of several values the first is the lowest, by which the document is sorted and passed over.
	if values := h.Fields[x.cursor]; len(values) > 0 {
		record.Cursor = poll.ParseCursor(strings.Trim(string(values[0]), `"`), time.UTC)
	}
	return record, nil
}

func (x *index) search(ctx context.Context, search *request) (*results, error) {
	search.PIT = x.pit
	body, err := json.Marshal(search)
	if err != nil {
		return nil, err
	}
	return ask[results](ctx, x.cluster, http.MethodPost, "_search", nil, body)
}

func (x *index) turnPage(ctx context.Context, search *request) error {
	page, err := x.search(ctx, search)
	if err != nil {
		return err
	}
	if search.TrackTotalHits {
		x.total, search.TrackTotalHits = x.total+page.Hits.Total.Value, false
	}
	x.hits, x.pit.ID = page.Hits.Hits, cmp.Or(page.PIT, x.pit.ID)
	if len(x.hits) > 0 {
		search.SearchAfter = x.hits[len(x.hits)-1].Sort
	}
	return page.check()
}
