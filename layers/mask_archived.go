package layers

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// MaskFile hands store the rows of an archived file, with the columns masked that DW has masked since. Loads wait meanwhile.
func (l *Loader) MaskFile(ctx context.Context, feed *project.Feed, file ArchivedRows, store func(*Extract) error) error {
	return l.withFeed(ctx, feed, func(ctx context.Context, c *custody) error {
		x, err := c.extractMasked(ctx, file)
		if err == nil {
			err = store(x)
		}
		return errors.Join(err, c.sweep(ctx))
	})
}

func (c *custody) extractMasked(ctx context.Context, file ArchivedRows) (x *Extract, err error) {
	m, read, shape := file.Manifest, c.inSTG("archived"), c.lock.State.Shape
	if err := c.readArchived(ctx, file, read); err != nil {
		return nil, err
	}
	x = &Extract{Feed: c.feed, Month: m.Month, Schema: slices.Clone(m.Schema), Mark: m.Through}
	var texts, values []string
	for i, old := range m.Schema {
		name := warehouse.Name(old.Name)
		text, value := name, name
		if mask := shape.MaskOf(old.Name); slices.Contains(m.Clear(shape), old.Name) {
			// A column that was removed and added again may have had another type.
			x.Schema[i] = project.Field{Name: old.Name, Type: project.String, Required: old.Required, Mask: mask}
			text, value = fmt.Sprintf("toString(%s) AS %[1]s", name), fmt.Sprintf("CAST(%s AS %s) AS %s", c.mask(mask, name), stringType(old.Required), name)
		}
		texts, values = append(texts, text), append(values, value)
	}
	// Stored once, a mask that is not repeatable still comes to its own checksums.
	masked := c.inSTG("masked")
	err = c.warehouse.Exec(ctx, fmt.Sprintf("CREATE TABLE %s ENGINE = MergeTree ORDER BY tuple() AS (SELECT %s FROM (SELECT %s FROM %s))",
		masked, strings.Join(values, ", "), strings.Join(texts, ", "), read))
	if refusal, ok := errors.AsType[*warehouse.Error](err); ok {
		return nil, fmt.Errorf("ClickHouse: %s; its message is withheld, since it may quote masked values", refusal.Kind())
	} else if err != nil {
		return nil, err
	}
	x.Query = "SELECT * FROM " + masked.String()
	if x.Figures, err = c.figuresOf(ctx, x.Query, x.Schema); err == nil && x.Figures.Rows != m.Rows {
		err = fmt.Errorf("%d of %d rows were masked", x.Figures.Rows, m.Rows)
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
func (l *Loader) ReplaceFiles(ctx context.Context, feed *project.Feed, successors control.Successors) error {
	return l.withFeed(ctx, feed, func(ctx context.Context, c *custody) error {
		s := c.snapshot()
		for month, entry := range s.Archived {
			entry.Files = successors.Of(entry.Files...)
			s = s.With(month, entry)
		}
		return c.save(ctx, s)
	})
}
