package conform

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/decant-etl/decant/ingest/database"
	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project"
)

// Names match whatever their case, since databases fold it in different ways.
var fold = strings.ToLower

func (r *run) compareTables(ctx context.Context, db *database.DB, note note) error {
	wanted, found := map[string]bool{}, map[string]*project.StandardTable{}
	for _, t := range r.check.Tables {
		wanted[fold(t.Name)] = true
	}
	tables, err := db.Structure(ctx, func(name string) bool {
		if r.check.Closed && !wanted[fold(name)] {
			note(name, "", extra, "", "")
		}
		return wanted[fold(name)]
	})
	if err != nil {
		return err
	}
	for _, t := range tables {
		found[fold(t.Name)] = t
	}
	for _, standard := range r.check.Tables {
		if source := found[fold(standard.Name)]; source == nil {
			note(standard.Name, "", missing, "", "")
		} else {
			r.compareColumns(db, standard, source, note)
			r.compareKeys(db, standard, source, note)
		}
	}
	return nil
}

func (r *run) compareColumns(db *database.DB, standard, source *project.StandardTable, note note) {
	left := slices.Clone(source.Columns)
	for _, want := range standard.Columns {
		at := slices.IndexFunc(left, func(c project.StandardColumn) bool { return fold(c.Name) == fold(want.Name) })
		if at < 0 {
			note(standard.Name, want.Name, missing, want.Type, "")
			continue
		}
		got := left[at]
		left = slices.Delete(left, at, at+1)
		if kind, length := db.SameType(want.Type, got.Type); !kind {
			note(standard.Name, want.Name, "type", want.Type, got.Type)
		} else if !length {
			note(standard.Name, want.Name, "length", want.Type, got.Type)
		}
		if want.Required && !got.Required {
			note(standard.Name, want.Name, "allows null", "not null", "null")
		}
	}
	for i := 0; i < len(left) && r.check.Closed; i++ {
		note(standard.Name, left[i].Name, extra, "", left[i].Type)
	}
}

func (r *run) compareKeys(db *database.DB, standard, source *project.StandardTable, note note) {
	want, got := strings.Join(standard.PrimaryKey, ", "), strings.Join(source.PrimaryKey, ", ")
	if fold(want) != fold(got) && (want != "" || r.check.Closed) {
		note(standard.Name, "primary key", "primary key", want, got)
	}
	spell := func(key project.ForeignKey) string {
		return fmt.Sprintf("(%s) → %s (%s)", strings.Join(key.Columns, ", "), key.Table, strings.Join(key.References, ", "))
	}
	lacks := func(t *project.StandardTable, key project.ForeignKey) bool {
		return !slices.ContainsFunc(t.ForeignKeys, func(other project.ForeignKey) bool { return fold(spell(other)) == fold(spell(key)) })
	}
	for _, key := range standard.ForeignKeys {
		if lacks(source, key) {
			note(standard.Name, "foreign key", map[bool]string{true: missing, false: message.Text("check.not_readable")}[db.HasForeignKeys()], spell(key), "")
		}
	}
	for _, key := range source.ForeignKeys {
		if r.check.Closed && lacks(standard, key) {
			note(standard.Name, "foreign key", extra, "", spell(key))
		}
	}
}
