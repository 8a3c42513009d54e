package rejects

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// Share is the open rejects that have one value in a column, such as an organisation's. Duplicates and filtered rows are in none.
type Share struct {
	// Value is empty for the rejects in which it is unknown.
	Value         string
	Open, Overdue int64
	// Newest is the last attempt that added one.
	Newest uint32

	texts []string
}

// Add takes in another share. The sum is nobody's own, and so has no Value.
func (s *Share) Add(other Share) {
	s.Open, s.Overdue, s.Newest, s.texts = s.Open+other.Open, s.Overdue+other.Overdue, max(s.Newest, other.Newest), append(s.texts, other.texts...)
}

// shareText is SQL for the text that decides a reject's share. A malformed row may hold records of others, so it is nobody's.
func shareText(g Grouping) string {
	return fmt.Sprintf("if(class = '%s', '', %s)", feedtable.ClassMalformed, g.SQL)
}

// Shares splits a feed's open rejects by a column, in the order of its values.
func (rd Reader) Shares(ctx context.Context, feed *project.Feed, column string, now time.Time) ([]Share, error) {
	contents, err := rd.feeds.Published(ctx, feed)
	if err != nil {
		return nil, err
	}
	t := contents.Tables
	grouping, err := GroupingBy(t, column)
	if err != nil {
		return nil, err
	}
	shares := map[string]Share{}
	query := fmt.Sprintf(`SELECT _text, _loaded, toInt64(count()), max(_since) FROM (
			SELECT %s AS _text, toString(toDate32(any(loaded_at), %s)) AS _loaded, min(_attempt) AS _since FROM (%s) GROUP BY id, _text
			HAVING countIf((_attempt, _row) IN (SELECT _attempt, _row FROM %s)) > 0
		) GROUP BY _text, _loaded`, shareText(grouping), warehouse.Text(feed.Zone.String()), t.StandingRejects(contents.Snapshot), t.Unresolved(contents.Snapshot))
	err = rd.feeds.Warehouse.Each(ctx, query, nil, func(row warehouse.Row) error {
		var text, day string
		var part Share
		failure := row.Scan(&text, &day, &part.Open, &part.Newest)
		loaded, err := time.Parse(time.DateOnly, day)
		if Overdue(loaded, now.In(feed.Zone)) {
			part.Overdue = part.Open
		}
		value := ""
		if text != "" {
			value = grouping.Value(text)
		}
		share := shares[value]
		if share.Value = value; !slices.Contains(share.texts, text) {
			part.texts = []string{text}
		}
		share.Add(part)
		shares[value] = share
		return cmp.Or(failure, err)
	})
	return slices.SortedFunc(maps.Values(shares), func(a, b Share) int { return cmp.Compare(a.Value, b.Value) }), err
}

// ExportShare writes the rejects that a share has gained after an attempt. If it has a Value, the file has no row of DW with another.
func (rd Reader) ExportShare(ctx context.Context, feed *project.Feed, column string, share Share, after uint32, path string) (ExportedFile, error) {
	contents, err := rd.feeds.Published(ctx, feed)
	if err != nil {
		return ExportedFile{}, err
	}
	grouping, err := GroupingBy(contents.Tables, column)
	if err != nil {
		return ExportedFile{}, err
	}
	filter := Filter{Class: feedtable.Rejected, also: func(spell func(string) string) string {
		ours := fmt.Sprintf("%s IN (%s)", shareText(grouping), warehouse.List(share.texts, spell))
		return fmt.Sprintf("%s AND id IN (SELECT id FROM (%s AND %[1]s) GROUP BY id HAVING min(_attempt) BETWEEN %[3]d AND %d)",
			ours, contents.Tables.StandingRejects(contents.Snapshot), after+1, share.Newest)
	}}
	if share.Value != "" {
		filter.Scope = map[string][]string{column: {share.Value}}
	}
	files, err := rd.Export(ctx, feed, filter, Export{Path: path})
	if err != nil {
		return ExportedFile{}, err
	}
	return files[0], nil
}
