// Package rejects reads ODS_ERR: lists, searches, tallies, and the files in which people correct rejects.
package rejects

import (
	"context"
	"fmt"
	"strings"
	"time"

	"golang.org/x/text/language"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// Reader reads ODS_ERR. It takes no lock, and changes nothing.
type Reader struct{ feeds feedtable.Reader }

// NewReader reads the rejects of a project's feeds.
func NewReader(feeds feedtable.Reader) Reader { return Reader{feeds} }

// Reject is a row that was turned away.
type Reject struct {
	ID string
	// Version changes each time that the row is turned away again.
	Version uint32
	Feed    string
	Batch   int64
	Source  string
	// Line is where the record starts, from 1. It is 0 for a row that reprocessing took out of DW.
	Line     int64
	Class    string
	Problems []Problem
	// Values are the cells as they were received, less what is or may be a masked column's value.
	Values map[string]string
	// Found is what the feed's lookups could still find for the row.
	Found map[string]string
	// Time is the row's own time, or zero if that could not be read.
	Time     time.Time
	LoadedAt time.Time

	// State is open, fixed, dismissed or superseded; or retried, for a version that has a successor.
	// The fields after it are empty for an open reject.
	State    string
	ClosedBy string
	ClosedAt time.Time
	Note     string
	// Corrected has the new text of each cell that a person changed, masked as Values is.
	Corrected map[string]string

	// group is its part of a split export, and repeats is the row in DW that has its key.
	group     string
	repeats   map[string]string
	originRow uint64
}

// bySource is the usual order of rejects.
const bySource = "source, line, batch, _origin_row, _attempt"

// List visits the rejects that a filter keeps, by source and line.
func (rd Reader) List(ctx context.Context, feed *project.Feed, filter Filter, visit func(*Reject) error) error {
	params := warehouse.Params{}
	from, err := rd.rejectsOf(ctx, feed, filter, params)
	if err != nil || from == "" {
		return err
	}
	order := bySource
	if filter.Limit > 0 {
		order += fmt.Sprint(" LIMIT ", filter.Limit)
	}
	return rd.visitRejects(ctx, feed, rejectQuery{from, order, params, filter.Unmasked, len(filter.Scope) > 0}, visit)
}

// Staged gives the first rejects of a table that is yet to be attached.
func (rd Reader) Staged(ctx context.Context, feed *project.Feed, table warehouse.Table, limit int) (first []*Reject, err error) {
	err = rd.visitRejects(ctx, feed, rejectQuery{from: unclosed("SELECT * FROM " + table.String()), order: fmt.Sprint(bySource, " LIMIT ", limit)}, func(r *Reject) error {
		first = append(first, r)
		return nil
	})
	return first, err
}

// unclosed gives a query for open rejects the columns that visitRejects reads.
func unclosed(rejects string) string {
	return fmt.Sprintf(`SELECT *, '%s' AS state, '' AS actor, toDateTime(0, 'UTC') AS closed_at, '' AS note, %s AS corrected,
		'' AS _group, %[2]s AS _repeats FROM (%s)`, feedtable.StateOpen, noTexts, rejects)
}

const noTexts = "CAST(map(), 'Map(String, String)')"

type rejectQuery struct {
	from, order string
	params      warehouse.Params
	unmasked    bool
	// scoped hides the text of a malformed row, which may be several records, of other scopes too.
	scoped bool
}

func (rd Reader) visitRejects(ctx context.Context, feed *project.Feed, q rejectQuery, visit func(*Reject) error) error {
	values := feedtable.Of(rd.feeds.Warehouse.Databases, feed).ShownValues()
	if q.unmasked {
		values = "received"
	}
	query := fmt.Sprintf(`SELECT id, _attempt, toInt64(batch), toString(source), toInt64(line), toString(class),
		arrayMap(p -> p.1, problems), arrayMap(p -> p.2, problems), arrayMap(p -> p.3, problems), arrayResize(messages, length(problems)),
		%s, found, row_time, loaded_at,
		toString(state), actor, nullIf(closed_at, toDateTime(0)), note, corrected, _group, _repeats, _origin_row FROM (%s) ORDER BY %s`, values, q.from, q.order)
	worded := wordings{}
	return rd.feeds.Warehouse.Each(ctx, query, q.params, func(row warehouse.Row) error {
		r := &Reject{Feed: feed.Name}
		var columns, rules, texts, messages []string
		var rowTime, closedAt *time.Time
		err := row.Scan(&r.ID, &r.Version, &r.Batch, &r.Source, &r.Line, &r.Class, &columns, &rules, &texts, &messages, &r.Values, &r.Found, &rowTime, &r.LoadedAt,
			&r.State, &r.ClosedBy, &closedAt, &r.Note, &r.Corrected, &r.group, &r.repeats, &r.originRow)
		if err != nil {
			return err
		}
		for i := range columns {
			r.Problems = append(r.Problems, worded.problem(columns[i], rules[i], texts[i], messages[i]))
		}
		if rowTime != nil {
			r.Time = *rowTime
		}
		if closedAt != nil {
			r.ClosedAt = *closedAt
		}
		if q.scoped && r.Values[feedtable.RawValue] != "" {
			r.Values[feedtable.RawValue] = feedtable.Redacted
		}
		return visit(r)
	})
}

// Reason words the problems for people, each with the value at fault.
func (r *Reject) Reason() string { return r.ReasonIn(language.English) }

// ReasonIn words each problem by itself, so that no column's name or value is taken for a part of a message.
func (r *Reject) ReasonIn(lang language.Tag) string {
	reasons := make([]string, len(r.Problems))
	for i, p := range r.Problems {
		reasons[i] = message.Reword(p.Message, lang)
		if r.Values[p.Column] != "" {
			reasons[i] = fmt.Sprintf("%s %.40q: %s", p.Column, r.Values[p.Column], reasons[i])
		} else if p.Column != "" {
			reasons[i] = p.Column + ": " + reasons[i]
		}
	}
	return strings.Join(reasons, "; ")
}
