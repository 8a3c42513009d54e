package service

import (
	"regexp"
	"slices"
	"strings"

	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/project"
)

const hiddenTerm = "***"

// auditedTerm is a search term as the trail may keep it, which nobody can change later.
func auditedTerm(feeds []*project.Feed, term string) string {
	if slices.ContainsFunc(feeds, func(feed *project.Feed) bool { return feedtable.MayBeMasked(feed, term) }) {
		return hiddenTerm
	}
	return term
}

// auditedConditions does so for each COLUMN=VALUE. Any value of a masked column may have been typed in clear.
func auditedConditions(feeds []*project.Feed, where []string) (kept []string) {
	for _, condition := range where {
		name, value, found := strings.Cut(condition, "=")
		masked := slices.ContainsFunc(feeds, func(feed *project.Feed) bool {
			field, err := feed.Field(strings.TrimSpace(name))
			return err == nil && field.Masked()
		})
		switch {
		case !found:
			kept = append(kept, auditedTerm(feeds, condition))
		case masked:
			kept = append(kept, name+"="+hiddenTerm)
		default:
			kept = append(kept, name+"="+auditedTerm(feeds, value))
		}
	}
	return kept
}

// sqlValue finds the texts and the numbers of a query, and its comments.
var sqlValue = regexp.MustCompile(`(?s)'(?:[^'\\]|\\.)*'|\b\d\w*|--[^\n]*|/\*.*?\*/`)

// auditedSQL does so for each value in a query, and hides them all in one that names a masked column.
func auditedSQL(feeds []*project.Feed, query string) string {
	names := project.Expression{Text: query}.Names()
	masked := slices.ContainsFunc(feeds, func(feed *project.Feed) bool {
		return slices.ContainsFunc(feed.Fields, func(field *project.Field) bool { return field.Masked() && slices.Contains(names, field.Name) })
	})
	return sqlValue.ReplaceAllStringFunc(query, func(value string) string {
		if masked || auditedTerm(feeds, strings.Trim(value, "'")) == hiddenTerm {
			return hiddenTerm
		}
		return value
	})
}
