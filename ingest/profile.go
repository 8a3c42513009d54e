package ingest

import (
	"context"
	"slices"
	"time"

	"golang.org/x/text/encoding/htmlindex"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project"
)

// Profile is what reading a whole file shows.
type Profile struct {
	// Source has the settings that the file needs.
	Source project.Source
	Format string
	// Rows counts the records, and Malformed those of them that have no cells to look at.
	Rows, Malformed int64
	// HeaderInDoubt is set where the first row is taken for data only because nothing shows it to be a header.
	HeaderInDoubt bool
	Columns       []ColumnProfile
	Notices       []string
}

// Known is what is known of a file before it is profiled, such as its encoding.
type Known struct {
	project.Source
	// HasHeader is nil where the file must show it.
	HasHeader *bool
}

// profiler tries settings on one file.
type profiler struct {
	input     Input
	zone      *time.Location
	source    project.Source
	hasHeader *bool
	found     *survey
	notices   []string
}

// ProfileOf reads a file that has no feed yet.
func ProfileOf(ctx context.Context, path string, known Known, zone *time.Location) (*Profile, error) {
	if _, err := htmlindex.Get(known.Encoding); err != nil {
		return nil, project.Usage("profile.encoding_unknown", "encoding", known.Encoding)
	}
	if name := known.Format; name != "" && formats[name] == nil {
		return nil, project.AsUsage(project.UnknownName("noun.format", name, formatNames()))
	}
	p := &profiler{input: Input{Name: path, Path: path}, zone: zone, source: known.Source, hasHeader: known.HasHeader}
	if err := p.findTable(ctx); err != nil {
		return nil, err
	}
	if err := p.fitRecords(ctx); err != nil {
		return nil, err
	}
	return p.observe(ctx)
}

// each visits the file's records, as some settings read them.
func (p *profiler) each(ctx context.Context, input Input, source project.Source, visit func(*layout, *Record)) (Tally, error) {
	feed := &project.Feed{Source: source, Zone: p.zone}
	for _, name := range p.found.names {
		feed.Columns = append(feed.Columns, &project.Column{From: []string{name}})
	}
	return scan(ctx, feed, input, nil, func(l *layout, record *Record) {
		if !record.Skipped {
			visit(l, record)
		}
	})
}

// likelyTotal tells whether a load will take a row for one of totals. Its label and its gaps
// would make text of a numeric key, and cost the feed its time.
func (p *profiler) likelyTotal(record *Record) bool {
	usual, found := p.found.looks, labelOf(record.Cells)
	switch {
	case found.kind == unlabelled || found.cell >= len(usual) || len(usual) < 2:
		return false
	case record.Malformed != nil:
		return shortRow[record.Malformed.Code] && startsAsTotal(record.Cells) && found.kind > labelTotal
	}
	return usual[found.cell] >= looksNumber || found.kind > labelTotal || found.kind == labelTotal && filled(namesIn(record.Cells)) < len(usual)
}

// observe judges each column by all its values.
func (p *profiler) observe(ctx context.Context) (*Profile, error) {
	found := p.found
	observers := make([]*observer, len(found.names))
	for i, label := range found.labels {
		observers[i] = newObserver(label, p.zone, len(found.names))
	}
	profile := &Profile{Source: p.source, Format: found.format, HeaderInDoubt: found.doubted, Notices: p.notices}
	var joiner builder
	var totals int
	tally, err := p.each(ctx, p.input, p.source, func(l *layout, record *Record) {
		if p.likelyTotal(record) {
			if totals++; totals == 1 {
				profile.Notices = append(profile.Notices, message.Text("profile.totals_row", "line", record.Line))
			}
			return
		}
		if profile.Rows++; record.Malformed != nil {
			if profile.Malformed++; profile.Malformed == 1 {
				profile.Notices = append(profile.Notices, message.Text("profile.first_malformed", "line", record.Line, "cause", record.Malformed))
			}
			return
		}
		joiner.piece.layout = l
		for i, o := range observers {
			o.see(trim(joiner.cell(record.Cells, l.cells[i])))
		}
	})
	if err != nil {
		return nil, err
	}
	semicolons := found.split != nil && found.split.separator == ";"
	profile.Notices = append(profile.Notices, tally.Details.Notices...)
	profile.Source.Decimal = decimalMarkOf(observers, semicolons)
	for i, o := range observers {
		column := o.profile(profile.Source.Decimal, semicolons)
		column.From = []string{found.names[i]}
		profile.Columns = append(profile.Columns, column)
	}
	return profile, nil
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
