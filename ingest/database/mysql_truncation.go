package database

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/decant-etl/decant/internal/base/message"
)

// auditTruncation finds a TRUNCATE or a dropped partition that nothing has recorded. All rows that follow
// a TRUNCATE are among the changes, so a table or partition that had rows must still have one that is not.
func (s *Source) auditTruncation(ctx context.Context, found *changes, at *position) error {
	parts, err := s.db.texts(ctx, fmt.Sprintf("SELECT coalesce(subpartition_name, partition_name) FROM information_schema.partitions "+
		"WHERE table_schema = %s AND table_name = %s", mysqlText(s.table.schema), mysqlText(s.table.Name)))
	if err != nil {
		return err
	}
	if len(parts) == 0 { // the catalogue may show none to an account that reads only some columns
		parts = [][]string{{""}}
	}
	filled, kept := []string{}, []string{}
	for _, part := range parts {
		changed, unchanged, err := s.survey(ctx, part[0], found.conditions)
		if err != nil {
			return err
		}
		if changed || unchanged {
			filled = append(filled, part[0])
		}
		if unchanged {
			kept = append(kept, part[0])
		}
	}
	slices.Sort(filled)
	slices.Sort(kept)
	if at.Filled == nil || !slices.Equal(at.Filled, kept) {
		found.giveUp(message.Text("capture.maybe_truncated"))
	}
	at.Filled = filled
	return nil
}

// survey tells whether a partition, or with no name the table, has rows that the conditions pick, and whether it has others.
// It reads one row more than they pick.
func (s *Source) survey(ctx context.Context, partition string, conditions []string) (picked, others bool, err error) {
	from := " FROM " + s.db.qualified(s.table)
	if partition != "" {
		from += " PARTITION (" + s.db.quote(partition) + ")"
	}
	from += " s"
	var rows int
	for _, condition := range conditions {
		text, err := s.db.value(ctx, "SELECT count(*)"+from+where(condition))
		if err != nil {
			return false, false, err
		}
		count, err := strconv.Atoi(text)
		if err != nil {
			return false, false, err
		}
		rows += count
	}
	further, err := s.db.value(ctx, "SELECT 1"+from+" "+fmt.Sprintf(s.db.nthSQL, rows))
	return rows > 0, further != "", err
}
