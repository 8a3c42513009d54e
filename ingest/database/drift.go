package database

import (
	"fmt"
	"slices"
	"strings"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project"
)

// Drift is how the source's columns differ from the feed's, and from those that it last accepted.
type Drift struct {
	// Missing says why the source cannot be read at all, and Narrowed why its rows should be looked at first.
	Missing, Narrowed string
	// Added are the columns that have appeared and are not declared.
	Added []Column
	// leftOut are the columns that are not declared, at a feed's first load.
	leftOut []Column
}

// Drift compares the catalogue with the feed and with its position.
func (s *Source) Drift(at string) Drift {
	var drift Drift
	if len(s.missing) > 0 || len(s.selected) == 0 {
		lacking := s.missing
		if len(lacking) == 0 {
			lacking = s.feed.Columns[0].From
		}
		columns := joined(lacking, " or ", func(name string) string { return fmt.Sprintf("%q", name) })
		if nearest, near := project.Nearest(lacking[0], namesOf(s.columns)); near {
			drift.Missing = message.Text("database.columns_missing", "source", s.Name, "columns", columns, "nearest", nearest)
		} else {
			drift.Missing = message.Text("database.columns_absent", "source", s.Name, "columns", columns, "present", project.Choices(namesOf(s.columns)))
		}
	}
	last, _ := parsePosition(at)
	var narrowed []string
	for _, c := range s.columns {
		known, read := slices.Index(namesOf(last.Columns), c.Name), slices.Contains(s.selected, c)
		switch {
		case !read && last.Source == "":
			drift.leftOut = append(drift.leftOut, c)
		case !read && known < 0:
			drift.Added = append(drift.Added, c)
		case read && known >= 0 && !c.holds(s.db.column("", last.Columns[known].Type).typeClass):
			narrowed = append(narrowed, message.Text("database.type_change", "column", c.Name, "old", last.Columns[known].Type, "new", c.Type))
		}
	}
	if narrowed != nil {
		drift.Narrowed = message.Text("database.columns_narrowed", "source", s.Name, "changes", strings.Join(narrowed, " and "))
	}
	return drift
}

// Notices words the columns that are not loaded.
func (d Drift) Notices() (notices []string) {
	if d.leftOut != nil {
		notices = append(notices, message.Text("database.columns_left_out", "columns", joined(d.leftOut, ", ", func(c Column) string { return fmt.Sprintf("%q", c.Name) })))
	}
	for _, c := range d.Added {
		notices = append(notices, message.Text("database.column_added", "column", c.Name, "declaration", c.Declared(func(string) bool { return false }).Declaration()))
	}
	return notices
}
