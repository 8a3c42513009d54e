package archive

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// mostRemoved bounds the memory in which a restore holds a partition's removed rows, at 9 bytes each.
const mostRemoved = 8 << 20

// noteRemoved adds to a partition the hashes of the so many stored rows that are no longer among those left.
// It declines if the partition is to be stored anew: when rows have changed, as under a new mask; when they are of ODS, whose purge
// must reach the backups too; when a quarter of the stored rows have gone; or when the stored rows cannot be read.
func (w tableWriter) noteRemoved(ctx context.Context, p *partition, left selection, count int64) (noted bool, err error) {
	if removed := p.RemovedRows + count; count <= 0 || w.table.ODS || removed > mostRemoved || 3*removed > p.Rows {
		return false, nil
	}
	stored := warehouse.Table{Database: w.warehouse.STG, Name: ownPrefix + "hashes"}
	if err := w.warehouse.Exec(ctx, warehouse.Drop(stored), fmt.Sprintf("CREATE TABLE %s (_digest UInt64 CODEC(NONE)) ENGINE = MergeTree ORDER BY tuple() SETTINGS %s", stored, feedtable.Unmerged)); err != nil {
		return false, err
	}
	hashes := inserter{warehouse: w.warehouse, into: stored, columns: []string{"_digest"}}
	err = w.eachRow(ctx, *p, func(row []byte) error {
		return hashes.add(ctx, binary.LittleEndian.AppendUint64(nil, xxhash.Sum64(row)))
	})
	if damaged(err) {
		return false, nil
	} else if err := errors.Join(err, hashes.flush(ctx)); err != nil {
		return false, err
	}
	query := fmt.Sprintf(`SELECT _digest, sum(_sign) AS _surplus FROM (SELECT _digest, toInt8(1) AS _sign FROM %s UNION ALL SELECT xxHash64(%s), toInt8(-1) FROM %s)
		GROUP BY _digest HAVING _surplus != 0 LIMIT %d SETTINGS max_block_size = 8192, max_bytes_before_external_group_by = 300000000`, stored, w.table.rowBinary(), left, count+1)
	var gone []byte
	changed := false
	err = w.warehouse.Each(ctx, query, nil, func(row warehouse.Row) error {
		var hash uint64
		var surplus int64
		err := row.Scan(&hash, &surplus)
		for changed = changed || surplus < 0; surplus > 0; surplus-- {
			gone = binary.LittleEndian.AppendUint64(gone, hash)
		}
		return err
	})
	if err != nil || changed || int64(len(gone)) != 8*count {
		return false, err
	}
	list, err := w.put(ctx, gone)
	p.Removed, p.RemovedRows = append(slices.Clone(p.Removed), list), p.RemovedRows+count
	return true, err
}

// eachRow visits the rows of a partition that have not been removed. Of equal rows, as many are passed over as were removed.
func (s series) eachRow(ctx context.Context, p partition, visit func(row []byte) error) error {
	removed := make([]uint64, 0, p.RemovedRows)
	err := s.read(ctx, p.Removed, writerFunc(func(list []byte) error {
		for hash := range slices.Chunk(list, 8) {
			removed = append(removed, binary.LittleEndian.Uint64(hash))
		}
		return nil
	}))
	if err != nil {
		return err
	}
	slices.Sort(removed)
	met := make([]bool, len(removed))
	isRemoved := func(row []byte) bool {
		hash := xxhash.Sum64(row)
		for i, _ := slices.BinarySearch(removed, hash); i < len(removed) && removed[i] == hash; i++ {
			if !met[i] {
				met[i] = true
				return true
			}
		}
		return false
	}
	return s.read(ctx, p.Pieces, writerFunc(func(rows []byte) error {
		for len(rows) > 0 {
			length, head := binary.Uvarint(rows)
			if head <= 0 || length > uint64(len(rows)-head) {
				return io.ErrUnexpectedEOF
			}
			row := rows[head : head+int(length)]
			if rows = rows[head+len(row):]; isRemoved(row) {
				continue
			} else if err := visit(row); err != nil {
				return err
			}
		}
		return nil
	}))
}

// inserter gathers rows in the RowBinary format into statements of a good size.
type inserter struct {
	warehouse *warehouse.Client
	into      warehouse.Table
	columns   []string
	waiting   []byte
}

func (in *inserter) add(ctx context.Context, row []byte) error {
	const statementBytes = 8 << 20
	if in.waiting = append(in.waiting, row...); len(in.waiting) < statementBytes {
		return nil
	}
	return in.flush(ctx)
}

func (in *inserter) flush(ctx context.Context) error {
	if len(in.waiting) == 0 {
		return nil
	}
	rows := in.waiting
	in.waiting = in.waiting[:0]
	return in.warehouse.CopyIn(ctx, in.into, in.columns, rows)
}
