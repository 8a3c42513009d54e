package database

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/decant-etl/decant/internal/base/message"
)

// parentTrigger notes a change to a table from which a foreign key cascades, since the cascade itself fires no trigger.
type parentTrigger struct {
	parent Table
	// name is quoted and has its schema. Rest follows it in CREATE TRIGGER.
	name, rest string
}

// parentTriggers lists those that the table's foreign keys call for now. Hidden is as for cascades.
func (t *triggers) parentTriggers(ctx context.Context) (needed []parentTrigger, hidden string, err error) {
	cascades, hidden, err := t.cascades(ctx)
	for _, c := range cascades {
		add := func(event, condition string) {
			rest := fmt.Sprintf("AFTER %s ON %s FOR EACH ROW\n  INSERT INTO %s (note) SELECT %s FROM DUAL%s", event, t.db.qualified(c.parent), t.entries(),
				mysqlText(message.Text("capture.cascade_possible", "table", fmt.Sprintf("%.50s", c.parent.Name))), where(condition))
			trigger := parentTrigger{c.parent, t.db.beside(c.parent, fmt.Sprintf("%s_p%.4x", t.owned, sha256.Sum256([]byte(rest)))), rest}
			if !slices.Contains(needed, trigger) {
				needed = append(needed, trigger)
			}
		}
		if c.onDelete {
			add("DELETE", "")
		}
		column := t.db.quote(c.column)
		if c.onUpdate {
			add("UPDATE", fmt.Sprintf(mysqlDiffers, "OLD."+column, "NEW."+column))
		}
	}
	return needed, hidden, err
}

// installedOnParents names the parent triggers that write to the change table, also those of a foreign key that is gone.
func (t *triggers) installedOnParents(ctx context.Context) (names []string, err error) {
	rows, err := t.db.texts(ctx, fmt.Sprintf("SELECT trigger_schema, trigger_name FROM information_schema.triggers "+
		"WHERE locate(%s, trigger_name) = 1 AND locate(%s, action_statement) > 0", mysqlText(t.owned+"_p"), mysqlText(t.entries())))
	for _, row := range rows {
		names = append(names, t.db.qualified(Table{schema: row[0], Name: row[1]}))
	}
	return names, err
}

func (t *triggers) parentScripts(ctx context.Context) (create, drop []string, err error) {
	needed, _, err := t.parentTriggers(ctx)
	if err != nil {
		return nil, nil, err
	}
	names, err := t.installedOnParents(ctx)
	for _, trigger := range needed {
		create, names = append(create, "CREATE TRIGGER "+trigger.name+" "+trigger.rest), append(names, trigger.name)
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		drop = append(drop, "DROP TRIGGER IF EXISTS "+name)
	}
	return create, drop, err
}

// auditParents has the whole table compared for as long as a cascade could pass unnoted.
func (t *triggers) auditParents(ctx context.Context, found *changes) error {
	needed, hidden, err := t.parentTriggers(ctx)
	if err != nil {
		return err
	}
	if hidden != "" {
		found.giveUp(message.Text("capture.trigger_privilege_missing", "table", hidden))
	}
	if len(needed) == 0 {
		return nil
	}
	installed, err := t.installedOnParents(ctx)
	for _, trigger := range needed {
		if !slices.Contains(installed, trigger.name) {
			found.giveUp(message.Text("capture.parent_trigger_missing", "table", trigger.parent, "feed", t.feed.Name))
		}
	}
	return err
}
