package database

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/time/rate"

	"github.com/decant-etl/decant/ingest"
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
	s.Match()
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

func (s *Source) fault(path, format string, args ...any) error {
	return &project.Error{At: s.feed.At(path), Message: fmt.Sprintf(format, args...)}
}

func (s *Source) checkAbilities() error {
	switch source := s.feed.Source; {
	case s.db.isAccess() && (source.Query != "" || source.Where != "" || source.Increment.Kind != ""):
		return s.fault("source", "an Access file is read one whole `table` at a time; use `filter` to leave rows out")
	case source.Increment.Kind == project.ByTrigger && s.db.triggers == nil:
		return s.fault("source.increment", "`increment: trigger` is for PostgreSQL, MySQL, MariaDB and SQLite; use a cursor")
	case source.Increment.Kind == project.ByLog && s.db.log == nil:
		return s.fault("source.increment", "`increment: log` is for PostgreSQL, MySQL and MariaDB; use a cursor or a trigger")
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
	rows, alias := "("+strings.TrimRight(source.Query, "; \t\r\n")+"\n)", " q"
	if source.Table != "" {
		if s.table, err = s.db.Find(ctx, source.Table); err != nil {
			return err
		}
		rows, alias = s.db.qualified(s.table), ""
	}
	if s.from = rows + " s"; source.Where != "" {
		s.from = fmt.Sprintf("(SELECT * FROM %s%s WHERE (%s\n)) s", rows, alias, source.Where)
	}
	if source.Table == "" || source.Where != "" {
		if s.columns, err = s.db.describe(ctx, s.from); err != nil {
			return fmt.Errorf("%s: %w", s.Name, err)
		}
	}
	if source.Table != "" {
		s.columns, err = s.db.columnsOf(ctx, s.table)
	}
	return err
}

// Match ties the feed's columns to the source's by name. Call it again when the feed has gained one.
func (s *Source) Match() {
	s.selected, s.missing, s.layout = nil, nil, make([][]int, len(s.feed.Columns))
	names := namesOf(s.columns)
	for i, declared := range s.feed.Columns {
		for _, from := range declared.From {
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

// ref is SQL for one of the source's columns.
func (s *Source) ref(c Column) string { return "s." + s.db.quote(c.Name) }

func (s *Source) literal(c Column, value string) string { return s.db.literal(s.db, c, value) }

// query is SQL for the selected cells of the rows that meet a condition. A last cell is 1 where flag holds, if there is one.
func (s *Source) query(condition, flag string) string {
	cells := joined(s.selected, ", ", func(c Column) string { return s.db.selecting(c, s.ref(c)) })
	if flag != "" {
		cells += ", CASE WHEN " + flag + " THEN 1 ELSE 0 END"
	}
	return "SELECT " + cells + " FROM " + s.from + where(condition)
}

// flagged tells whether the flag of a query holds in one of its rows. An empty flag holds in all.
func flagged(flag string, cells [][]byte) bool { return flag == "" || cells[len(cells)-1][0] == '1' }

func where(conditions ...string) string {
	if conditions = slices.DeleteFunc(conditions, func(condition string) bool { return condition == "" }); len(conditions) == 0 {
		return ""
	}
	return " WHERE (" + strings.Join(conditions, ") AND (") + ")"
}

// nth is the value of an expression in the row that so many others precede, or empty if there is none.
func (s *Source) nth(ctx context.Context, c Column, expression, direction string, others int, conditions ...string) (string, error) {
	return s.db.value(ctx, fmt.Sprintf("SELECT %s FROM %s%s ORDER BY %s %s "+s.db.nthSQL,
		s.db.selecting(c, expression), s.from, where(conditions...), expression, direction, others), c)
}

// scan streams what query gives, no faster than the feed allows.
func (s *Source) scan(ctx context.Context, condition, flag string, visit visitor) error {
	if s.limiter != nil {
		unlimited := visit
		visit = func(cells [][]byte) error {
			if err := s.limiter.Wait(ctx); err != nil {
				return err
			}
			return unlimited(cells)
		}
	}
	if s.db.isAccess() {
		return s.scanAccess(ctx, visit)
	}
	return s.db.each(ctx, s.query(condition, flag), s.selected, visit)
}

// recorder turns selected cells into the feed's records, and numbers them.
type recorder struct {
	layout [][]int
	record ingest.Record
}

func (s *Source) recorder() *recorder {
	return &recorder{layout: s.layout, record: ingest.Record{Cells: make([][]byte, len(s.layout))}}
}

func (r *recorder) next(cells [][]byte) *ingest.Record {
	record := &r.record
	record.Line, record.Malformed, record.Raw, record.Tag = record.Line+1, "", nil, nil
	for i, from := range r.layout {
		if len(from) == 1 {
			record.Cells[i] = cells[from[0]]
		} else {
			record.Cells[i] = record.Cells[i][:0]
			for _, at := range from {
				record.Cells[i] = bytes.TrimSpace(append(append(record.Cells[i], ' '), bytes.TrimSpace(cells[at])...))
			}
		}
		if !utf8.Valid(record.Cells[i]) {
			record.Malformed = "a value has bytes that are not text; read the column in hexadecimal, through a `query`"
		}
	}
	if record.Malformed != "" {
		record.Raw = bytes.ToValidUTF8(bytes.Join(record.Cells, []byte{'\t'}), []byte("\uFFFD"))
	}
	return record
}
