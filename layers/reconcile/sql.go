package reconcile

import (
	"context"
	_ "embed"
	"fmt"
	"slices"
	"strings"
	"text/template"

	"github.com/decant-etl/decant/ingest"
	"github.com/decant-etl/decant/internal/base/coltype"
	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/warehouse"
	"github.com/decant-etl/decant/layers/transform"
)

// identifying lists the columns by which a row is known.
func (a *comparison) identifying() (fields []*project.Field) {
	if len(a.tx.Feed.Key) == 0 {
		return a.tx.Feed.Fields[:len(a.tx.Feed.Columns)]
	}
	for _, name := range a.tx.Feed.Identity() {
		field, _ := a.tx.Feed.Field(name)
		fields = append(fields, field)
	}
	return fields
}

// rows is a parenthesised query for those that the source is held against, and keys one for their entries. Of a history, they are the open versions.
func (a *comparison) rows() string {
	if a.tx.Feed.Load == project.SCD2 {
		return fmt.Sprintf("(SELECT * FROM %s WHERE %s = '%s')", a.tables.RowsAt(a.tx.Before), project.ValidTo, coltype.NoEnd)
	}
	return a.tables.RowsAt(a.tx.Before)
}

func (a *comparison) keys() string {
	if a.tx.Feed.Load == project.SCD2 {
		return fmt.Sprintf("%s AND _to = '%s'", a.tables.LiveKeys(a.tx.Before), coltype.NoEnd)
	}
	return a.tables.LiveKeys(a.tx.Before)
}

// hashOf tells nulls from empty text, and one value's end from the next one's start.
func hashOf(fields []*project.Field, value func(*project.Field) string) string {
	return fmt.Sprintf("sipHash64(toString(tuple(%s)))", warehouse.List(fields, func(field *project.Field) string {
		return field.Definition().ZonelessSQL(value(field))
	}))
}

func (a *comparison) totals(ctx context.Context) ([]Total, error) {
	totals := []Total{{Name: "rows"}}
	exact := slices.DeleteFunc(slices.Clone(a.tx.Feed.Fields[:len(a.tx.Feed.Columns)]), func(field *project.Field) bool { return !field.Type.Exact() })
	figures := []string{"toString(count())"}
	for _, field := range exact {
		totals = append(totals, Total{Name: "sum of " + field.Name})
		figures = append(figures, fmt.Sprintf("toDecimalString(ifNull(sum(toDecimal256(%s, %d)), 0), %[2]d)", feedtable.ValueOf(field), field.Scale))
	}
	totals = append(totals, Total{Name: "hash of keys"})
	side := func(value func(*project.Field) string, from string) string {
		return fmt.Sprintf("(SELECT [%s, lower(hex(sum(%s)))] FROM %s)", strings.Join(figures, ", "), hashOf(a.identifying(), value), from)
	}
	var source, dw []string
	err := a.tx.Warehouse.One(ctx, fmt.Sprintf("SELECT %s, %s",
		side(a.sql.Plan.Masked, a.sql.Rows("1")), side(feedtable.ValueOf, a.rows())), &source, &dw)
	for i := range source {
		totals[i].Source, totals[i].DW = source[i], dw[i]
	}
	return totals, err
}

// reconcileBuckets bounds the memory that it takes to pass over the rows which are the same.
const reconcileBuckets = 1 << 20

//go:embed sql/differences.sql
var differencesSQL string

// details explain a difference. The statement puts a row's problems in place of {}.
var details = map[string]*message.Message{
	"damaged":          message.New("reconcile.damaged"),
	"kept":             message.New("reconcile.kept"),
	"gone":             message.New("reconcile.gone"),
	"now_filtered":     message.New("reconcile.now_filtered"),
	"archived":         message.New("reconcile.archived"),
	"archive_differs":  message.New("reconcile.archive_differs"),
	"change_due":       message.New("reconcile.change_due"),
	"change_missed":    message.New("reconcile.change_missed"),
	"due":              message.New("reconcile.due"),
	"missed":           message.New("reconcile.missed"),
	"older_kept":       message.New("reconcile.older_kept", "problems", "{}"),
	"rejected_earlier": message.New("reconcile.rejected_earlier", "problems", "{}"),
}

var differenceStatements = template.Must(template.New("differences").Funcs(template.FuncMap{
	"say": func(detail string) string { return warehouse.Text(details[detail].Error()) },
}).Parse(differencesSQL))

