package feedtx

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// Stage makes the scratch table for a lasting one, and lists it for attaching.
func (tx *Tx) Stage(ctx context.Context, target warehouse.Table) (warehouse.Table, error) {
	if staged, ok := tx.Staged[target]; ok {
		return staged, nil
	}
	attachment := Attachment{To: target, Where: fmt.Sprintf("_attempt = %d", tx.Number), Identity: "_row"}
	ours := tx.Tables.Ours() + " AND " + attachment.Where
	switch target {
	case tx.Tables.Rows:
		attachment.From = tx.Scratch(tx.Warehouse.STG, "rows")
	case tx.Tables.Keys:
		attachment.From = tx.Scratch(tx.Warehouse.STG, "keys")
	case tx.Tables.Tombstones:
		attachment.From, attachment.Where = tx.Scratch(tx.Warehouse.STG, "tombstones"), fmt.Sprintf("_by_attempt = %d", tx.Number)
	case tx.Tables.Claims:
		attachment.From, attachment.Identity = tx.Scratch(tx.Warehouse.STG, "claims"), "_key"
	case tx.Tables.Rejects:
		attachment.From, attachment.Where = tx.Scratch(tx.Warehouse.ODS, feedtable.PartRejects), ours
	case tx.Tables.Closures:
		attachment.From, attachment.Where, attachment.Identity = tx.Scratch(tx.Warehouse.ODS, "closures"), ours, "_reject_row"
	}
	tx.Staged[target], tx.attachments = attachment.From, append(tx.attachments, attachment)
	if target == tx.Tables.Claims {
		statements := []string{feedtable.Create(attachment.From, feedtable.ClaimsDefinition+", "+feedtable.Unmerged)}
		if !tx.Locked.IsDryRun() {
			statements = append(statements, feedtable.Create(target, feedtable.ClaimsDefinition))
		}
		return attachment.From, tx.Warehouse.Exec(ctx, statements...)
	}
	if !tx.Tables.IsCurrent(target) {
		d := feedtable.DefinitionsOf(*tx.Locked.Lock.State.Schema, tx.Feed.Zone)
		definition := map[warehouse.Table]string{tx.Tables.Rows: d.Rows, tx.Tables.Tombstones: d.Tombstones}[target]
		return attachment.From, tx.Warehouse.Exec(ctx, feedtable.Create(attachment.From, definition+", "+feedtable.Unmerged))
	}
	return attachment.From, tx.Locked.CreateLike(ctx, attachment.From, target)
}

// StageFrom stages the rows of a query for a lasting table.
func (tx *Tx) StageFrom(ctx context.Context, target warehouse.Table, query string) error {
	staged, err := tx.Stage(ctx, target)
	if err != nil {
		return err
	}
	return tx.Warehouse.Exec(ctx, fmt.Sprintf("INSERT INTO %s %s", staged, query))
}

// StageKeys takes a query for the key table's entries of staged rows, which saves a few of them their scratch table.
// The commit writes them where the snapshot still hides them.
func (tx *Tx) StageKeys(query string) { tx.keys = append(tx.keys, query) }

// StagedKeys is a parenthesised query for the _key and _file of all the attempt's entries.
func (tx *Tx) StagedKeys() string {
	queries := slices.Clone(tx.keys)
	if staged, ok := tx.Staged[tx.Tables.Keys]; ok {
		queries = append(queries, "SELECT * FROM "+staged.String())
	}
	return "(SELECT _key, _file FROM (" + strings.Join(queries, ") UNION ALL SELECT _key, _file FROM (") + "))"
}

// StagedTombstones has the attempt's own tombstones, if it has any.
func (tx *Tx) StagedTombstones() []warehouse.Table {
	if staged, ok := tx.Staged[tx.Tables.Tombstones]; ok {
		return []warehouse.Table{staged}
	}
	return nil
}

// Closure is SQL for what is recorded of each reject that an attempt closes.
type Closure struct{ File, State, Note, Corrected, After string }

// StageClosures closes the rejects of a table or a parenthesised query.
func (tx *Tx) StageClosures(ctx context.Context, c Closure, rejects string) error {
	return tx.StageFrom(ctx, tx.Tables.Closures, fmt.Sprintf("SELECT feed, %d, %s, _attempt, _row, _origin_attempt, _origin_file, id, line, %s, %s, %s, %s, %s, %s FROM %s",
		tx.Number, c.File, c.State, warehouse.Text(tx.Batch.Actor), c.Note, c.Corrected, c.After, feedtable.Instant(fmt.Sprint(tx.Batch.StartedAt.UnixMicro()), tx.Feed.Zone), rejects))
}

// CloseRejects closes those of a query in one way. The closure is undone with the batch's file of this number.
func (tx *Tx) CloseRejects(ctx context.Context, state, note, file, rejects string) error {
	return tx.StageClosures(ctx, Closure{file, warehouse.Text(state), warehouse.Text(note), "[]", "map()"}, "("+rejects+")")
}

// CountProblems sums up the staged rejects in the details of their files.
func (tx *Tx) CountProblems(ctx context.Context) error {
	staged, ok := tx.Staged[tx.Tables.Rejects]
	if !ok {
		return nil
	}
	query := fmt.Sprintf(`SELECT _file, toString(class), problem.1, problem.2, argMin(problem.3, line), toInt64(min(line)), toInt64(count()) AS n
		FROM %s ARRAY JOIN problems AS problem GROUP BY 1, 2, 3, 4 ORDER BY n DESC, 6`, staged)
	return tx.Warehouse.Each(ctx, query, nil, func(row warehouse.Row) error {
		var file uint32
		var p control.ProblemCount
		if err := row.Scan(&file, &p.Class, &p.Column, &p.Rule, &p.Message, &p.Line, &p.Rows); err != nil {
			return err
		}
		details := &tx.Batch.Files[file].Details
		details.Problems = append(details.Problems, p)
		return nil
	})
}

// RefuseArchived gives the reason why the staged attempt may not be published, if it would end rows of an archived month.
// Replaced are the attempts whose files it takes the place of.
func (tx *Tx) RefuseArchived(ctx context.Context, replaced ...uint32) (refusal, err error) {
	if len(tx.Before.Away()) == 0 {
		return nil, nil
	}
	months, err := tx.Locked.Control.ArchivedMonths(ctx, tx.Feed.Name, replaced...)
	for _, staged := range tx.StagedTombstones() {
		var numbers []uint32
		err = errors.Join(err, tx.Warehouse.One(ctx, fmt.Sprintf("SELECT groupUniqArray(toYYYYMM(_time)) FROM %s", staged), &numbers))
		for _, number := range numbers {
			months = append(months, control.Month(number))
		}
	}
	if err != nil {
		return nil, err
	}
	refusal = feedtable.RefuseArchived(tx.Feed, tx.Before, func(m control.Month) bool { return tx.Batch.Mode.Swaps() || slices.Contains(months, m) })
	if refusal == nil {
		return nil, nil
	}
	return message.Error("archive.would_change", "cause", refusal), nil
}
