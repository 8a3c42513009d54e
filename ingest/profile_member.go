package ingest

import (
	"archive/zip"
	"cmp"
	"context"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/decant-etl/decant/internal/base/message"
)

// series is the members whose names differ only in their digits, as those of the next day will.
type series struct {
	pattern string
	names   []string
	size    uint64
}

var (
	globSigns   = regexp.MustCompile(`[*?\[\]{}\\]`)
	dateOrCount = regexp.MustCompile(`\d+([-_.]\d+)*`)
	// beside finds the members that come with the rows and have none of their own.
	beside = regexp.MustCompile(`(?i)汇总|彙總|合计|说明|summary|totals?\b|readme|manifest|\.(ok|flg|ctl|md5|sha256|pdf)$`)
)

// LiteralPattern is the pattern that matches just one name.
func LiteralPattern(name string) string { return globSigns.ReplaceAllString(name, `\$0`) }

func seriesOf(members []*zip.File) (all []*series) {
	byPattern := map[string]*series{}
	for _, m := range members {
		name := strings.ReplaceAll(m.Name, `\`, "/")
		pattern := dateOrCount.ReplaceAllString(LiteralPattern(name), "*")
		if byPattern[pattern] == nil {
			byPattern[pattern] = &series{pattern: pattern}
			all = append(all, byPattern[pattern])
		}
		s := byPattern[pattern]
		s.names, s.size = append(s.names, name), s.size+m.UncompressedSize64
	}
	return all
}

// pickMembers takes the largest table of a zip that is no summary, and every other with its columns.
func (p *profiler) pickMembers(ctx context.Context, members []*zip.File) error {
	all := seriesOf(members)
	if len(all) < 2 || slices.ContainsFunc(members, func(m *zip.File) bool { return extensionOf(m.Name) == "zip" }) {
		return nil
	}
	tables := slices.DeleteFunc(slices.Clone(all), func(s *series) bool { return beside.MatchString(path.Base(s.pattern)) })
	if len(tables) == 0 {
		tables = slices.Clone(all)
	}
	slices.SortStableFunc(tables, func(a, b *series) int { return cmp.Compare(b.size, a.size) })
	var detail []string
	var picked []*series
	for _, s := range tables {
		p.source.Member = []string{LiteralPattern(s.names[0])}
		found, err := p.survey(ctx)
		// One that may have rows too is not left out for being unreadable.
		if err != nil && s.size > 0 && extensionOf(s.pattern) == extensionOf(tables[0].pattern) {
			return fmt.Errorf("%s: %w", s.names[0], err)
		}
		if picked == nil {
			detail = found.names
		}
		has := func(name string) bool {
			return slices.ContainsFunc(found.names, func(other string) bool { return SameName(name, other) })
		}
		if err == nil && !slices.ContainsFunc(detail, func(name string) bool { return !has(name) }) && (!found.headerless || len(found.names) == len(detail)) {
			picked = append(picked, s)
		}
	}
	var left []string
	for _, s := range all {
		if !slices.Contains(picked, s) {
			left = append(left, s.names...)
		}
	}
	if p.source.Member = nil; left != nil {
		for _, s := range picked {
			p.source.Member = append(p.source.Member, s.patterns(left)...)
		}
		p.notices = append(p.notices, message.Text("profile.members_left_out", "members", quoteAll(left)))
	}
	return nil
}

// patterns match the series, and none of the others.
func (s *series) patterns(others []string) (patterns []string) {
	if !slices.ContainsFunc(others, func(name string) bool {
		return doublestar.MatchUnvalidated(s.pattern, name) || doublestar.MatchUnvalidated(s.pattern, path.Base(name))
	}) {
		return []string{s.pattern}
	}
	for _, name := range s.names {
		patterns = append(patterns, LiteralPattern(name))
	}
	return patterns
}
