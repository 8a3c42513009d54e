package rejects

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// Filter narrows a feed's open rejects. A zero field does not narrow them.
type Filter struct {
	// Batch may be a held one, whose rejects show nowhere else.
	Batch int64
	// Repaired, for lists only, keeps the rows in which the reader mended a value.
	Repaired bool
	Class    string
	IDs      []string
	// State, for lists only, is one of a Reject's in place of open. It may also be "all", for the
	// last version of every reject, or "history", for every version that a person had a hand in.
	State string
	// Limit is for lists only, and so is After, the Cursor of the last reject that the asker has.
	Limit int
	After string

	Rule string
	// Source is a part of the source's name.
	Source string
	// From and To bound the row's own time, or its load's if it has none. LoadedFrom and LoadedTo bound the load's. The ends are left out.
	From, To, LoadedFrom, LoadedTo time.Time
	// Values has the values that a column may have, in any spelling. A masked column goes by its masked text.
	Values map[string][]string
	// Scope has the values that the asker may see. A reject whose value is unknown is in no scope.
	Scope map[string][]string
	// Unmasked, for lists only, gives the values in clear.
	Unmasked bool

	// wellFormed leaves out the malformed ones.
	wellFormed bool
	// also gives a further condition, with each text spelled by value.
	also func(value func(string) string) string
}

// ToChange is the filter for what a person corrects or dismisses. A malformed row may hold records of other scopes.
func (f Filter) ToChange() Filter {
	f.wellFormed = len(f.Scope) > 0
	return f
}

const (
	stateAll     = "all"
	stateHistory = "history"
)

// rejectTime dates a reject.
const rejectTime = "ifNull(row_time, toDateTime64(loaded_at, 6, 'UTC'))"

// Condition is SQL for all that a filter says of a reject itself. It spells each text by value.
func (rd Reader) Condition(ctx context.Context, feed *project.Feed, f Filter, value func(string) string) (string, error) {
	t := feedtable.Of(rd.feeds.Warehouse.Databases, feed)
	return f.condition(ctx, search{rd.feeds, t, fmt.Sprintf("%s WHERE %s", t.Rejects, t.Ours()), value})
}

func (f Filter) condition(ctx context.Context, s search) (string, error) {
	value := s.spell
	conditions := []string{"1"}
	if f.Class == feedtable.Rejected {
		f.Class, conditions[0] = "", feedtable.CountsAsRejected
	} else if f.Class != "" && !slices.Contains(feedtable.Classes, f.Class) {
		return "", project.InParameter("class", project.AsUsage(project.UnknownName("noun.class", f.Class, feedtable.Classes)))
	}
	for test, text := range map[string]string{"class = %s": f.Class, "arrayExists(p -> p.2 = %s, problems)": f.Rule, "position(source, %s) > 0": f.Source} {
		if text != "" {
			conditions = append(conditions, fmt.Sprintf(test, value(text)))
		}
	}
	for test, at := range map[string]time.Time{rejectTime + " >=": f.From, rejectTime + " <": f.To, "loaded_at >=": f.LoadedFrom, "loaded_at <": f.LoadedTo} {
		if !at.IsZero() {
			conditions = append(conditions, fmt.Sprintf("%s fromUnixTimestamp64Second(toInt64(%d), 'UTC')", test, at.Unix()))
		}
	}
	if f.Batch != 0 {
		conditions = append(conditions, fmt.Sprint("batch = ", f.Batch))
	}
	if len(f.IDs) > 0 {
		conditions = append(conditions, fmt.Sprintf("id IN (%s)", warehouse.List(f.IDs, value)))
	}
	if f.also != nil {
		conditions = append(conditions, f.also(value))
	}
	if f.wellFormed {
		conditions = append(conditions, fmt.Sprintf("class != '%s'", feedtable.ClassMalformed))
	}
	for _, by := range []struct {
		columns   map[string][]string
		condition func(context.Context, *project.Field, []string) (string, error)
	}{{f.Values, s.having}, {f.Scope, s.inScope}} {
		for name, texts := range by.columns {
			field, err := s.tables.Feed.Field(name)
			if err != nil {
				return "", project.InParameter("where", err)
			}
			condition, err := by.condition(ctx, field, texts)
			if err != nil {
				return "", err
			}
			conditions = append(conditions, condition)
		}
	}
	if f.After != "" {
		var at rejectPlace
		if text, err := base64.RawURLEncoding.DecodeString(f.After); err != nil || json.Unmarshal(text, &at) != nil {
			return "", project.InParameter("cursor", project.Usage("reject.cursor_invalid"))
		}
		conditions = append(conditions, fmt.Sprintf("(toString(source), line, batch, _origin_row) > (%s, %d, %d, %d)", value(string(at.Source)), at.Line, at.Batch, at.Row))
	}
	return strings.Join(conditions, " AND "), nil
}

