package database

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"golang.org/x/time/rate"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project"
)

// Source is a feed's table or query, on a session of its own.
type Source struct {
	// Name is what the ledger and the rejects call the source.
	Name string

	db     *DB
	feed   *project.Feed
	notify func(message string)
	// owned starts the name of whatever Decant keeps in the database for this feed.
	owned string
	table Table
	// from is SQL for the source's rows, under the name s.
	from string
	// nesting has the parts of the feed's query that go around each statement.
	nesting nesting

	// columns are all that the source has, and selected those that are read.
	columns, selected []Column
	// layout has the selected cells of each declared column.
	layout [][]int
	// missing are the source names that the feed needs and the source lacks.
	missing []string
	// follower is set for `increment: trigger` and `log`.
	follower follower
	limiter  *rate.Limiter
}

// OpenSource connects, and matches the feed's columns with those in the catalogue.
func OpenSource(ctx context.Context, p *project.Project, feed *project.Feed, notify func(message string)) (*Source, error) {
	return OpenSourceOn(ctx, p, feed, time.Now().In(feed.Zone).Format(time.DateOnly), notify)
}

// OpenSourceOn is OpenSource for a business date, which takes the place of {date} in the query and in `where`.
func OpenSourceOn(ctx context.Context, p *project.Project, feed *project.Feed, date string, notify func(message string)) (*Source, error) {
	if day := (project.PathValues{Date: date}); feed.Dated() {
		feed = new(*feed)
		feed.Source.Query, feed.Source.Where = day.Fill(feed.Source.Query), day.Fill(feed.Source.Where)
	}
	db, err := Open(ctx, p, feed.Source.Connection)
	if err != nil {
		return nil, err
	}
	s := &Source{Name: db.name + "/" + cmp.Or(feed.Source.Table, "query"), db: db, feed: feed, notify: notify, owned: ownedName(p, feed)}
	if limit := feed.Source.Rate; limit > 0 {
		s.limiter = rate.NewLimiter(rate.Limit(limit), max(1, limit/10))
	}
	if err = s.checkAbilities(); err == nil {
		err = s.locate(ctx)
	}
	if err != nil {
		db.Close()
		return nil, err
	}
	s.Match(feed)
	return s, nil
}

// Close ends the session.
func (s *Source) Close() { s.db.Close() }

var notInIdentifier = regexp.MustCompile(`[^a-z0-9]+`)

// ownedName suits every database, and a replication slot. Its hash keeps apart the names that it cuts or spells alike.
func ownedName(p *project.Project, feed *project.Feed) string {
	readable := notInIdentifier.ReplaceAllString(strings.ToLower("decant_"+p.Name+"_"+feed.Name), "_")
	return fmt.Sprintf("%.44s_%.3x", strings.TrimSuffix(readable, "_"), sha256.Sum256([]byte(p.Name+"/"+p.Branch+"/"+feed.Name)))
}

func (s *Source) fault(path string, code message.Code, args ...any) error {
	return project.Fault(s.feed.At(path), code, args...)
}

func (s *Source) checkAbilities() error {
	switch source := s.feed.Source; {
	case s.db.isAccess() && (source.Query != "" || source.Where != "" || source.Increment.Kind != ""):
		return s.fault("source", "database.access_whole_table")
	case source.Increment.Kind == project.ByTrigger && s.db.triggers == nil:
		return s.fault("source.increment", "database.trigger_unsupported")
	case source.Increment.Kind == project.ByLog && s.db.log == nil:
		return s.fault("source.increment", "database.log_unsupported")
	case source.Increment.Kind == project.ByTrigger:
		s.follower = &triggers{Source: s}
	case source.Increment.Kind == project.ByLog:
		s.follower = s.db.log(s)
	}
	return nil
}

// locate finds the rows and their columns. A line end follows the user's SQL, which may end in a comment.
func (s *Source) locate(ctx context.Context) (err error) {
	source := s.feed.Source
	if s.nesting.body = strings.TrimRight(source.Query, "; \t\r\n"); s.db.nest != nil {
		s.nesting = s.db.nest(s.nesting.body)
	}
	rows, alias := "("+s.nesting.body+"\n)", " q"
	if source.Table != "" {
		if s.table, err = s.db.Find(ctx, source.Table); err != nil {
			return err
		}
		rows, alias = s.db.qualified(s.table), ""
	}
	s.from = rows + " s"
	if source.Where != "" {
		s.from = fmt.Sprintf("(SELECT * FROM %s%s WHERE (%s\n)) s", rows, alias, source.Where)
	}
	if source.Table == "" || source.Where != "" {
		if s.columns, err = s.db.describe(ctx, s.nesting.around(noRows(s.from))); err != nil {
			return fmt.Errorf("%s: %w", s.Name, err)
		}
	}
	if source.Table != "" {
		s.columns, err = s.db.columnsOf(ctx, s.table)
	}
	return err
}

// Match ties the feed's columns to the source's by name. Call it again when the feed has gained one.
func (s *Source) Match(feed *project.Feed) {
	s.feed, s.selected, s.missing, s.layout = feed, nil, nil, make([][]int, len(feed.Columns))
	names := namesOf(s.columns)
	for i, declared := range s.feed.Columns {
		for _, from := range slices.DeleteFunc(slices.Clone(declared.From), feed.FromPath) {
			if at := findName(names, from); at >= 0 {
				s.layout[i] = append(s.layout[i], s.selects(s.columns[at]))
			} else if !declared.MayBeAbsent() || slices.Contains(s.feed.Key, declared.Name) && s.follower != nil {
				s.missing = append(s.missing, from)
			}
		}
	}
}

// selects gives a column's place among the selected ones, to which it is added if need be.
func (s *Source) selects(c Column) int {
	if !slices.Contains(s.selected, c) {
		s.selected = append(s.selected, c)
	}
	return slices.Index(s.selected, c)
}

// keyCells lists the selected cells from which the feed's key is read.
func (s *Source) keyCells() (cells []int) {
	for _, name := range s.feed.Key {
		if at := slices.IndexFunc(s.feed.Columns, func(c *project.Column) bool { return c.Name == name }); at >= 0 {
			cells = append(cells, s.layout[at]...)
		}
	}
	return cells
}

func (s *Source) keyColumns() (columns []Column) {
	for _, at := range s.keyCells() {
		columns = append(columns, s.selected[at])
	}
	return columns
}

// masks tells whether a column's values may not be shown or stored.
func (s *Source) masks(c Column) bool {
	for i, declared := range s.feed.Columns {
		if declared.Masked() && slices.Contains(s.layout[i], slices.Index(s.selected, c)) {
			return true
		}
	}
	return false
}
