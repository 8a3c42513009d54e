package layers

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/decant-etl/decant/internal/control"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/warehouse"
)

// RawValue is the key of a malformed reject's whole text among its values.
const RawValue = "_raw"

// Reject is a row that was turned away.
type Reject struct {
	ID     string
	Feed   string
	Batch  int64
	Source string
	// Line is where the record starts, from 1.
	Line     int64
	Class    string
	Problems []Problem
	// Values are the cells as they were received, with masked columns masked.
	Values map[string]string
	// Found is what the feed's lookups could still find for the row.
	Found map[string]string
	// Time is the row's own time, or zero if that could not be read.
	Time     time.Time
	LoadedAt time.Time
}

// Problem is one thing that is wrong with a row.
type Problem struct {
	Column  string `json:"column"`
	Rule    string `json:"rule"`
	Message string `json:"message"`
}

// RejectFilter narrows a list of rejects. A zero field does not narrow it.
type RejectFilter struct {
	// Batch may be a held one, whose rejects show nowhere else.
	Batch int64
	Class string
	Limit int
}

// Rejects visits a feed's open rejects, by source and line.
func (l *Loader) Rejects(ctx context.Context, feed *project.Feed, filter RejectFilter, visit func(*Reject) error) error {
	from, err := l.rejectsOf(ctx, feed, filter)
	if err != nil || from == "" {
		return err
	}
	query := fmt.Sprintf(`SELECT id, toInt64(batch), toString(source), toInt64(line), toString(class),
		problems.column, problems.rule, problems.message, received, masks, found, row_time, loaded_at
		FROM (%s) ORDER BY source, line, batch, _origin_row`, from)
	if filter.Limit > 0 {
		query += fmt.Sprintf(" LIMIT %d", filter.Limit)
	}
	return l.warehouse.Each(ctx, query, nil, func(row warehouse.Row) error {
		r := &Reject{Feed: feed.Name}
		var columns, rules, messages []string
		var masks map[string]string
		var rowTime *time.Time
		err := row.Scan(&r.ID, &r.Batch, &r.Source, &r.Line, &r.Class, &columns, &rules, &messages, &r.Values, &masks, &r.Found, &rowTime, &r.LoadedAt)
		if err != nil {
			return err
		}
		for i := range columns {
			r.Problems = append(r.Problems, Problem{columns[i], rules[i], messages[i]})
		}
		if rowTime != nil {
			r.Time = *rowTime
		}
		maskValues(feed, r.Values, masks)
		return visit(r)
	})
}

// rejectsOf is a query for the rejects that a filter keeps. It is empty if there can be none.
func (l *Loader) rejectsOf(ctx context.Context, feed *project.Feed, filter RejectFilter) (string, error) {
	if filter.Class != "" && !slices.Contains(classes, filter.Class) {
		return "", project.UsageError(project.Unknown("class", filter.Class, classes))
	}
	states, err := l.control.Feeds(ctx)
	if err != nil {
		return "", err
	}
	query := tablesOf(l.warehouse.Databases, feed).openRejects(states[feed.Name].Snapshot)
	if filter.Batch != 0 {
		batch, err := l.control.Batch(ctx, filter.Batch)
		if err != nil || batch.Feed != feed.Name || batch.Counts.Duplicate+batch.Counts.Filtered+batch.Counts.Rejected == 0 {
			return "", err
		}
		if query += fmt.Sprintf(" AND (batch = %d OR _attempt = %d)", batch.ID, batch.Attempt); batch.Status == control.Held {
			query = fmt.Sprintf("SELECT * FROM %s WHERE 1", warehouse.Table{Database: l.warehouse.ODS, Name: scratchName(feed, batch.Attempt, partRejects)})
		}
	}
	if filter.Class != "" {
		query += " AND class = " + warehouse.Text(filter.Class)
	}
	return query, nil
}

// maskValues hides what was masked when the row was read, and what is masked now.
// In a malformed row any text may be a masked column's, so none of it shows.
func maskValues(feed *project.Feed, values, masks map[string]string) {
	for name, text := range values {
		field, err := feed.Field(name)
		if masked, ok := masks[name]; ok {
			values[name] = masked
		} else if text != "" && (err == nil && field.Masked() || name == RawValue && (feed.Masked() || len(masks) > 0)) {
			values[name] = redacted
		}
	}
}

// Reason words the problems for people, each with the value at fault.
func (r *Reject) Reason() string {
	reasons := make([]string, len(r.Problems))
	for i, p := range r.Problems {
		if reasons[i] = p.Message; r.Values[p.Column] != "" {
			reasons[i] = fmt.Sprintf("%s %.40q: %s", p.Column, r.Values[p.Column], p.Message)
		} else if p.Column != "" {
			reasons[i] = p.Column + ": " + p.Message
		}
	}
	return strings.Join(reasons, "; ")
}
