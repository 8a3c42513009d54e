package ingest

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project"
)

// survey reads as far as the names. What it has found counts even with an error.
func (p *profiler) survey(ctx context.Context) (*survey, error) {
	found, source := &survey{header: p.hasHeader}, p.source
	if source.Format == project.FormatFixed && source.Fields == nil {
		source.Format = "csv" // it keeps the first lines
	}
	_, err := scan(ctx, &project.Feed{Source: source, Zone: p.zone}, p.input, found, nil)
	if errors.Is(err, errSurveyed) {
		err = nil
	}
	if err == nil && len(found.names) == 0 {
		err = message.Error("profile.no_record")
	}
	return found, err
}

// findTable sets what the start of the file shows: where its rows are, and how their fields are parted and named.
func (p *profiler) findTable(ctx context.Context) (err error) {
	if p.found, err = p.survey(ctx); p.source.Member == nil && len(p.found.members) > 1 {
		if err := p.pickMembers(ctx, p.found.members); err != nil {
			return err
		}
		p.found, err = p.survey(ctx)
	}
	if err != nil {
		return err
	}
	found, s := p.found, &p.source
	s.Records = cmp.Or(s.Records, found.records)
	if found.split != nil && (s.Format == project.FormatFixed || s.Format == "" && s.Separator == "" && found.split.mayBeFixed(found.text)) {
		if err := p.findFields(); err != nil {
			return err
		}
	}
	if found.doubted {
		p.notices = append(p.notices, message.Text("profile.header_in_doubt", "line", found.start))
	}
	if found.titled {
		s.SkipFirst += found.start - 1
		p.notices = append(p.notices, message.Text("profile.titles", "line", s.SkipFirst+1))
	}
	if s.Fields != nil {
		return nil
	}
	if found.headerless {
		s.Header = project.Header{Absent: true, Names: found.names}
	}
	if found.split != nil && len(found.names) > 1 && (found.headerless || found.terminator || !found.split.usual()) {
		s.Separator, s.Terminator = found.split.separator, s.Terminator || found.terminator
	}
	if found.split != nil && found.split.escapes {
		s.Escape = project.EscapeBackslash
	}
	return nil
}

// findFields takes the file for one of fixed widths, if its lines line up.
func (p *profiler) findFields() error {
	found, s := p.found, &p.source
	fixed := guessFixed(found.text, s.Encoding)
	if fixed == nil && s.Format == project.FormatFixed {
		return message.Error("profile.no_fields")
	} else if fixed == nil {
		return nil
	}
	rows := make([]*header, len(fixed.rows))
	for i, row := range fixed.rows {
		rows[i] = newHeader(nil, row)
	}
	h := found.likeliest(rows, fixed.lines)
	found.table, found.format, found.split, found.names, found.labels = found.next, project.FormatFixed, nil, nil, nil
	for i := range fixed.Fields {
		label := ""
		if !found.headerless {
			label = h.names[i]
		}
		name := cmp.Or(label, madeUpName(i))
		if slices.ContainsFunc(found.names, func(other string) bool { return SameName(name, other) }) {
			name = madeUpName(i)
		}
		fixed.Fields[i].Name, found.names, found.labels = name, append(found.names, name), append(found.labels, label)
	}
	if !found.headerless {
		s.SkipFirst += found.start
		if next := slices.Index(fixed.lines, found.start+1); next >= 0 && onlyDashes(fixed.rows[next]) {
			s.SkipFirst++
		}
	}
	s.Format, s.Fields, s.Widths, s.Ragged = project.FormatFixed, fixed.Fields, fixed.Widths, fixed.Ragged
	p.notices = append(p.notices, message.Text("profile.fields_guessed"))
	return nil
}
