package control

import (
	"cmp"
	"context"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project"
)

// MaskOf is the mask that the tables, if there are any, have on a column.
func (s *Schema) MaskOf(column string) project.Mask {
	for i := 0; s != nil && i < len(s.Fields); i++ {
		if s.Fields[i].Name == column {
			return s.Fields[i].Mask
		}
	}
	return project.Mask{}
}

// Clear names the columns that the file has in clear, and its feed's tables have masked since.
func (m Manifest) Clear(schema *Schema) (columns []string) {
	for _, field := range m.Schema {
		if !field.Masked() && schema.MaskOf(field.Name).Kind != "" {
			columns = append(columns, field.Name)
		}
	}
	return columns
}

// Successors has, for each file that was rewritten, the key of its newest form.
type Successors map[string]string

// SuccessorsIn finds them in the catalogue.
func SuccessorsIn(catalogue map[string]ArchiveFile) Successors {
	successors := Successors{}
	for key, file := range catalogue {
		for _, old := range file.Manifest.Replaces {
			if !file.Pending && len(file.Manifest.Replaces) > len(catalogue[successors[old]].Manifest.Replaces) {
				successors[old] = key
			}
		}
	}
	return successors
}

// Of gives the newest form of each file.
func (s Successors) Of(keys ...string) (newest []string) {
	for _, key := range keys {
		newest = append(newest, cmp.Or(s[key], key))
	}
	return newest
}

// KeepArchiveFile ends an entry's pending, unless another run has disowned it.
func (s *Store) KeepArchiveFile(ctx context.Context, m Manifest) error {
	result, err := s.pool.Exec(ctx, `UPDATE archive_files SET pending = false WHERE key = $1 AND feed = $2`, m.Key, m.Feed)
	if err == nil && result.RowsAffected() != 1 {
		return message.Error("store.archive_file_removed")
	}
	return err
}

// ForgetReplacedFile removes the entry of a file that has a successor.
func (s *Store) ForgetReplacedFile(ctx context.Context, key string) error {
	_, err := s.pool.Exec(ctx, `DELETE FROM archive_files WHERE key = $1`, key)
	return err
}
