package intake

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project"
)

// fileSource is a drop folder, here or on a server.
type fileSource struct{}

func (fileSource) load(ctx context.Context, in *intake) error {
	err := in.takeFiles(ctx)
	if found := in.request.Repair; err == nil && found != nil && (found.Corrupt || len(in.batches) == 0) {
		return message.Error("reconcile.files_differ", "feed", in.feed.Name)
	}
	return err
}

func (fileSource) everything(ctx context.Context, in *intake, use func(Listing) error) error {
	x := in.openInbox()
	defer x.drop.Close()
	if err := x.list(ctx, nil, ""); err != nil {
		return err
	}
	if in.feed.Changes {
		return project.Usage("day.reconcile_changes", "feed", in.feed.Name)
	} else if in.feed.Dated() {
		x.keepLeading()
	}
	if err := x.identify(ctx); err != nil {
		return err
	}
	switch {
	case len(x.waiting) > 0 && x.feed.Snapshots():
		return message.Error("reconcile.file_incomplete", "file", x.waiting[0].entry.Name, "reason", x.waiting[0].found.Waits)
	case len(x.ready) == 0:
		return message.Error("reconcile.no_file")
	}
	if err := x.fetchAll(ctx, x.ready); err != nil {
		return err
	}
	return use(listingOf(x.ready...))
}

// takeFiles loads what is new among the files, and then clears away what is published.
func (in *intake) takeFiles(ctx context.Context) (err error) {
	in.inbox = in.openInbox()
	x := in.inbox
	defer x.drop.Close()
	defer in.keepRemarks()
	date := in.feed.DateFor(in.request.Date)
	if in.request.Paths == nil {
		date = ""
	}
	if err := x.list(ctx, in.request.Paths, date); err != nil {
		return err
	}
	unfit := in.reportUnfit()
	defer func() { err = errors.Join(err, unfit, x.dropCopies(ctx)) }()
	if in.feed.ByDate() {
		return in.takeDated(ctx)
	} else if in.feed.Dated() {
		if current, err := in.keepCurrent(ctx); err != nil || !current {
			return err
		}
	}
	if err := x.identify(ctx); err != nil {
		return err
	}
	for _, file := range x.waiting {
		in.remark("load.file_waits", "file", file.entry.Name, "reason", file.found.Waits)
	}
	patterns := strings.Join(in.feed.Source.Files, " or ")
	switch none := len(x.ready)+len(x.waiting) == 0; {
	case none && in.feed.Dictionary && in.locked.Snapshot().Mark == 0:
		return message.Error("load.dictionary_no_file", "dictionary", in.feed.Name, "patterns", patterns)
	case len(x.waiting) > 0 && in.feed.Dictionary && (in.locked.Snapshot().Mark == 0 || in.request.Editing != nil):
		return message.Error("load.dictionary_incomplete", "dictionary", in.feed.Name, "file", x.waiting[0].entry.Name)
	case none && patterns == "":
		return nil
	case none:
		in.remark("load.no_file", "patterns", patterns)
		return nil
	case in.feed.Load.Whole() && len(x.waiting) > 0:
		in.remark("load.source_incomplete")
		return nil
	}
	files := slices.Clone(x.ready)
	if in.feed.Load.Whole() {
		err = in.takeWhole(ctx, files)
	} else if files, err = in.sift(ctx, files); err == nil {
		err = in.takeEach(ctx, files)
	}
	if err != nil || len(in.request.Paths) > 0 {
		return err
	}
	return x.clearAway(ctx)
}
