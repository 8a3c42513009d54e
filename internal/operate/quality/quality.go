// Package quality gives the statement of data quality: what became of each row that the sources gave, and whether they gave it in time.
// Days are spelled as 2024-03-05.
package quality

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/operate/days"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
)

// Reader reads the ledger, DW and ODS_ERR. It takes no lock.
type Reader struct {
	Control *control.Store
	Feeds   feedtable.Reader
}

// Request says what a statement is of.
type Request struct {
	// Feeds must not be dictionaries or models. See Stated.
	Feeds []*project.Feed
	// From and To are the first and the last day.
	From, To string
	// By names columns. A feed that lacks one has null there.
	By []string
	// Grain is empty for one period.
	Grain string
	// Scope has the values that the asker may see. A row whose value is unknown is in no scope.
	Scope map[string][]string
	// Now decides what is overdue.
	Now time.Time

	// unscoped, unless it is nil, takes all that is counted, by its value of the scope's only column.
	unscoped map[string][]counted
}

// Stated keeps the feeds that have a statement: those that are neither dictionaries nor models.
func Stated(feeds []*project.Feed) []*project.Feed {
	return slices.DeleteFunc(slices.Clone(feeds), func(feed *project.Feed) bool { return feed.Dictionary || feed.Model != nil })
}

// Groupable lists the columns by which a feed's statement can be split, but for its measures and its only key.
func Groupable(feed *project.Feed) (names []string) {
	for _, field := range feed.Fields {
		if feed.CheckGrouping(field.Name) == nil && field.Scale == 0 && field.Name != feed.Time && !slices.Equal(feed.Key, []string{field.Name}) && !slices.Contains(Figures, field.Name) {
			names = append(names, field.Name)
		}
	}
	return names
}

// Statement has a row for each feed, period and group. Its columns are feed, period if there is a grain, those of By, and then Figures.
func (r Reader) Statement(ctx context.Context, q Request) (*export.Table, error) {
	if err := q.check(); err != nil {
		return nil, err
	}
	table := &export.Table{Columns: export.Columns(q.headings()...)}
	for i, feed := range q.Feeds {
		if slices.Contains(q.Feeds[:i], feed) {
			continue
		}
		s, err := r.sheetOf(ctx, feed, q)
		if err != nil {
			return nil, err
		}
		s.write(table)
	}
	return table, nil
}

func (q *Request) check() (err error) {
	if q.From, err = days.ParseOptional("from", q.From); err != nil {
		return err
	} else if q.To, err = days.ParseOptional("to", q.To); err != nil {
		return err
	}
	switch {
	case q.From == "" || q.To == "":
		return project.InParameter("from", project.Usage("quality.range_needed"))
	case q.From > q.To:
		return project.InParameter("to", project.Usage("days.range_backwards", "from", q.From, "to", q.To))
	case q.Grain != "" && !slices.Contains(Grains, q.Grain):
		return project.InParameter("grain", project.AsUsage(project.UnknownName("noun.grain", q.Grain, Grains)))
	}
	var known []string
	for _, feed := range q.Feeds {
		if feed.Dictionary || feed.Model != nil {
			return project.InParameter("feed", project.Usage("quality.not_a_feed", "name", feed.Name))
		}
		for _, field := range feed.Fields {
			known = append(known, field.Name)
		}
	}
	for i, name := range q.By {
		if !slices.Contains(known, name) {
			return project.InParameter("by", project.AsUsage(project.UnknownName("noun.column", name, known)))
		} else if slices.Contains(q.By[:i], name) || slices.Contains(Figures, name) || name == "feed" || name == "period" && q.Grain != "" {
			return project.InParameter("by", project.Usage("quality.column_twice", "column", name))
		}
	}
	return nil
}

func (q *Request) headings() []string {
	names := []string{"feed"}
	if q.Grain != "" {
		names = append(names, "period")
	}
	return slices.Concat(names, q.By, Figures)
}

// columns are those by which rows are told apart: first By, and then the scope's.
func (q *Request) columns() []string {
	return append(slices.Clone(q.By), slices.Sorted(maps.Keys(q.Scope))...)
}

func (r Reader) sheetOf(ctx context.Context, feed *project.Feed, q Request) (*sheet, error) {
	contents, err := r.Feeds.Published(ctx, feed)
	if err != nil {
		return nil, err
	}
	files, err := r.Control.FileAccounts(ctx, feed)
	if err != nil {
		return nil, err
	}
	folds, err := r.Control.Folds(ctx, feed.Name)
	if err != nil {
		return nil, err
	}
	s, err := newSheet(contents.Tables, q)
	if err != nil {
		return nil, err
	}
	c := counter{sheet: s, ledger: newLedger(feed, files, folds, contents), warehouse: r.Feeds.Warehouse, tables: contents.Tables, snapshot: contents.Snapshot}
	if err := c.countRows(ctx); err != nil {
		return nil, err
	} else if err := c.countRejects(ctx); err != nil {
		return nil, err
	}
	c.countGone()
	if !feed.ByDate() {
		return s, nil
	}
	record, err := days.Reader{Control: r.Control, Feeds: r.Feeds}.Record(ctx, feed)
	if err != nil {
		return nil, err
	}
	passed, err := r.Control.PassedOver(ctx, feed.Name)
	s.countDeliveries(record, files, passed)
	return s, err
}
