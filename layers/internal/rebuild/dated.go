package rebuild

import (
	"context"
	"errors"
	"fmt"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/layers/internal/dated"
	"github.com/decant-etl/decant/layers/transform"
)

// claims is a parenthesised query for what the deliveries have said of the keys.
func (a *attempt) claims() string {
	return fmt.Sprintf("(SELECT * FROM %s WHERE %s)", a.tx.Tables.Claims, feedtable.Visible(a.tx.Before.WithSwapped(), "_attempt", "_file"))
}

func (a *attempt) hasClaims() bool {
	_, found := a.existing[a.tx.Tables.Claims]
	return found
}

// rankByDate is SQL for the rank of the last delivery that had a row, with the join that it needs.
func (a *attempt) rankByDate(ctx context.Context) (rank, join string, err error) {
	files, err := a.tx.Locked.Control.DatedFiles(ctx, a.feed, a.have.Since)
	var standing []*control.File
	ranks := map[*control.File]int64{}
	for i, place := range dated.Of(a.feed, files).Ranked() {
		standing = append(standing, &control.File{Attempt: place.Attempt, Number: place.File})
		ranks[standing[i]] = int64(i + 1)
	}
	rankOf := func(attempt, file string) string {
		return byFile(attempt, file, standing, func(file *control.File) int64 { return ranks[file] })
	}
	origin, unread := a.vouching(ctx)
	if rank, err = rankOf(origin[0], origin[1]), errors.Join(err, unread); !a.hasClaims() || a.feed.Load == project.Sync {
		return rank, "", err
	}
	// A later delivery that repeated the row has left only a claim.
	return fmt.Sprintf("greatest(%s, ifNull(_claimed_rank, 0))", rank), fmt.Sprintf(
		"LEFT ANY JOIN (SELECT _key AS _claimed_key, _hash AS _claimed_hash, max(%s) AS _claimed_rank FROM %s GROUP BY 1, 2) AS _claims ON _old_key = _claimed_key AND _old_hash = _claimed_hash",
		rankOf("_origin_attempt", "_origin_file"), a.claims()), err
}

// refuseJoinedKeys fails if two keys of a history become one, since their versions would overlap.
func (a *attempt) refuseJoinedKeys(ctx context.Context) error {
	joined, err := a.tx.Warehouse.Count(ctx, fmt.Sprintf("(SELECT _key FROM %s GROUP BY _key HAVING min(_old_key) != max(_old_key))", a.sql.Rows(a.fits())))
	if err == nil && joined > 0 {
		return message.Error("rebuild.history_keys_join", "keys", joined)
	}
	return err
}

// stageClaims ties each claim to the new key and hash of its row. One without a row follows its key, unless the key has other columns now.
func (a *attempt) stageClaims(ctx context.Context) error {
	next := a.tx.Next(a.tx.Tables.Claims)
	if !a.hasClaims() && !a.feed.Ranks() {
		return nil
	}
	statements, rows, version := []string{feedtable.Create(next, feedtable.ClaimsDefinition)}, a.sql.Rows(a.kept()), a.sql.VersionText(a.sql.Version())
	if a.hasClaims() && a.feed.Ranks() {
		statements = append(statements, fmt.Sprintf(`INSERT INTO %[1]s
			SELECT coalesce(_row_key, _any_key, _key), ifNull(_row_hash, _hash), ifNull(_row_version, _version), _says, _day, _attempt, _file, _origin_attempt, _origin_file, _origin_row
			FROM %[2]s AS _claims
			LEFT ANY JOIN (SELECT _old_key, _old_hash, %[3]s AS _row_key, %[4]s AS _row_hash, %[5]s AS _row_version FROM %[6]s) AS _rows ON _key = _old_key AND _hash = _old_hash
			LEFT ANY JOIN (SELECT _old_key AS _was_key, %[3]s AS _any_key FROM %[6]s) AS _keys ON _key = _was_key
			WHERE isNotNull(_row_key) OR NOT %[7]t`, next, a.claims(), a.key(), a.rowHash(), version, rows, a.Key))
	}
	if a.feed.Ranks() && !a.have.History {
		// A row that has just been outranked may come back, if the later delivery is corrected or, in a sync, followed by one without its key.
		origin, err := a.vouching(ctx)
		if err != nil {
			return err
		}
		statements = append(statements, fmt.Sprintf("INSERT INTO %s SELECT %s, %s, %s, %d, toDate32(0), %d, 0, %s, %s, %s FROM %s", next, a.key(), a.rowHash(), version,
			dated.Has, a.tx.Number, origin[0], origin[1], firstRow, a.sql.Rows(a.sql.Judged("_verdict = %d", transform.Duplicate))))
	}
	return a.tx.Warehouse.Exec(merging(ctx), statements...)
}

// vouching is SQL for the attempt and the file of the delivery that speaks for a row. In a sync, that is the last of the row's captures.
func (a *attempt) vouching(ctx context.Context) (place [2]string, err error) {
	if a.feed.Load != project.Sync {
		return [2]string{firstAttempt, firstFile}, nil
	}
	known, err := a.tx.Locked.Control.DatedFiles(ctx, a.feed, a.have.Since)
	deliveries, files := dated.Of(a.feed, known), make([]*control.File, len(known))
	for i, file := range known {
		files[i] = &control.File{Attempt: file.Attempt, Number: file.File}
	}
	latest := func(file *control.File) control.Place {
		return deliveries.Latest(deliveries.File(file.Place()).Captures).Place
	}
	return [2]string{
		byFile(firstAttempt, firstFile, files, func(file *control.File) int64 { return int64(latest(file).Attempt) }),
		byFile(firstAttempt, firstFile, files, func(file *control.File) int64 { return int64(latest(file).File) }),
	}, err
}
