package conform

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/decant-etl/decant/ingest/database"
	"github.com/decant-etl/decant/internal/base/coltype"
	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/layers/query"
)

// maxCodes is the most rows that a code table, a mapping or a column's distinct codes may have, since they are compared in memory.
const maxCodes = 1_000_000

var errTooMany = message.Error("check.too_many_codes", "limit", maxCodes)

// plainOf spells values so that equal ones of a type are equal texts. A char column pads them.
func plainOf(kind coltype.Type) func(text string) string {
	normalise := kind.Define(coltype.Size{}).Normalise
	return func(text string) string { return normalise(strings.TrimRight(text, " ")) }
}

// entries gives some columns of a dictionary, once it is up to date with its own source.
func (r *run) entries(ctx context.Context, d *project.Feed, names []string) (rows [][]string, kinds []coltype.Type, err error) {
	batches, err := r.Loader.Run(ctx, d)
	if at := slices.IndexFunc(batches, func(b *control.Batch) bool { return b.Status != control.Published }); err == nil && at >= 0 {
		err = message.Error("check.dictionary_not_published", "dictionary", batches[at].Feed, "status", batches[at].Status, "reason", batches[at].Reason)
	}
	var table export.Table
	if err == nil {
		err = r.Loader.Rows.ListRows(ctx, d, query.RowFilter{Limit: maxCodes + 1}, &table)
	}
	if err != nil || len(table.Rows) > maxCodes {
		return nil, nil, cmp.Or(err, errTooMany)
	}
	rows = make([][]string, len(table.Rows))
	for _, name := range names {
		at := slices.IndexFunc(d.Fields, func(field *project.Field) bool { return field.Name == name })
		kinds = append(kinds, d.Fields[at].Type)
		plain := plainOf(d.Fields[at].Type)
		for i, row := range table.Rows {
			rows[i] = append(rows[i], plain(row[at].Text))
		}
	}
	return rows, kinds, nil
}

func sourceRows(ctx context.Context, db *database.DB, table string, names []string, kinds []coltype.Type, distinct bool) (rows [][]string, err error) {
	var plain []func(string) string
	for _, kind := range kinds {
		plain = append(plain, plainOf(kind))
	}
	err = db.Values(ctx, table, names, distinct, func(row []string) error {
		for i := range row {
			row[i] = plain[i](row[i])
		}
		if rows = append(rows, row); len(rows) > maxCodes {
			return errTooMany
		}
		return nil
	})
	slices.SortFunc(rows, slices.Compare)
	return rows, err
}

func (r *run) compareCodes(ctx context.Context, db *database.DB, codes *project.CodeTable, note note) error {
	names := slices.Clone(codes.Standard.Identity())
	keyParts := len(names)
	for _, column := range codes.Standard.Columns {
		if !slices.Contains(names, column.Name) {
			names = append(names, column.Name)
		}
	}
	standard, kinds, err := r.entries(ctx, codes.Standard, names)
	if err != nil {
		return err
	}
	theirs := make([]string, len(names))
	for i, name := range names {
		theirs[i] = cmp.Or(codes.Columns[name], name)
	}
	source, err := sourceRows(ctx, db, codes.Table, theirs, kinds, false)
	if err != nil {
		return err
	}
	keyOf := func(row []string) string { return fmt.Sprintf("%q", row[:keyParts]) }
	wanted, seen := map[string][]string{}, map[string]bool{}
	for _, row := range standard {
		wanted[keyOf(row)] = row
	}
	for _, row := range source {
		code, want := strings.Join(row[:keyParts], ", "), wanted[keyOf(row)]
		switch {
		case seen[keyOf(row)]:
			note(codes.Table, code, "repeated", "", strings.Join(row[keyParts:], ", "))
		case want == nil:
			note(codes.Table, code, extra, "", strings.Join(row[keyParts:], ", "))
		case !slices.Equal(want, row):
			note(codes.Table, code, message.Text("check.other_values"), strings.Join(want[keyParts:], ", "), strings.Join(row[keyParts:], ", "))
		}
		seen[keyOf(row)] = true
	}
	for _, row := range standard {
		if !seen[keyOf(row)] {
			note(codes.Table, strings.Join(row[:keyParts], ", "), missing, strings.Join(row[keyParts:], ", "), "")
		}
	}
	return nil
}

// compareMapping demands that each old code in use leads to one new code, which the standard has.
func (r *run) compareMapping(ctx context.Context, db *database.DB, m *project.Mapping, note note) error {
	standard, kinds, err := r.entries(ctx, m.Standard, m.Standard.Key)
	if err != nil {
		return err
	}
	var pairs [][]string
	if m.Own != nil {
		pairs, _, err = r.entries(ctx, m.Own, []string{m.Old, m.New})
	} else {
		pairs, err = sourceRows(ctx, db, m.Table, []string{m.Old, m.New}, []coltype.Type{coltype.String, kinds[0]}, true)
	}
	if err != nil {
		return err
	}
	valid, leadsTo := map[string]bool{}, map[string][]string{}
	for _, row := range standard {
		valid[row[0]] = true
	}
	for _, pair := range pairs {
		if !slices.Contains(leadsTo[pair[0]], pair[1]) {
			leadsTo[pair[0]] = append(leadsTo[pair[0]], pair[1])
		}
	}
	for _, old := range slices.Sorted(maps.Keys(leadsTo)) {
		if news := leadsTo[old]; len(news) > 1 {
			note(m.Table+m.Dictionary, old, message.Text("check.several_codes"), "", strings.Join(news, ", "))
		} else if !valid[news[0]] {
			note(m.Table+m.Dictionary, old, message.Text("check.code_leads_to", "kind", extra), "", news[0])
		}
	}
	for _, place := range m.Used {
		dot := strings.LastIndex(place, ".")
		if dot < 0 {
			return message.Error("check.column_reference_invalid", "text", place)
		}
		used, err := sourceRows(ctx, db, place[:dot], []string{place[dot+1:]}, []coltype.Type{coltype.String}, true)
		if err != nil {
			return err
		}
		for _, row := range used {
			if row[0] != "" && leadsTo[row[0]] == nil {
				note(place, row[0], message.Text("check.no_mapping"), "", "")
			}
		}
	}
	return nil
}
