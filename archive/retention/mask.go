package retention

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/decant-etl/decant/internal/base/coltype"
	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/feed/feedtx"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// MaskFile hands store the rows of an archived file, with the columns masked that DW has masked since. Loads wait meanwhile.
func MaskFile(ctx context.Context, feeds *feedtx.Manager, feed *project.Feed, file ArchivedRows, store func(*Extract) error) error {
	return feeds.WithFeed(ctx, feed, func(ctx context.Context, c *feedtx.Locked) error {
		x, err := extractMasked(ctx, c, file)
		if err == nil {
			err = store(x)
		}
		return errors.Join(err, c.Sweep(ctx))
	})
}

func extractMasked(ctx context.Context, c *feedtx.Locked, file ArchivedRows) (x *Extract, err error) {
	m, read, schema := file.Manifest, c.Scratch(c.Warehouse.STG, 0, "archived"), c.Lock.State.Schema
	if err := readArchived(ctx, c, file, read); err != nil {
		return nil, err
	}
	x = &Extract{Feed: c.Feed, Month: m.Month, Schema: slices.Clone(m.Schema), Mark: m.Through}
	var texts, values []string
	for i, old := range m.Schema {
		name := warehouse.Name(old.Name)
		text, value := name, name
		mask := schema.MaskOf(old.Name)
		if slices.Contains(m.Clear(schema), old.Name) {
			// A column that was removed and added again may have had another type.
			x.Schema[i] = project.Field{Name: old.Name, Type: coltype.String, Required: old.Required, Mask: mask}
			text, value = fmt.Sprintf("toString(%s) AS %[1]s", name), fmt.Sprintf("CAST(%s AS %s) AS %s", c.Reader.Secrets.Mask(mask, name), stringType(old.Required), name)
		}
		texts, values = append(texts, text), append(values, value)
	}
	// Stored once, a mask that is not repeatable still comes to its own checksums.
	masked := c.Scratch(c.Warehouse.STG, 0, "masked")
	err = c.Warehouse.Exec(ctx, fmt.Sprintf("CREATE TABLE %s ENGINE = MergeTree ORDER BY tuple() AS (SELECT %s FROM (SELECT %s FROM %s))",
		masked, strings.Join(values, ", "), strings.Join(texts, ", "), read))
	if refusal, ok := errors.AsType[*warehouse.Error](err); ok {
		return nil, message.Error("clickhouse.withheld", "kind", refusal.Kind())
	} else if err != nil {
		return nil, err
	}
	x.Query = "SELECT * FROM " + masked.String()
	if x.Figures, err = figuresOf(ctx, c.Warehouse, x.Query, x.Schema); err == nil && x.Figures.Rows != m.Rows {
		err = message.Error("archive.masked_count_differs", "masked", x.Figures.Rows, "rows", m.Rows)
	}
	return x, err
}

func stringType(required bool) string {
	if required {
		return "String"
	}
	return "Nullable(String)"
}

// ReplaceFiles has a feed's months count on the files that have taken the place of theirs, with the same rows.
func ReplaceFiles(ctx context.Context, feeds *feedtx.Manager, feed *project.Feed, successors control.Successors) error {
	return feeds.WithFeed(ctx, feed, func(ctx context.Context, c *feedtx.Locked) error {
		s := c.Snapshot()
		for month, entry := range s.Archived {
			entry.Files = successors.Of(entry.Files...)
			s = s.With(month, entry)
		}
		return c.Save(ctx, s)
	})
}
