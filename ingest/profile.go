package ingest

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"golang.org/x/text/encoding/htmlindex"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project"
)

// Profile is what one pass over a whole file shows.
type Profile struct {
	// Source has the settings that the file needs.
	Source project.Source
	Format string
	// Rows counts the records, and Malformed those of them that have no cells to look at.
	Rows, Malformed int64
	// Footer counts the last records, from a row of totals on. The columns are judged without them.
	Footer  int64
	Columns []ColumnProfile
	Notices []string
}

// ProfileOf reads a file that has no feed yet. settings has what is known of it, such as its encoding.
func ProfileOf(ctx context.Context, path string, settings project.Source, zone *time.Location) (*Profile, error) {
	if _, err := htmlindex.Get(settings.Encoding); err != nil {
		return nil, project.Usage("profile.encoding_unknown", "encoding", settings.Encoding)
	}
	if name := settings.Format; name != "" && (formats[name] == nil || name == project.FormatFixed) {
		known := slices.DeleteFunc(formatNames(), func(name string) bool { return name == project.FormatFixed })
		return nil, project.AsUsage(project.UnknownName("noun.format", name, known))
	}
	feed := &project.Feed{Source: settings, Zone: zone}
	input, found := Input{Name: path, Path: path}, &survey{}
	if _, err := scan(ctx, feed, input, found, nil); !errors.Is(err, errSurveyed) {
		return nil, err
	}
	if len(found.names) == 0 {
		return nil, message.Error("profile.no_record")
	}
	if len(found.names) == 1 && found.padded {
		return nil, message.Error("profile.no_separator")
	}
	if found.headerless {
		feed.Source.Header = project.Header{Absent: true, Names: found.names}
	}
	feed.Source.Records = cmp.Or(settings.Records, found.records)
	observers := make([]*observer, len(found.names))
	for i, name := range found.names {
		feed.Columns = append(feed.Columns, &project.Column{From: []string{name}})
		observers[i] = newObserver(found.labels[i], zone, len(found.names))
	}
	p := &Profile{Format: found.format}
	var joiner builder
	var end footer
	tally, err := scan(ctx, feed, input, nil, func(l *layout, record *Record) {
		p.Rows++
		if record.Malformed != nil {
			if p.Malformed++; p.Malformed == 1 {
				p.Notices = []string{message.Text("profile.first_malformed", "line", record.Line, "cause", record.Malformed)}
			}
			return
		}
		if len(end.rows) == longestFooter {
			end.release(observers)
		}
		held := end.hold(record, p.Rows-p.Malformed == 1)
		for i, o := range observers {
			if cell := trim(joiner.cell(record.Cells, l.cells[i])); held {
				end.keep(cell)
			} else {
				o.see(cell)
			}
		}
	})
	if err != nil {
		return nil, err
	}
	if p.Footer = int64(len(end.rows)); p.Footer > 0 {
		p.Notices = append(p.Notices, end.notice())
	}
	p.Source, p.Notices = feed.Source, append(p.Notices, tally.Details.Notices...)
	p.Source.Decimal = decimalMarkOf(observers, found.separator == ";")
	for i, o := range observers {
		column := o.profile(p.Source.Decimal, found.separator == ";")
		column.From = feed.Columns[i].From
		p.Columns = append(p.Columns, column)
	}
	return p, nil
}

// scan visits an input's records in their order, untyped.
func scan(ctx context.Context, feed *project.Feed, input Input, found *survey, visit func(*layout, *Record)) (Tally, error) {
	r := &reading{feed: feed, options: Options{Progress: func(int64, int64) {}}, pieces: make(chan piece, 1), tallies: make([]Tally, 1)}
	go func() {
		defer close(r.pieces)
		s := r.source(ctx, 0, input)
		s.survey = found
		err := s.read()
		r.update(0, func(t *Tally) { t.fail(err, r.nextRow) })
	}()
	for p := range r.pieces {
		err := p.records(func(record *Record) { visit(p.layout, record) })
		r.update(0, func(t *Tally) { t.fail(err, p.firstRow) })
	}
	r.tallies[0].finish()
	return r.tallies[0], r.tallies[0].Err
}

// decimalMarkOf goes by the columns that are numbers with one mark only. It leaves the default unsaid where that is safe.
func decimalMarkOf(observers []*observer, semicolons bool) string {
	only := func(mark, other byte) bool {
		return slices.ContainsFunc(observers, func(o *observer) bool {
			return o.fits(o.number(mark)) && o.number(mark).misfits < o.number(other).misfits
		})
	}
	switch point, comma := only('.', ','), only(',', '.'); {
	case comma && !point:
		return ","
	case point && semicolons:
		return "."
	}
	return ""
}
