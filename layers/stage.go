package layers

import (
	"context"
	_ "embed"
	"fmt"
	"strings"
	"text/template"

	"golang.org/x/sync/errgroup"

	"github.com/decant-etl/decant/ingest"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/warehouse"
)

//go:embed sql/rejects.sql
var rejectsSQL string

var rejectsInsert = template.Must(template.New("rejects").Parse(rejectsSQL))

// stageAll writes everything that publishing will attach.
func (a *attempt) stageAll(ctx context.Context) error {
	var turnedAway, updated uint64
	err := a.warehouse.One(ctx, fmt.Sprintf("SELECT countIf(_verdict <= %d), countIf(_verdict = %d) FROM %s", duplicate, updates, a.verdicts),
		&turnedAway, &updated)
	if err != nil {
		return err
	}
	if err := a.stageRemovals(ctx, updated > 0); err != nil {
		return err
	}
	inserts := map[warehouse.Table]func(into warehouse.Table) (string, error){a.rows: a.insertRows}
	if len(a.feed.Key) > 0 {
		inserts[a.keys] = a.insertKeys
	}
	if turnedAway > 0 {
		inserts[a.rejects] = a.insertRejects
	}
	var statements []string
	for target, insert := range inserts {
		staged, err := a.stage(ctx, target)
		if err != nil {
			return err
		}
		statement, err := insert(staged)
		if err != nil {
			return err
		}
		statements = append(statements, statement)
	}
	group, ctx := errgroup.WithContext(ctx)
	for _, statement := range statements {
		group.Go(func() error { return a.warehouse.Exec(ctx, statement) })
	}
	return group.Wait()
}

// loading is a query for the rows that go to DW.
func (a *attempt) loading() string {
	return a.plan.over(a.ods, "NOT "+a.judged("_verdict != %d", updates))
}

// now is when the batch was started.
func (a *attempt) now() string {
	return fmt.Sprintf("fromUnixTimestamp64Micro(toInt64(%d), %s)", a.batch.StartedAt.UnixMicro(), warehouse.Text(a.feed.Zone.String()))
}

func (a *attempt) rowTime() string {
	if a.feed.Time == "" {
		return a.now()
	}
	return a.time()
}

func (a *attempt) insertRows(into warehouse.Table) (string, error) {
	values := joinEach(a.feed.Fields, a.masked)
	if a.feed.Time == "" {
		values += ", " + a.now()
	}
	return fmt.Sprintf("INSERT INTO %s (%s) SELECT %s, %d, _file, _row FROM %s", into, a.storedColumns(), values, a.number, a.loading()), nil
}

func (a *attempt) insertKeys(into warehouse.Table) (string, error) {
	origin := "0, 0" // a row that this attempt read is its own origin, and zeros take no room
	if a.origin.Attempt != fmt.Sprint(a.number) {
		origin = a.origin.Attempt + ", " + a.origin.Row
	}
	return fmt.Sprintf(`INSERT INTO %s (_key, _hash, _time, _attempt, _file, _row, _origin_attempt, _origin_row)
		SELECT _key, %s, %s, %d, _file, _row, %s FROM %s`, into, a.plan.rowHash(), a.rowTime(), a.number, origin, a.loading()), nil
}

func (a *attempt) insertRejects(into warehouse.Table) (string, error) {
	var sources, received, found, masks []string
	for _, file := range a.batch.Files {
		sources = append(sources, file.Name)
	}
	for i, column := range a.feed.Columns {
		text := fmt.Sprintf("if(mapContains(_received, %[1]d), _received[%[1]d], %s)", i, ingest.Spelling(a.feed, &column.Field))
		received = append(received, warehouse.Text(column.Name), text)
		if column.Masked() {
			masks = append(masks, warehouse.Text(column.Name),
				fmt.Sprintf("ifNull(%s, if(%s = '', '', %s))", a.masked(&column.Field), text, warehouse.Text(redacted)))
		}
	}
	for _, field := range a.lookedUp() {
		found = append(found, warehouse.Text(field.Name), fmt.Sprintf("ifNull(toString(%s), '')", a.masked(field)))
	}
	duplicateMessage := "repeats another row"
	if a.lastRowLeads() {
		duplicateMessage = "a later row has this key"
	}
	var statement strings.Builder
	err := rejectsInsert.Execute(&statement, struct {
		Rejects, Verdicts                                 warehouse.Table
		Attempt                                           uint32
		Origin                                            origin
		Feed, Key, DuplicateMessage, Sources, Classes     string
		Problems, Received, Found, Masks, Time, Now, Rows string
		Malformed, Conflict, Duplicate                    verdict
		RawKey                                            int
	}{
		into, a.verdicts, a.number, a.origin,
		warehouse.Text(a.feed.Name), warehouse.Text(strings.Join(a.feed.Key, ", ")), warehouse.Text(duplicateMessage),
		joinEach(sources, warehouse.Text), joinEach(classes, warehouse.Text),
		joinEach(a.plan.checks, func(c check) string {
			return "(" + joinEach([]string{c.column, c.rule, c.message}, warehouse.Text) + ")"
		}),
		strings.Join(received, ", "), strings.Join(found, ", "), strings.Join(masks, ", "),
		fmt.Sprintf("toDateTime64(%s, 6, %s)", a.rowTime(), warehouse.Text(a.feed.Zone.String())), a.now(),
		a.plan.over(a.ods, a.judged("_verdict <= %d", duplicate)),
		malformed, conflict, duplicate, ingest.RawKey,
	})
	return statement.String(), err
}

// lookedUp lists the columns that lookups give.
func (t tables) lookedUp() []*project.Field {
	return t.feed.Fields[len(t.feed.Columns) : len(t.feed.Fields)-len(t.feed.Derive)]
}
