package conform

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/decant-etl/decant/ingest/database"
	"github.com/decant-etl/decant/internal/control"
	"github.com/decant-etl/decant/internal/project"
)

// The kinds of difference that more than one rule has.
const (
	missing = "missing"
	extra   = "not in the standard"
)

// note records a difference of one rule.
type note func(table, item, kind, standard, source string)

func (r *run) compare(ctx context.Context) error {
	db, err := database.Open(ctx, r.Project, r.check.Connection)
	if err != nil {
		return cmp.Or(r.log(ctx, control.CheckResult{Rule: "connection"}, err), err)
	}
	defer db.Close()
	rule := func(name string, compare func(note) error) {
		if err != nil {
			return
		}
		result := control.CheckResult{Rule: name}
		failure := compare(func(table, item, kind, standard, source string) {
			result.Found, result.Left = result.Found+1, result.Left+1
			result.Detail = cmp.Or(result.Detail, strings.TrimSpace(table+" "+item)+": "+kind)
			r.Differences = append(r.Differences, Difference{name, table, item, kind, standard, source})
		})
		err = r.log(ctx, result, failure)
	}
	if len(r.check.Tables) > 0 {
		rule("tables", func(note note) error { return r.compareTables(ctx, db, note) })
	}
	for _, codes := range r.check.Codes {
		rule("codes "+codes.Table, func(note note) error { return r.compareCodes(ctx, db, codes, note) })
	}
	for _, m := range r.check.Mappings {
		rule("mapping "+m.Table+m.Dictionary, func(note note) error { return r.compareMapping(ctx, db, m, note) })
	}
	return err
}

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
		if kind, length := db.SameType(want.Type, got.Type); !kind || !length {
			note(standard.Name, want.Name, map[bool]string{true: "length", false: "type"}[kind], want.Type, got.Type)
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
			note(standard.Name, "foreign key", map[bool]string{true: missing, false: "cannot be read from this kind of database"}[db.HasForeignKeys()], spell(key), "")
		}
	}
	for _, key := range source.ForeignKeys {
		if r.check.Closed && lacks(standard, key) {
			note(standard.Name, "foreign key", extra, "", spell(key))
		}
	}
}

// Capture writes the file of a check whose standard is a database as it stands.
func Capture(ctx context.Context, p *project.Project, connection string) (text []byte, tables int, err error) {
	db, err := database.Open(ctx, p, connection)
	if err != nil {
		return nil, 0, err
	}
	defer db.Close()
	check := project.Check{Connection: connection}
	if check.Tables, err = db.Structure(ctx, func(string) bool { return true }); err != nil || len(check.Tables) == 0 {
		return nil, 0, cmp.Or(err, fmt.Errorf("connection %q shows no table", connection))
	}
	var root yaml.Node
	if err := root.Encode(check); err != nil {
		return nil, 0, err
	}
	// A column or a key stands on one line.
	for _, table := range root.Content[len(root.Content)-1].Content {
		for _, list := range table.Content {
			for _, item := range list.Content {
				if item.Kind == yaml.MappingNode {
					item.Style = yaml.FlowStyle
				}
			}
		}
	}
	text, err = yaml.Marshal(&root)
	return text, len(check.Tables), err
}