func (a *comparison) findDifferences(ctx context.Context, into warehouse.Table) error {
	due, err := a.due(ctx)
	if err != nil {
		return err
	}
	declared := slices.DeleteFunc(slices.Clone(a.tx.Feed.Fields[:len(a.tx.Feed.Columns)]), func(field *project.Field) bool {
		return a.tx.Feed.Load == project.SCD2 && feedtable.Declared(a.tx.Feed, field.Name).IsDate()
	})
	version, noVersion := "0", "0"
	if field, err := a.tx.Feed.Field(a.tx.Feed.VersionColumn); err == nil {
		version = "assumeNotNull(" + warehouse.Name(field.Name) + ")"
		noVersion = "defaultValueOfTypeName(" + warehouse.Text(warehouse.BaseType(field, a.tx.Feed.Zone)) + ")"
	}
	shown := func(value func(*project.Field) string) string {
		return warehouse.List(a.identifying(), func(field *project.Field) string { return fmt.Sprintf("ifNull(toString(%s), '')", value(field)) })
	}
	bucket := func(value func(*project.Field) string) string {
		return fmt.Sprintf("toUInt32(%s %% %d)", hashOf(a.identifying(), value), reconcileBuckets)
	}
	parts := struct {
		Verdicts                                                                  string
		Buckets, Compared, Differences                                            warehouse.Table
		Source, Rows, Keys, Rejects, Problems, Due, Row, Away, Version, NoVersion string
		SourceValues, StoredValues, SourceShown, StoredShown                      string
		SourceBucket, StoredBucket, SourceIdentity, ReceivedIdentity              string
		Keyed, LastLeads, Keeps                                                   bool
		Filtered, RuleFailed, Conflict                                            transform.Verdict
	}{
		Buckets: a.tx.Scratch(a.tx.Warehouse.ODS, "buckets"), SourceBucket: bucket(a.sql.Plan.Masked), StoredBucket: bucket(feedtable.ValueOf),
		Compared: a.tx.Scratch(a.tx.Warehouse.ODS, "compared"), Differences: into, Verdicts: a.sql.AllVerdicts(),
		Source: a.sql.Rows("1"), Rows: a.rows(), Keys: a.keys(), Version: version, NoVersion: noVersion, Rejects: a.tables.OpenRejects(a.tx.Before),
		Problems: a.sql.Plan.Problems(),
		Away:     a.awaySQL(), Due: due, Row: a.sql.Plan.RowHash(),
		SourceValues: hashOf(declared, a.sql.Plan.Masked), StoredValues: hashOf(declared, feedtable.ValueOf), SourceShown: shown(a.sql.Plan.Masked), StoredShown: shown(feedtable.ValueOf),
		SourceIdentity:   a.asReceived(a.sql.Received),
		ReceivedIdentity: a.asReceived(func(i int) string { return "received[" + warehouse.Text(a.tx.Feed.Columns[i].Name) + "]" }),
		Keyed:            len(a.tx.Feed.Key) > 0, LastLeads: a.tx.Feed.Load.LatestWins() && !a.tx.Feed.Dictionary,
		Keeps:    a.tx.Feed.Load == project.Append || a.tx.Feed.Load == project.Merge && !a.listing.ReportsDeletes,
		Filtered: transform.Filtered, RuleFailed: transform.RuleFailed, Conflict: transform.Conflict,
	}
	for _, name := range []string{"narrow", "compare", "explain"} {
		var statement strings.Builder
		if err := differenceStatements.ExecuteTemplate(&statement, name, parts); err != nil {
			return err
		}
		if err := a.tx.Warehouse.Exec(ctx, statement.String()); err != nil {
			return err
		}
	}
	return nil
}

// asReceived hashes a row's cells, by which a row of the source is known among the rejects.
func (a *comparison) asReceived(cell func(column int) string) string {
	cells := make([]string, len(a.tx.Feed.Columns))
	for i := range cells {
		cells[i] = cell(i)
	}
	return "sipHash64([" + strings.Join(cells, ", ") + "])"
}

// due is SQL that tells whether the next run would read a row of the source.
func (a *comparison) due(ctx context.Context) (string, error) {
	if a.listing.Tagged {
		return fmt.Sprintf("mapContains(_received, %d)", ingest.TagKey), nil
	}
	var contents []string
	for _, file := range a.batch.Files {
		contents = append(contents, file.SHA256)
	}
	known, err := a.tx.Locked.Control.KnownFiles(ctx, a.tx.Feed.Name, nil, contents)
	due := warehouse.List(a.batch.Files, func(ours *control.File) string {
		return fmt.Sprint(!slices.ContainsFunc(known, func(file *control.File) bool {
			samePlace := file.Name == ours.Name || file.Details.Delivery.PathValues == ours.Details.Delivery.PathValues
			return file.SHA256 == ours.SHA256 && file.Status == control.Published && samePlace
		}))
	})
	return "[" + due + "][_file + 1]", err
}

// awaySQL has SQL that tells whether an entry of the key table is of an archived row, or, for a feed
// without a key, whether a row of the source may be one.
func (a *comparison) awaySQL() string {
	s := a.tx.Before
	away := s.Away()
	switch {
	case len(away) == 0:
		return "false"
	case len(a.tx.Feed.Key) > 0:
		return feedtable.InMonths("_time", away...)
	case a.tx.Feed.Time == "":
		return "true"
	}
	return "ifNull(" + feedtable.InMonths(a.tables.Time(), away...) + ", false)"
}
