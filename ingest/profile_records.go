package ingest

import (
	"bytes"
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project"
)

// trial is how well some settings split a whole file into records.
type trial struct {
	source project.Source
	err    error
	tail
	rows, malformed int
	startsMalformed bool
	// short counts the malformed rows whose cells look like the first of a whole one, and
	// endsEmpty tells that a whole row has an empty last field, so that those are not left off.
	short     int
	endsEmpty bool
	// quoted is set by a field that is properly quoted within its line.
	quoted bool
	backslashes
}

func (p *profiler) try(ctx context.Context, source project.Source) *trial {
	t, width := &trial{source: source}, len(p.found.names)
	var quotedField *regexp.Regexp
	if split := p.found.split; split != nil {
		separator := regexp.QuoteMeta(strings.ToValidUTF8(split.separator, ""))
		quotedField = regexp.MustCompile(`(?m)(^|` + separator + `)"[^"\n]*"(` + separator + `|$)`)
	}
	input := p.input
	input.mayEndShort = true
	_, t.err = p.each(ctx, input, source, func(_ *layout, r *Record) {
		total := p.likelyTotal(r)
		if t.tail.add(r, total); total {
			return
		}
		t.rows++
		if quotedField != nil {
			t.quoted = t.quoted || bytes.IndexByte(r.Raw, '"') >= 0 && quotedField.Match(r.Raw)
			t.backslashes.add(r.Raw, p.found.split.separator)
		}
		if r.Malformed == nil {
			t.endsEmpty = t.endsEmpty || len(r.Cells) >= width && len(trim(r.Cells[width-1])) == 0
			return
		}
		t.malformed, t.startsMalformed = t.malformed+1, t.startsMalformed || t.rows == 1
		if _, unlike := p.found.looks.compare(namesIn(r.Cells)); r.Malformed.Code == "record.field_count" && len(r.Cells) < width && unlike == 0 {
			t.short++
		}
	})
	return t
}

func (t *trial) better(other *trial) bool {
	return t.err == nil && (other.err != nil || t.malformed < other.malformed)
}

// ragged tells whether rows leave off their empty last fields. A rare short row, or a lone one at either end, is likelier to be damaged or no row.
func (t *trial) ragged() bool {
	const fewRows = 10
	return !t.endsEmpty && 2*t.short > t.malformed && (t.short > 1 && 100*t.short >= t.rows || t.rows < fewRows && !t.startsMalformed && !t.endsMalformed())
}

// fitRecords sets what only the whole file shows. A setting is kept if the file has its signs, and it makes no more rows malformed.
func (p *profiler) fitRecords(ctx context.Context) error {
	if p.found.looks == nil {
		return nil
	}
	best := p.try(ctx, p.source)
	with := func(change func(*project.Source)) *trial {
		source := best.source
		change(&source)
		return p.try(ctx, source)
	}
	if split := p.found.split; split != nil {
		// A value past the first rows may show that the last field is only mostly empty.
		if best.source.Terminator && best.source.Header.Absent && best.malformed > 0 {
			best = p.withLastField(ctx, best)
		}
		// Hive escapes nothing unless it is told to, and has \N all the same.
		if signs := best.backslashes; best.source.Escape == "" && signs.escapes() {
			if t := with(func(s *project.Source) { s.Escape = project.EscapeBackslash }); t.better(best) ||
				!best.better(t) && t.err == nil && signs.telling() && (split.separator != hiveSeparator || signs.doubled) {
				best = t
			}
		}
		best = fitQuotes(best, split.separator, with)
	}
	if footer := best.footer(p.found.looks, len(p.found.names), p.found.recordTypes); best.err == nil && footer != nil {
		best = with(func(s *project.Source) { s.SkipLast += len(footer) })
		p.notices = append(p.notices, message.Text("profile.footer", "line", footer[0].line))
	}
	if p.found.split != nil && best.ragged() {
		best.source.Ragged = true
	}
	p.source = best.source
	return best.err
}

// withLastField takes the end of each line for one more field, if that leaves fewer rows malformed.
func (p *profiler) withLastField(ctx context.Context, best *trial) *trial {
	found, source := *p.found, best.source
	found.names, found.labels = append(slices.Clip(found.names), madeUpName(len(found.names))), append(slices.Clip(found.labels), "")
	source.Terminator, source.Header.Names = false, found.names
	wider := profiler{input: p.input, zone: p.zone, found: &found}
	if t := wider.try(ctx, source); t.better(best) {
		p.found = &found
		return t
	}
	return best
}

// fitQuotes settles the rows that quotes make malformed. Among commas and semicolons quotes are the rule,
// so there they are given up only if the file is no proper CSV.
func fitQuotes(best *trial, separator string, with func(func(*project.Source)) *trial) *trial {
	if best.malformed == 0 && best.err == nil || best.source.Quote != "" {
		return best
	}
	proper := with(func(s *project.Source) { s.Quote = project.QuoteDouble })
	switch {
	case best.quoted && proper.better(best):
		return proper
	case best.quoted || proper.better(best) && proper.malformed == 0 && (separator == "," || separator == ";"):
		return best
	}
	if none := with(func(s *project.Source) { s.Quote = project.QuoteNone }); none.better(best) && !proper.better(none) {
		return none
	}
	return best
}
