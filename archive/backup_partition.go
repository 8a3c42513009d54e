package archive

import (
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/decant-etl/decant/internal/store/warehouse"
)

// total is a number of rows, and the sum of their hashes. Totals add up, however ClickHouse deals the rows out to parts.
type total struct {
	Rows     int64  `json:"rows"`
	Checksum uint64 `json:"checksum"`
}

func (t total) plus(other total) total {
	return total{t.Rows + other.Rows, t.Checksum + other.Checksum}
}

// partition is one of a table's in a backup. Its rows are those of Pieces, less those of Removed.
type partition struct {
	total
	// Mark is the highest value so far of the table's rising column.
	Mark uint64 `json:"mark"`
	// Parts has the total of each of ClickHouse's parts by the hash of its files, so that it need not be read again.
	Parts map[string]total `json:"parts"`
	// Pieces have rows in the RowBinary format, each after its length as a varint.
	Pieces []piece `json:"pieces"`
	// Removed has the xxHash64 of each row that has been deleted since it was stored, and RemovedRows counts them.
	Removed     []piece `json:"removed,omitempty"`
	RemovedRows int64   `json:"removed_rows,omitempty"`
}

// rising is the column in which later rows have higher values, by which they are told from the rest of a merged part.
// Nothing depends on that being so: the totals of the rest are compared.
func (t table) rising() string {
	candidates := []string{"_by_attempt", "_attempt", "_number"}
	if t.shared() {
		candidates = []string{"batch", "closed_at"}
	}
	for _, column := range candidates {
		if slices.Contains(t.Columns, column) {
			return fmt.Sprintf("toUInt64(%s)", warehouse.Name(column))
		}
	}
	return "toUInt64(0)"
}

func (t table) rowBinary() string {
	return fmt.Sprintf("formatRow('RowBinary', %s)", warehouse.Names(t.Columns...))
}

func (t table) rowChecksum() string { return fmt.Sprintf("cityHash64(%s)", t.rowBinary()) }

// selection is what follows FROM in a query.
type selection string

func (s selection) String() string { return string(s) }

func (s selection) and(condition string) selection { return s + selection(" AND "+condition) }

// tableWriter stores one frozen table.
type tableWriter struct {
	*pieceWriter
	warehouse *warehouse.Client
	table     table
	frozen    warehouse.Table
}

// write completes the table's entry. before is its entry in the last backup, or empty.
func (w tableWriter) write(ctx context.Context, before table) (t table, err error) {
	if t = w.table; before.Definition != t.Definition || !slices.Equal(before.Columns, t.Columns) {
		before = table{}
	}
	hashes := map[string]map[string]string{}
	query := fmt.Sprintf("SELECT partition_id, name, hash_of_all_files, toInt64(bytes_on_disk) FROM system.parts WHERE active AND rows > 0 AND database = %s AND table = %s",
		warehouse.Text(w.frozen.Database), warehouse.Text(w.frozen.Name))
	err = w.warehouse.Each(ctx, query, nil, func(row warehouse.Row) error {
		var id, name, hash string
		var size int64
		err := row.Scan(&id, &name, &hash, &size)
		if hashes[id] == nil {
			hashes[id] = map[string]string{}
		}
		hashes[id][name], t.Bytes = hash, t.Bytes+size
		return err
	})
	if err != nil {
		return t, err
	}
	t.Partitions = map[string]partition{}
	for _, id := range slices.Sorted(maps.Keys(hashes)) {
		if t.Partitions[id], err = w.writePartition(ctx, id, hashes[id], before.Partitions[id]); err != nil {
			return t, fmt.Errorf("%s: %w", t.Name, err)
		}
		t.total = t.plus(t.Partitions[id].total)
	}
	return t, nil
}

// writePartition reads only the parts that the last backup did not know, and stores only the rows that it did not have.
// hashes has the hash of each part's files, by the part's name.
func (w tableWriter) writePartition(ctx context.Context, id string, hashes map[string]string, before partition) (partition, error) {
	now := before
	now.total, now.Parts = total{}, map[string]total{}
	var unknown []string
	for name, hash := range hashes {
		if part, found := before.Parts[hash]; found {
			now.total, now.Parts[hash] = now.plus(part), part
		} else {
			unknown = append(unknown, name)
		}
	}
	all := selection(fmt.Sprintf("%s WHERE _partition_id = %s", w.frozen, warehouse.Text(id)))
	added, kept, isOld := all.and("0"), now.total, fmt.Sprintf("%s <= %d", w.table.rising(), before.Mark)
	if len(unknown) > 0 {
		added = all.and(fmt.Sprintf("_part IN (%s)", warehouse.List(unknown, warehouse.Text)))
		old, err := w.measureParts(ctx, added, isOld, hashes, &now)
		if err != nil {
			return now, err
		}
		if kept != before.total { // old rows have been merged with new ones, or deleted
			added, kept = added.and("NOT "+isOld), kept.plus(old)
		}
	}
	if kept != before.total {
		noted, err := w.noteRemoved(ctx, &now, all.and(isOld), before.Rows-kept.Rows)
		if err != nil {
			return now, err
		} else if !noted {
			added, kept, now.Pieces, now.Removed, now.RemovedRows = all, total{}, nil, nil, 0
		}
	}
	if now.Rows == kept.Rows {
		return now, nil
	}
	pieces, err := w.cut(ctx, func(to io.Writer) error {
		var framed []byte
		return w.warehouse.CopyOut(ctx, added, w.table.Columns, now.Rows-kept.Rows, writerFunc(func(row []byte) error {
			framed = append(binary.AppendUvarint(framed[:0], uint64(len(row))), row...)
			_, err := to.Write(framed)
			return err
		}))
	})
	now.Pieces = slices.Concat(now.Pieces, pieces)
	return now, err
}

// measureParts adds the selected parts to a partition's totals, and gives the total of their old rows.
func (w tableWriter) measureParts(ctx context.Context, parts selection, isOld string, hashes map[string]string, now *partition) (old total, err error) {
	query := fmt.Sprintf("SELECT toString(_part), toInt64(count()), sum(%[1]s), toInt64(countIf(%[2]s)), sumIf(%[1]s, %[2]s), max(%[3]s) FROM %[4]s GROUP BY _part SETTINGS max_block_size = 8192",
		w.table.rowChecksum(), isOld, w.table.rising(), parts)
	err = w.warehouse.Each(ctx, query, nil, func(row warehouse.Row) error {
		var name string
		var part, its total
		var mark uint64
		err := row.Scan(&name, &part.Rows, &part.Checksum, &its.Rows, &its.Checksum, &mark)
		now.total, now.Parts[hashes[name]], now.Mark, old = now.plus(part), part, max(now.Mark, mark), old.plus(its)
		return err
	})
	return old, err
}
