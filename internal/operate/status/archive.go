package status

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/decant-etl/decant/archive"
	"github.com/decant-etl/decant/internal/base/message"
)

// ofArchive finds the files that have a masked column in clear. Nobody can do anything about those that only wait for their lock to end.
func (s Survey) ofArchive(ctx context.Context, now time.Time) (findings []Finding, err error) {
	files, err := archive.New(s.Project, s.Stores, s.Loader.Feeds).List(ctx)
	for _, feed := range s.Project.Feeds {
		own := slices.DeleteFunc(slices.Clone(files), func(f archive.File) bool { return f.Feed != feed.Name || f.Clear == nil })
		if len(own) == 0 {
			continue
		}
		f := Finding{Kind: "feed", Name: feed.Name, Feed: feed.Name, Topic: "archive", State: Warning, Advice: "decant archive run",
			Detail: message.Text("status.archive_unmasked", "count", len(own), "columns", strings.Join(own[0].Clear, ", "))}
		if !slices.ContainsFunc(own, func(file archive.File) bool { return !file.Rewritten || !file.LockedUntil.After(now) }) {
			f.State, f.Detail, f.Advice = Paused, message.Text("status.archive_locked", "detail", f.Detail), "decant archive list"
		}
		findings = append(findings, f)
	}
	return findings, err
}
