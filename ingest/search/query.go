package search

import (
	"fmt"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/decant-etl/decant/ingest/internal/poll"
	"github.com/decant-etl/decant/internal/base/message"
)

var errNoIndex = message.Error("search.no_index")

// request is the body of a search.
type request struct {
	Size        int                `json:"size"`
	PIT         lease              `json:"pit"`
	Query       clause             `json:"query"`
	Sort        []map[string]order `json:"sort"`
	SearchAfter []jsontext.Value   `json:"search_after,omitempty"`
	// TrackTotalHits is set for the first page alone, since counting visits every match.
	TrackTotalHits bool    `json:"track_total_hits"`
	DocvalueFields []field `json:"docvalue_fields,omitempty"`
}

type lease struct {
	ID        string `json:"id"`
	KeepAlive string `json:"keep_alive"`
}

type order struct {
	Order        string `json:"order"`
	UnmappedType string `json:"unmapped_type,omitempty"`
	NumericType  string `json:"numeric_type,omitempty"`
}

type field struct {
	Field  string `json:"field"`
	Format string `json:"format,omitempty"`
}

// clause has one of its members.
type clause struct {
	Bool        *junction        `json:"bool,omitzero"`
	Range       map[string]bound `json:"range,omitempty"`
	Exists      *field           `json:"exists,omitzero"`
	QueryString *queryString     `json:"query_string,omitzero"`
}

type junction struct {
	Filter  []clause `json:"filter,omitempty"`
	MustNot []clause `json:"must_not,omitempty"`
}

type bound struct {
	Below  string `json:"lt"`
	Format string `json:"format,omitempty"`
}

type queryString struct {
	Query string `json:"query"`
}

// selection picks the documents that the feed's `where` lets through, and that meet these further conditions.
func selection(where string, conditions junction) clause {
	if where != "" {
		conditions.Filter = append(conditions.Filter, clause{QueryString: &queryString{where}})
	}
	return clause{Bool: &conditions}
}

// onwards is met by the documents whose cursor is at least from.
func onwards(cursor string, from poll.Cursor) junction {
	conditions := junction{Filter: []clause{{Exists: &field{Field: cursor}}}}
	if from.Kind != "" {
		below := bound{Below: strconv.FormatInt(from.Value, 10)}
		if from.Kind != poll.Number {
			below.Format = "epoch_second"
		}
		conditions.MustNot = []clause{{Range: map[string]bound{cursor: below}}}
	}
	return conditions
}

// results is the answer to a search.
type results struct {
	PIT      string `json:"pit_id"`
	TimedOut bool   `json:"timed_out"`
	Shards   shards `json:"_shards"`
	Hits     struct {
		Total struct {
			Value int64 `json:"value"`
		} `json:"total"`
		Hits []hit `json:"hits"`
	} `json:"hits"`
}

type hit struct {
	Index  string                      `json:"_index"`
	ID     string                      `json:"_id"`
	Source jsontext.Value              `json:"_source"`
	Fields map[string][]jsontext.Value `json:"fields"`
	Sort   []jsontext.Value            `json:"sort"`
}

type shards struct {
	Total      int `json:"total"`
	Successful int `json:"successful"`
	Failed     int `json:"failed"`
	Failures   []struct {
		Reason cause `json:"reason"`
	} `json:"failures"`
}

// check is needed because a response that lacks shards still has the status 200.
func (s shards) check() error {
	if s.Failed == 0 && s.Successful >= s.Total {
		return nil
	}
	err := message.Error("search.shards_missing", "successful", min(s.Successful, s.Total-s.Failed), "total", s.Total)
	if len(s.Failures) > 0 {
		return fmt.Errorf("%w (%s)", err, s.Failures[0].Reason)
	}
	return err
}

func (r *results) check() error {
	switch {
	case r.TimedOut:
		return message.Error("search.timed_out")
	case r.Shards.Total == 0:
		return errNoIndex
	}
	return r.Shards.check()
}
