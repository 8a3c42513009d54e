package judge

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/warehouse"
	"github.com/decant-etl/decant/layers/internal/dated"
	"github.com/decant-etl/decant/layers/transform"
)

// rank is judgeKeys for a feed whose rows rank by date. ClickHouse gathers what is known of each key that is
// contested, package dated decides, and the decisions go back into a table.
func (j *Judge) rank(ctx context.Context) error {
	after := j.deliveries
	if j.batch.Kind == control.KindLoad {
		after = j.deliveries.With(j.tx.Number, j.batch, j.withdrawn)
	}
	resolver := dated.NewResolver(j.deliveries, after, j.batch)
	for _, file := range j.batch.Files {
		j.sql.Spans = append(j.sql.Spans, resolver.SpanOf(file.Details.Delivery.PathValues))
	}
	j.sql.Decisions, j.tx.After.HighWater = j.tx.Scratch(j.tx.Warehouse.ODS, "decisions"), nil
	if err := errors.Join(j.createVerdicts(ctx), j.tx.Warehouse.Exec(ctx, j.sql.CreateDecisions())); err != nil {
		return err
	} else if j.batch.Kind.Rewrites() {
		return j.placeRewritten(ctx)
	}
	rows, err := j.rowsToRank(ctx)
	if err != nil {
		return err
	}
	decisions := newDecisionWriter()
	err = j.inPasses(rows, func(keys transform.KeyRange) error {
		known, err := j.gather(ctx, keys)
		if err != nil {
			return err
		}
		return decisions.resolve(ctx, j.tx.Warehouse, known, resolver, j.sql.Decisions)
	})
	if err != nil {
		return err
	}
	j.decided, j.Findings = decisions.counts, &resolver.Findings
	if j.tx.Feed.Load == project.Merge {
		j.Dependencies = slices.AppendSeq(j.Dependencies, maps.Keys(resolver.Dependencies))
	}
	return errors.Join(j.holdOutdated(ctx), j.tx.Warehouse.Exec(ctx, j.sql.DecidedVerdicts()))
}

// rowsToRank is at least the number of the batch's rows whose keys DW may have.
func (j *Judge) rowsToRank(ctx context.Context) (uint64, error) {
	rows, err := j.sql.RowsRead(), error(nil)
	if !j.hasStored() {
		rows = 0
	} else if j.Compared != nil && uint64(rows) > keysInPass {
		rows, err = j.tx.Warehouse.Count(ctx, j.sql.ODS.String())
	}
	return uint64(rows), err
}

// holdOutdated holds a batch that would bring back rows which lay dead while the others were taken through a newer definition.
func (j *Judge) holdOutdated(ctx context.Context) error {
	if j.Findings.OldestRevived == 0 {
		return nil
	}
	since, err := j.tx.Locked.Control.Batches(ctx, control.BatchFilter{Feed: j.tx.Feed.Name, Status: control.Published, After: j.Findings.OldestRevived - 1})
	stored := slices.IndexFunc(since, func(b *control.Batch) bool { return b.Attempt == j.Findings.OldestRevived })
	for _, later := range since {
		if stored >= 0 && later.Kind == control.KindReprocess && later.Fingerprint != control.MendFingerprint && later.FeedVersion != since[stored].FeedVersion {
			j.Hold = message.Text("day.revives_outdated", "batch", later.ID)
		}
	}
	return err
}

// gather finds the entries and the claims that bear on a range of the batch's keys, and gives a query for them with its contested rows.
func (j *Judge) gather(ctx context.Context, keys transform.KeyRange) (string, error) {
	existing, err := j.tx.Locked.Reader.Catalogue(ctx, j.tx.Feed)
	if err != nil {
		return "", err
	}
	claims := "(" + feedtable.NoRows("_key UInt128, _hash UInt64, _version String, _says UInt8, _day Date32, _attempt UInt32, _file UInt32, _origin_attempt UInt32, _origin_file UInt32, _origin_row UInt64") + ")"
	if _, found := existing[j.tables.Claims]; found && j.hasStored() {
		claims = fmt.Sprintf("(SELECT * FROM %s WHERE %s)", j.tables.Claims, feedtable.Visible(j.tx.Before.WithSwapped(), "_attempt", "_file"))
	}
	sought, entries := j.contestedKeys(keys, claims), j.tables.From(j.tables.Keys)
	window, claimWindow := "1", "1"
	if j.tx.Feed.Load == project.SCD2 {
		start := slices.MinFunc(j.sql.Spans, func(a, b dated.Span) int { return int(a.From - b.From) }).From
		window, claimWindow = "_to >= "+transform.Date(start-1), "_day >= "+transform.Date(start)
	}
	claims = fmt.Sprintf("(SELECT * FROM %s WHERE %s AND %s)", claims, sought, claimWindow)
	live := "1"
	if dead := j.tables.DeadRows(j.tx.Before); dead != "" {
		live = fmt.Sprintf("(_attempt, _row) GLOBAL NOT IN (SELECT _attempt, _row FROM (%s))", dead)
	}
	// A dead row matters where a claim may bring it back, and where other captures had the key.
	needed := fmt.Sprintf("toUInt64(_key) IN (SELECT toUInt64(_key) FROM %s)", claims)
	if j.tx.Feed.Load != project.Merge {
		needed += " OR NOT " + transform.OfCaptures(j.deliveries, feedtable.OriginAttempt, feedtable.OriginFile, func(c project.Captures) bool {
			return !slices.ContainsFunc(j.batch.Files, func(file *control.File) bool { return file.Details.Delivery.Captures != c })
		})
	} else if len(j.withdrawn) == 0 {
		needed = "0"
	}
	met, err := j.meet(ctx, keys, fmt.Sprintf("SELECT * FROM (SELECT *, %s AS _is_live FROM %s WHERE %s AND %s AND %s) WHERE _is_live OR %s",
		live, entries, feedtable.Visible(j.tx.Before, "_attempt", "_file"), sought, window, needed))
	return j.sql.Known(keys, met, claims, j.repeated(keys.Of(j.sql.Plan.Keyed(j.sql.ODS, "1")))), err
}

