package layers

import (
	"context"
	_ "embed"
	"fmt"
	"slices"
	"strings"
	"text/template"

	"github.com/decant-etl/decant/ingest"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// identifying lists the columns by which a row is known.
func (t tables) identifying() (fields []*project.Field) {
	if len(t.feed.Key) == 0 {
		return t.feed.Fields[:len(t.feed.Columns)]
	}
	for _, name := range t.feed.Identity() {
		field, _ := t.feed.Field(name)
		fields = append(fields, field)
	}
	return fields
}

// hashOf tells nulls from empty text, and one value's end from the next one's start.
func hashOf(fields []*project.Field, value func(*project.Field) string) string {
	return fmt.Sprintf("sipHash64(toString(tuple(%s)))", joinEach(fields, func(field *project.Field) string {
		if field.Type == project.DateTime {
			return "toUnixTimestamp64Micro(" + value(field) + ")"
		}
		return value(field)
	}))
}

func (a *attempt) totals(ctx context.Context) ([]Total, error) {
	totals := []Total{{Name: "rows"}}
	exact := slices.DeleteFunc(slices.Clone(a.feed.Fields[:len(a.feed.Columns)]), func(field *project.Field) bool { return !field.Type.Exact() })
	figures := []string{"toString(count())"}
	for _, field := range exact {
		totals = append(totals, Total{Name: "sum of " + field.Name})
		figures = append(figures, fmt.Sprintf("toDecimalString(ifNull(sum(toDecimal256(%s, %d)), 0), %[2]d)", storedValue(field), field.Scale))
	}
	totals = append(totals, Total{Name: "hash of keys"})
	side := func(value func(*project.Field) string, from string) string {
		return fmt.Sprintf("(SELECT [%s, lower(hex(sum(%s)))] FROM %s)", strings.Join(figures, ", "), hashOf(a.identifying(), value), from)
	}
	var source, dw []string
	err := a.warehouse.One(ctx, fmt.Sprintf("SELECT %s, %s",
		side(a.masked, a.plan.over(a.ods, "1")), side(storedValue, a.rowsAt(a.before))), &source, &dw)
	for i := range source {
		totals[i].Source, totals[i].DW = source[i], dw[i]
	}
	return totals, err
}

// reconcileBuckets bounds the memory that it takes to pass over the rows which are the same.
const reconcileBuckets = 1 << 20

//go:embed sql/differences.sql
var differencesSQL string

var differenceStatements = template.Must(template.New("differences").Parse(differencesSQL))

func (a *attempt) findDifferences(ctx context.Context, into warehouse.Table) error {
	due, err := a.due(ctx)
	if err != nil {
		return err
	}
	declared := a.feed.Fields[:len(a.feed.Columns)]
	shown := func(value func(*project.Field) string) string {
		return joinEach(a.identifying(), func(field *project.Field) string { return fmt.Sprintf("ifNull(toString(%s), '')", value(field)) })
	}
	bucket := func(value func(*project.Field) string) string {
		return fmt.Sprintf("toUInt32(%s %% %d)", hashOf(a.identifying(), value), reconcileBuckets)
	}
	parts := struct {
		Buckets, Compared, Differences, Verdicts                     warehouse.Table
		Source, Rows, Keys, Rejects, Problems, Due, Row, Away        string
		SourceValues, StoredValues, SourceShown, StoredShown         string
		SourceBucket, StoredBucket, SourceIdentity, ReceivedIdentity string
		Keyed, LastLeads, Keeps                                      bool
		Filtered, RuleFailed, Conflict                               verdict
	}{
		Buckets: a.scratch(a.warehouse.ODS, "buckets"), SourceBucket: bucket(a.masked), StoredBucket: bucket(storedValue),
		Compared: a.scratch(a.warehouse.ODS, "compared"), Differences: into, Verdicts: a.verdicts,
		Source: a.plan.over(a.ods, "1"), Rows: a.rowsAt(a.before), Keys: a.liveKeys(a.before), Rejects: a.openRejects(a.before),
		Problems: a.plan.problems(),
		Away:     a.awaySQL(), Due: due, Row: a.plan.rowHash(),
		SourceValues: hashOf(declared, a.masked), StoredValues: hashOf(declared, storedValue), SourceShown: shown(a.masked), StoredShown: shown(storedValue),
		SourceIdentity:   a.asReceived(a.received),
		ReceivedIdentity: a.asReceived(func(i int) string { return "received[" + warehouse.Text(a.feed.Columns[i].Name) + "]" }),
		Keyed:            len(a.feed.Key) > 0, LastLeads: a.feed.Load.LatestWins() && !a.feed.Dictionary,
		Keeps:    a.feed.Load == project.Append || a.feed.Load == project.Merge && !a.feed.Source.FromDatabase(),
		Filtered: filtered, RuleFailed: ruleFailed, Conflict: conflict,
	}
	for _, name := range []string{"narrow", "compare", "explain"} {
		var statement strings.Builder
		if err := differenceStatements.ExecuteTemplate(&statement, name, parts); err != nil {
			return err
		}
		if err := a.warehouse.Exec(ctx, statement.String()); err != nil {
			return err
		}
	}
	return nil
}

// asReceived hashes a row's cells, by which a row of the source is known among the rejects.
func (a *attempt) asReceived(cell func(column int) string) string {
	cells := make([]string, len(a.feed.Columns))
	for i := range cells {
		cells[i] = cell(i)
	}
	return "sipHash64([" + strings.Join(cells, ", ") + "])"
}

// due is SQL that tells whether the next run would read a row of the source.
func (a *attempt) due(ctx context.Context) (string, error) {
	if a.feed.Source.FromDatabase() {
		return fmt.Sprintf("mapContains(_received, %d)", ingest.TagKey), nil
	}
	var contents []string
	for _, file := range a.batch.Files {
		contents = append(contents, file.SHA256)
	}
	known, err := a.control.KnownFiles(ctx, a.feed.Name, nil, contents)
	due := joinEach(contents, func(content string) string {
		return fmt.Sprint(!slices.ContainsFunc(known, func(file *control.File) bool { return file.SHA256 == content && file.Status == control.Published }))
	})
	return "[" + due + "][_file + 1]", err
}
