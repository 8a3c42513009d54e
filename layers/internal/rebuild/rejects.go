package rebuild

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/decant-etl/decant/ingest"
	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// stageRejects gives the batch an input for each file that loses rows, whose lineage ties their rejects to that file.
func (a *attempt) stageRejects(ctx context.Context) error {
	var losing []*control.File
	var places []control.Place
	attempt, file := "_old_attempt", "_old_file"
	if a.feed.Ranks() { // a copy lies in the file of another day
		attempt, file = firstAttempt, firstFile
	}
	query := fmt.Sprintf("SELECT %s, %s, toInt64(count()) FROM %s WHERE %s GROUP BY 1, 2 ORDER BY 1, 2", attempt, file, a.sql.ODS, a.unfit())
	err := a.tx.Warehouse.Each(ctx, query, nil, func(row warehouse.Row) error {
		file := &control.File{}
		err := row.Scan(&file.Attempt, &file.Number, &file.Counts.Read)
		losing, places = append(losing, file), append(places, file.Place())
		return err
	})
	if err != nil || len(losing) == 0 {
		return err
	}
	successors, err := a.tx.Locked.Control.SuccessorFiles(ctx, a.feed.Name, places)
	if err != nil {
		return err
	}
	byParent, numbers := map[control.Place]*control.File{}, map[*control.File]int64{}
	for _, successor := range successors {
		byParent[successor.Lineage.Parent] = successor
	}
	batch, fits := *a.tx.Batch, a.tx.Batch.Files[0]
	batch.Files = nil
	for i, file := range losing {
		// The ledger has no file of rows that were adopted from the archive.
		input := cmp.Or(byParent[file.Place()], &control.File{Name: a.feed.Name, Lineage: &control.Lineage{Origin: file.Place(), Parent: file.Place(), LoadedAt: batch.StartedAt}})
		input.Counts = control.Counts{Read: file.Counts.Read, Deleted: file.Counts.Read}
		input.Details = control.Details{Delivery: input.Details.Delivery, CommaAmbiguous: input.Details.CommaAmbiguous}
		batch.Files, numbers[file], fits.Counts.Read = append(batch.Files, input), int64(i), fits.Counts.Read-file.Counts.Read
	}
	a.tx.Batch.Files = append(slices.Clone(batch.Files), fits)
	sql := *a.sql
	sql.Batch, sql.ODS = &batch, a.tx.Scratch(a.tx.Warehouse.STG, "unfit")
	staged, err := a.tx.Stage(ctx, a.tx.Tables.Rejects)
	if err != nil {
		return err
	}
	number := byFile(attempt, file, losing, func(file *control.File) int64 { return numbers[file] })
	return a.tx.Warehouse.Exec(ctx, fmt.Sprintf("CREATE TABLE %s AS %s", sql.ODS, a.sql.ODS),
		fmt.Sprintf("INSERT INTO %s SELECT * REPLACE (%s AS _file) FROM %s WHERE %s", sql.ODS, number, a.sql.ODS, a.unfit()), sql.InsertRejects(staged))
}

// rekeyRejects reads the earlier rejects' cells by the new definition, for the key and the time by which later batches find them.
func (a *attempt) rekeyRejects(ctx context.Context) error {
	t := a.tx.Tables
	rejects := fmt.Sprintf("%s WHERE %s AND _attempt < %d", t.Rejects, t.Ours(), a.tx.Number)
	if !a.rekeys() && !a.Time && (a.feed.Time == "" || !a.moves(a.feed.Time)) {
		return nil
	} else if count, err := a.tx.Warehouse.Count(ctx, rejects); err != nil || count == 0 {
		return err
	}
	feed := *a.feed
	if !slices.ContainsFunc(append(slices.Clone(feed.Key), feed.Time), func(name string) bool { return name != "" && !feed.Declares(name) }) {
		feed.Steps, feed.Lookups, feed.Fields = nil, nil, feed.Fields[:len(feed.Columns)]
	}
	feed.Surrogate = ""
	plan, err := a.pipeline.Planner.Plan(ctx, &feed, control.KindLoad)
	if err != nil {
		return err
	}
	keptTime := "row_time"
	if feed.Time == "" {
		keptTime = "toDateTime64(loaded_at, 6)"
	}
	query := fmt.Sprintf("SELECT arrayStringConcat([toString(_attempt), toString(_row), toString(_key), ifNull(toString(toUnixTimestamp64Micro(%s)), '')], ' '), [%s] FROM %s", keptTime,
		warehouse.List(feedtable.ColumnNames(a.feed), func(name string) string { return "received[" + warehouse.Text(name) + "]" }), rejects)
	records := func(ctx context.Context, emit func(*ingest.Record) error) error {
		return a.tx.Warehouse.Each(ctx, query, nil, func(row warehouse.Row) error {
			var tag string
			var cells []string
			if err := row.Scan(&tag, &cells); err != nil {
				return err
			}
			record := ingest.RecordOf(0, cells)
			record.Tag = []byte(tag)
			return emit(record)
		})
	}
	table := a.tx.Scratch(a.tx.Warehouse.STG, "earlier-rejects")
	if _, err := readInto(ctx, a.tx.Locked, plan, table, ingest.Input{Name: a.feed.Name, Records: records}); err != nil {
		return err
	}
	word := func(n int) string { return fmt.Sprintf("splitByChar(' ', _received[%d])[%d]", ingest.TagKey, n) }
	key, time := "toUInt128("+word(3)+")", "fromUnixTimestamp64Micro(toInt64OrNull("+word(4)+"))"
	if a.rekeys() && len(feed.Key) > 0 {
		key = "_key"
	} else if a.rekeys() {
		key = "0"
	}
	if feed.RowTime() != "" {
		time = warehouse.Name(feed.RowTime())
	}
	return a.tx.StageRejectKeys(ctx, fmt.Sprintf("SELECT toUInt32(%s), toUInt64(%s), %s, toDateTime64(%s, 6, %s) FROM %s",
		word(1), word(2), key, time, warehouse.Text(feed.Zone.String()), plan.Over(table, "1")))
}
