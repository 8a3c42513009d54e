package main

import (
	"context"
	"strconv"
	"strings"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

var restoreAdvice = message.New("doctor.restore")

// examineParts notes each damaged part under its feed, with the way to mend it. It names the feeds that cannot be counted.
func (a *cli) examineParts(ctx context.Context, note func(check, detail string, err error)) (unreadable []string) {
	damages, err := a.stores.Warehouse.Damages(ctx)
	if err != nil || len(damages) == 0 {
		note("parts", message.Text("doctor.parts_sound"), err)
	}
	for _, d := range damages {
		feed, kind, _ := strings.Cut(d.Table.Name, "@")
		subject := message.New("doctor.part", "part", d.Part, "database", d.Table.Database, "table", d.Table.Name)
		if month, err := strconv.Atoi(d.Partition()); err == nil && len(d.Partition()) == len("YYYYMM") {
			subject = message.New("doctor.part_of_month", "part", subject, "month", control.Month(month).String())
		}
		if d.Server != "" {
			subject = message.New("doctor.part_on_shard", "part", subject, "server", d.Server)
		}
		switch {
		case d.Detached == d.Part:
			note(feed, "", message.Error("doctor.part_detached", "subject", subject, "table", d.Stored, "part", warehouse.Text(d.Part)))
		case d.Detached != "":
			note(feed, "", message.Error("doctor.part_broken", "subject", subject, "table", d.Stored, "part", warehouse.Text(d.Detached)))
		case kind != "" && kind != "keys" && kind != "tombstones" && kind != "surrogates":
			note(feed, "", message.Error("doctor.rollup_damaged", "subject", subject, "cause", d.Cause))
		default:
			note(feed, "", message.Error("doctor.part_damaged", "subject", subject, "advice", restoreAdvice, "cause", d.Cause))
			unreadable = append(unreadable, feed)
		}
	}
	return unreadable
}
