package plan

import (
	"cmp"
	"slices"
	"strings"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
)

type difference struct{ change, detail string }

// differences words each way in which a feed's file departs from its tables.
func differences(feed *project.Feed, have control.Schema) (all []difference) {
	add := func(differs bool, change, detail string) {
		if differs {
			all = append(all, difference{change, detail})
		}
	}
	names := func(list ...string) string { return cmp.Or(strings.Join(list, ", "), message.Text("plan.none")) }
	add(!slices.Equal(have.Key, feed.Identity()), "key", message.Text("plan.key", "old", names(have.Key...), "new", names(feed.Identity()...)))
	add(have.Time != feed.Time, "time", message.Text("plan.time", "old", names(have.Time), "new", names(feed.Time)))
	add(have.Timezone != feed.Zone.String(), "zone", message.Text("plan.zone", "old", have.Timezone, "new", feed.Zone))
	for _, field := range feed.Fields {
		old := feedtable.FieldIn(have, field.Name)
		if old == nil {
			add(true, "add", message.Text("plan.add", "column", field.Name, "type", field.TypeText()))
			continue
		}
		holds := feedtable.Holds(field, old)
		add(!holds, "retype", message.Text("plan.retype", "column", field.Name, "old", old.TypeText(), "new", field.TypeText()))
		add(holds && (field.Type != old.Type || field.Size() != old.Size()), "widen", message.Text("plan.widen", "column", field.Name, "old", old.TypeText(), "new", field.TypeText()))
		add(old.Required && !field.Required, "widen", message.Text("plan.nullable", "column", field.Name))
		add(field.Masked() && !old.Masked(), "mask", message.Text("plan.mask", "column", field.Name, "mask", field.Mask.Kind))
		add(old.Masked() && field.Mask.Kind != old.Mask.Kind, "mask", message.Text("plan.other_mask", "column", field.Name, "old", old.Mask.Kind, "new", names(string(field.Mask.Kind))))
	}
	for _, old := range have.Fields {
		_, absent := feed.Field(old.Name)
		add(absent != nil, "remove", message.Text("plan.remove", "column", old.Name))
	}
	add(!slices.Equal(have.Index, feed.Index), "index", message.Text("plan.index", "old", names(have.Index...), "new", names(feed.Index...)))
	return all
}
