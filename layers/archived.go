package layers

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
)

// ArchivedError means that something needs rows which only the archive has.
type ArchivedError struct {
	Feed string
	// From and To are the first and the last such month.
	From, To control.Month
}

func (e *ArchivedError) Error() string {
	months := e.From.String()
	if e.To != e.From {
		months += " to " + e.To.String()
	}
	return fmt.Sprintf("the rows of %s in %s are archived; `decant archive restore %[1]s --from %[3]s --to %s` brings them back", e.Feed, months, e.From, e.To)
}

// Archived is an *ArchivedError for these months of a feed, or nil if there are none.
func Archived(feed *project.Feed, months []control.Month) error {
	if len(months) == 0 {
		return nil
	}
	return &ArchivedError{Feed: feed.Name, From: slices.Min(months), To: slices.Max(months)}
}

// refuseArchived fails if one of the wanted months has rows in the archive alone.
func (c *custody) refuseArchived(wanted func(control.Month) bool) error {
	return Archived(c.feed, slices.DeleteFunc(c.snapshot().Away(), func(m control.Month) bool { return !wanted(m) }))
}

func anyMonth(control.Month) bool { return true }

func between(from, to time.Time) func(control.Month) bool {
	return func(m control.Month) bool { return control.MonthOf(from) <= m && m <= control.MonthOf(to) }
}

// archivedRows gives a reason to hold a batch that would end rows of an archived month. To a person who is there to read it, that is an error.
func (a *attempt) archivedRows(ctx context.Context) (reasons []string, err error) {
	if len(a.before.Away()) == 0 {
		return nil, nil
	}
	months, err := a.control.ArchivedMonths(ctx, a.feed.Name, a.ended...)
	for _, staged := range a.stagedTombstones() {
		var numbers []uint32
		err = errors.Join(err, a.warehouse.One(ctx, fmt.Sprintf("SELECT groupUniqArray(toYYYYMM(_time)) FROM %s", staged), &numbers))
		for _, number := range numbers {
			months = append(months, control.Month(number))
		}
	}
	if err != nil {
		return nil, err
	}
	refusal := a.refuseArchived(func(m control.Month) bool { return a.batch.Mode == project.Replace || slices.Contains(months, m) })
	if refusal == nil {
		return nil, nil
	}
	refusal = fmt.Errorf("it would change an archived month: %w", refusal)
	if a.lenient {
		return nil, refusal
	}
	return []string{refusal.Error()}, nil
}

// refuseFinal fails for a batch of which DW no longer has all that an undo needs.
func (c *custody) refuseFinal(ctx context.Context, batch *control.Batch) error {
	if batch.Attempt <= c.snapshot().Settled {
		return fmt.Errorf("it is older than the undo window of %s", c.feed.Retention.Undo)
	}
	months, err := c.control.ArchivedMonths(ctx, c.feed.Name, batch.Attempt)
	if err != nil {
		return err
	} else if len(months) > 0 {
		return fmt.Errorf("its rows of %s have been archived", months[0])
	} else if away := c.snapshot().Away(); len(away) == 0 || batch.Mode == project.Replace {
		return Archived(c.feed, away)
	}
	// Without its late rows, a day's figures would have to be computed anew.
	var late []uint32
	if err := c.warehouse.One(ctx, fmt.Sprintf("SELECT groupUniqArray(toYYYYMM(%s)) FROM %s WHERE _attempt = %d", c.time(), c.rows, batch.Attempt), &late); err != nil {
		return err
	}
	return c.refuseArchived(func(m control.Month) bool { return slices.Contains(late, uint32(m)) })
}

// awaySQL has SQL that tells whether an entry of the key table is of an archived row, or, for a feed
// without a key, whether a row of the source may be one.
func (c *custody) awaySQL() string {
	s := c.snapshot()
	away := s.Away()
	switch {
	case len(away) == 0:
		return "false"
	case len(c.feed.Key) > 0:
		return inMonths("_time", away...)
	case c.feed.Time == "":
		return "true"
	}
	return "ifNull(" + inMonths(c.time(), away...) + ", false)"
}
