package main

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

const restoreAdvice = "load nothing more, and go back to the last backup with `decant restore`, into empty stores"

// examineParts notes each damaged part under its feed, with the way to mend it. It names the feeds that cannot be counted.
func (a *app) examineParts(ctx context.Context, note func(check, detail string, err error)) (unreadable []string) {
	damages, err := a.stores.Warehouse.Damages(ctx)
	if err != nil || len(damages) == 0 {
		note("parts", "all match their checksums", err)
	}
	for _, d := range damages {
		feed, kind, _ := strings.Cut(d.Table.Name, "@")
		subject := fmt.Sprintf("part %s of table %s.%s", d.Part, d.Table.Database, d.Table.Name)
		if month, err := strconv.Atoi(d.Partition()); err == nil && len(d.Partition()) == len("YYYYMM") {
			subject += ", month " + control.Month(month).String() + ","
		}
		if d.Server != "" {
			subject += " on the shard at " + d.Server
		}
		switch {
		case d.Detached == d.Part:
			note(feed, "", fmt.Errorf("%s is detached; put it back there with ALTER TABLE %s ATTACH PART %s", subject, d.Stored, warehouse.Text(d.Part)))
		case d.Detached != "":
			note(feed, "", fmt.Errorf("%s was set aside as broken; if `decant kpi test` passes and no rows are found missing here, ClickHouse had them in older parts, "+
				"so run there ALTER TABLE %s DROP DETACHED PART %s SETTINGS allow_drop_detached = 1", subject, d.Stored, warehouse.Text(d.Detached)))
		case kind != "" && kind != "keys" && kind != "tombstones" && kind != "surrogates":
			note(feed, "", fmt.Errorf("%s is damaged; it is a rollup's, so run `decant kpi rebuild` (%s)", subject, d.Cause))
		default:
			note(feed, "", fmt.Errorf("%s is damaged; %s (%s)", subject, restoreAdvice, d.Cause))
			unreadable = append(unreadable, feed)
		}
	}
	return unreadable
}