// rejectPlace is where a reject stands in the usual order.
type rejectPlace struct {
	Source      []byte
	Line, Batch int64
	Row         uint64
}

// Cursor is what a filter's After takes to go on behind this reject.
func (r *Reject) Cursor() string {
	text, _ := json.Marshal(rejectPlace{[]byte(r.Source), r.Line, r.Batch, r.originRow}) // it is plain data
	return base64.RawURLEncoding.EncodeToString(text)
}

// rejectsOf is a query, as visitRejects reads it, for the rejects that a filter keeps. It is empty if there can be none.
func (rd Reader) rejectsOf(ctx context.Context, feed *project.Feed, filter Filter, params warehouse.Params) (string, error) {
	if known := []string{feedtable.StateOpen, feedtable.StateFixed, feedtable.StateDismissed, feedtable.StateSuperseded, stateAll, stateHistory}; filter.State != "" && !slices.Contains(known, filter.State) {
		return "", project.InParameter("state", project.AsUsage(project.UnknownName("noun.state", filter.State, known)))
	}
	batchID, t := filter.Batch, feedtable.Of(rd.feeds.Warehouse.Databases, feed)
	filter.Batch = 0
	narrowed := ""
	if filter.Repaired {
		narrowed = fmt.Sprintf(" AND (_attempt, _row) IN (SELECT _attempt, _row FROM %s WHERE %s AND fate = '%s')", t.Traces, t.Ours(), feedtable.Repaired)
	}
	if batchID != 0 {
		batch, err := rd.feeds.Ledger.Batch(ctx, batchID)
		if err != nil || batch.Feed != feed.Name || batch.Counts.Duplicate+batch.Counts.Filtered+batch.Counts.Rejected == 0 {
			return "", err
		}
		if batch.Status == control.Held {
			held := t.Held(batch, feedtable.PartRejects)
			condition, err := filter.condition(ctx, search{rd.feeds, t, held.String(), warehouse.Binder(params)})
			return unclosed(fmt.Sprintf("SELECT * FROM %s WHERE %s%s", held, condition, narrowed)), err
		}
		narrowed += fmt.Sprintf(" AND (batch = %d OR _attempt = %d)", batch.ID, batch.Attempt)
	}
	condition, err := rd.Condition(ctx, feed, filter, warehouse.Binder(params))
	if err != nil {
		return "", err
	}
	condition += narrowed
	states, err := rd.feeds.Ledger.Feeds(ctx)
	if err != nil {
		return "", err
	}
	now := states[feed.Name].Snapshot
	wanted := "state = " + warehouse.Text(filter.State)
	switch filter.State {
	case "", feedtable.StateOpen:
		return unclosed(t.OpenRejects(now) + " AND " + condition), nil
	case stateAll:
		wanted = fmt.Sprintf("state != '%s'", feedtable.StateRetried)
	case stateHistory:
		wanted = fmt.Sprintf("state != '%s' OR notEmpty(corrected)", feedtable.StateRetried)
	}
	return fmt.Sprintf(`SELECT _rejects.*, ifNull(_state, '%s') AS state, ifNull(_actor, '') AS actor,
			ifNull(_closed_at, toDateTime(0, 'UTC')) AS closed_at, ifNull(_note, '') AS note, _corrected AS corrected, '' AS _group, %s AS _repeats
		FROM (%s AND %s) AS _rejects LEFT ANY JOIN (
			SELECT _reject_attempt, _reject_row, CAST(state, 'String') AS _state, actor AS _actor, closed_at AS _closed_at, note AS _note,
				mapFilter((_name, _text) -> has(corrected, _name), %s) AS _corrected FROM (%s)
		) AS _closures ON _attempt = _reject_attempt AND _row = _reject_row WHERE %s`,
		feedtable.StateOpen, noTexts, t.StandingRejects(now), condition, t.ShownAfter(), t.StandingClosures(now), wanted), nil
}