// contestedKeys is SQL that tells whether the batch can change a key: it has a row for it, or takes the place of a file that had.
func (j *Judge) contestedKeys(keys transform.KeyRange, claims string) string {
	if !j.hasStored() {
		return "0"
	}
	halves := func(from string) string { return "SELECT toUInt64(_key) FROM " + keys.Of(from) }
	entriesOf := func(condition string) string { return halves(j.tables.From(j.tables.Keys)) + " WHERE " + condition }
	if j.Compared != nil {
		return fmt.Sprintf("toUInt64(_key) IN (%s UNION ALL %s)", j.touched(keys), entriesOf(j.isUnowned()))
	}
	sought := halves(j.sql.Plan.Keyed(j.sql.ODS, "1"))
	var leaving []control.Place
	for _, w := range j.withdrawn {
		leaving = append(leaving, w.On)
	}
	if leaving != nil {
		sought += fmt.Sprintf(" UNION ALL %s WHERE %s UNION ALL %s", halves(claims), feedtable.Among("_origin_attempt", "_origin_file", leaving),
			entriesOf(feedtable.Among(feedtable.OriginAttempt, feedtable.OriginFile, leaving)))
	}
	return "toUInt64(_key) IN (" + sought + ")"
}

// placeRewritten has the rows that reprocessing changes stand where the old ones stood. No delivery says anything new.
func (j *Judge) placeRewritten(ctx context.Context) error {
	if err := j.tx.Warehouse.Exec(ctx, j.sql.PlaceRewritten()); err != nil {
		return err
	}
	spared := "1"
	if j.tx.Feed.Load == project.SCD2 { // a reject could bring back one day of a version, and not all
		spared = fmt.Sprint("_verdict = ", transform.Unchanged)
	}
	unplaced, err := j.tx.Warehouse.Count(ctx, fmt.Sprintf("%s WHERE NOT %s AND _row NOT IN (SELECT _its_row FROM %s)", j.sql.ODS, j.sql.Judged("%s", spared), j.sql.Decided(dated.Places)))
	if err == nil && unplaced > 0 {
		return message.Error("day.rewrite_moves_rows", "count", unplaced)
	}
	return err
}

// StageRanked stages what the ranking has decided beside the loaded rows, which must be staged.
func (j *Judge) StageRanked(ctx context.Context) error {
	if j.Findings == nil {
		return nil
	}
	rows, statements := j.tx.Staged[j.tables.Rows], []string{}
	if j.decided[dated.Copies] > 0 {
		statements = append(statements, j.sql.InsertCopies(rows))
	}
	if j.decided[dated.SetsAside] > 0 {
		statements = append(statements, j.sql.InsertAside(rows))
	}
	err := j.tx.Warehouse.Exec(ctx, statements...)
	stage := func(wanted bool, target warehouse.Table, query string) {
		if wanted && err == nil {
			err = j.tx.StageFrom(ctx, target, query)
		}
	}
	if len(statements) > 0 {
		j.tx.StageKeys(j.sql.CopiedKeys(rows))
	}
	stage(len(statements)+int(j.decided[dated.Tombstones]) > 0, j.tables.Tombstones, j.sql.DecidedTombstones()+" UNION ALL "+j.sql.AsideTombstones(rows))
	stage(j.decided[dated.Claims] > 0, j.tables.Claims, j.sql.DecidedClaims())
	stage(j.sql.ClaimsAll(), j.tables.Claims, j.sql.RowClaims())
	if err != nil || len(statements) == 0 && j.Findings.Lost == 0 {
		return err
	}
	// The key table outlives the rows of an archived month.
	copies, err := j.tx.Warehouse.Count(ctx, fmt.Sprintf("%s WHERE NOT %s", rows, feedtable.IsLoaded))
	if lost := j.Findings.Lost + j.decided[dated.Copies] + j.decided[dated.SetsAside] - copies; lost > 0 {
		j.Hold = message.Text("day.needs_old_rows", "count", lost, "window", j.tx.Feed.Retention.Undo)
	}
	return err
}
