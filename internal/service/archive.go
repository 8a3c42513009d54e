package service

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/decant-etl/decant/internal/operate/access"
	"github.com/decant-etl/decant/internal/project"
)

// ArchiveFile is an entry of the archive's catalogue.
type ArchiveFile struct {
	Feed          string     `json:"feed"`
	Month         string     `json:"month"`
	Status        string     `json:"status" doc:"archived, restored or unused."`
	Rows          int64      `json:"rows"`
	Bytes         int64      `json:"bytes"`
	RestoredUntil *time.Time `json:"restored_until"`
	LockedUntil   *time.Time `json:"locked_until"`
	Key           string     `json:"key"`
}

// List lists the archived files of the feeds that are wholly within reach.
func (a Archive) List(ctx context.Context, page *Page) (*List[ArchiveFile], error) {
	if err := a.r.Need(access.Operator); err != nil {
		return nil, err
	}
	files, err := a.r.app.Archiver.List(ctx)
	if err != nil {
		return nil, err
	}
	var all []ArchiveFile
	for _, f := range files {
		if !a.r.Who.Limited() || !a.r.Who.Scoped() && slices.Contains(a.r.Who.Feeds, f.Feed) {
			all = append(all, ArchiveFile{f.Feed, f.Month.String(), f.Status, f.Rows, f.Size, a.r.local(&f.RestoredUntil), a.r.local(&f.LockedUntil), f.Key})
		}
	}
	return pageOf(all, page)
}

// Restoration asks for the archived months of some days.
type Restoration struct {
	From string `json:"from" minLength:"1" doc:"The first day."`
	To   string `json:"to" minLength:"1" doc:"The last day."`
	Hold string `json:"hold,omitempty" doc:"How long DW keeps them, such as 7d, 6mo or forever. The default is 30d."`
}

// RestoredMonth is one that DW has again.
type RestoredMonth struct {
	Month string     `json:"month"`
	Rows  int64      `json:"rows" doc:"Those that came back; 0 if they were there already."`
	Until *time.Time `json:"restored_until"`
}

// Restore brings archived months back to DW.
func (a Archive) Restore(ctx context.Context, name string, r Restoration) (*List[RestoredMonth], error) {
	feed, err := a.r.wholeFeed(access.Operator, name)
	if err != nil {
		return nil, err
	}
	from, to, err := a.r.days("", r.From, r.To)
	if err != nil || from.IsZero() || to.IsZero() {
		return nil, cmp.Or(err, invalid("from", "request.days_missing"))
	}
	kept, err := project.ParseLifetime(cmp.Or(r.Hold, "30d"))
	if err != nil {
		return nil, blame("hold", err)
	}
	list := &List[RestoredMonth]{Data: []RestoredMonth{}}
	return list, a.r.change(ctx, "restore archive", name, described(r), func(ctx context.Context) error {
		months, err := a.r.app.Archiver.Restore(ctx, feed, from, to.Add(-time.Second), kept.After(time.Now()).Truncate(time.Second))
		for _, m := range months {
			list.Data = append(list.Data, RestoredMonth{m.Month.String(), m.Rows, a.r.local(&m.Until)})
		}
		return err
	})
}
