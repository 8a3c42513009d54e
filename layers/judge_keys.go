package layers

import (
	"context"
	_ "embed"
	"fmt"
	"strings"
	"text/template"

	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

//go:embed sql/key_verdicts.sql
var keyVerdictsSQL string

var keyVerdicts = template.Must(template.New("key verdicts").Parse(keyVerdictsSQL))

// partMet has the key table's entries for the batch's keys.
const partMet = "met"

// hasHistory tells whether DW may hold rows that the batch has to reckon with.
func (a *attempt) hasHistory() bool { return a.hasStored() && a.batch.Mode != project.Replace }

func (a *attempt) hasStored() bool { return a.before.Mark >= max(1, a.before.Floor) }

// judgeKeys gives the verdicts that rows earn by sharing a key, in the batch or with DW.
func (a *attempt) judgeKeys(ctx context.Context) error {
	sound := a.plan.keyed(a.ods, "NOT "+a.judged("1"))
	low, suspects, err := a.surveyKeys(ctx, sound)
	if err != nil {
		return err
	}
	repeated := fmt.Sprintf("SELECT toUInt64(_key) FROM %s WHERE _suspect", a.ods)
	if !a.plan.keyIsDeclared() || a.plan.recycling { // the reader has not seen these keys
		repeated, suspects = fmt.Sprintf("SELECT toUInt64(_key) AS _half FROM %s GROUP BY _half HAVING count() > 1", sound), true
	}
	met := fmt.Sprintf("(SELECT * FROM %s WHERE 0)", a.from(a.keys))
	if a.hasHistory() && low > 0 {
		// History is searched for the batch's keys, and never the other way round: it is far larger.
		table := a.scratch(a.warehouse.ODS, partMet)
		met = table.String()
		err := a.warehouse.Exec(ctx, fmt.Sprintf(
			"CREATE TABLE %s ENGINE = MergeTree ORDER BY tuple() SETTINGS %s AS %s AND toUInt64(_key) IN (SELECT toUInt64(_key) FROM %s WHERE %s)",
			table, unmerged, a.liveKeys(a.before, a.stagedTombstones()...), sound, a.underCeilings()))
		if err != nil {
			return err
		}
	} else if !suspects {
		return nil
	}
	var statement strings.Builder
	err = keyVerdicts.Execute(&statement, struct {
		Verdicts                                     warehouse.Table
		Attempt                                      uint32
		Origin, Order, Repeated, Sound, Met, RowHash string
		Updating, LastLeads                          bool
		Conflict, Duplicate, Unchanged, Updates      verdict
	}{
		a.verdicts, a.number, a.origin.place(), a.origin.order(), repeated, sound, met, a.plan.rowHash(),
		a.batch.Mode.LatestWins(), a.lastRowLeads(), conflict, duplicate, unchanged, updates,
	})
	if err != nil {
		return err
	}
	return a.warehouse.Exec(ctx, statement.String())
}

// lastRowLeads tells whether a later row of a key overtakes an earlier one in the same batch.
// In a dictionary it does not: two rows for one key are a fault there.
func (a *attempt) lastRowLeads() bool { return a.batch.Mode.LatestWins() && !a.feed.Dictionary }
