package layers

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/decant-etl/decant/ingest"
	"github.com/decant-etl/decant/ingest/dropfolder"
	"github.com/decant-etl/decant/internal/store/control"
)

// candidate is an input that may be loaded, with its entry for the register.
type candidate struct {
	input ingest.Input
	entry control.File
	// replaces are the published files of the same name.
	replaces []*control.File
	// hold is a reason to hold the file if it replaces none.
	hold string
	// alone keeps it out of any batch with other files.
	alone bool

	// found and origin are set for a file. One on a server has no input.Path until it is fetched.
	found  dropfolder.Delivery
	origin *dropfolder.Drop
	// hashed is set once this run has read the content, and continues if that starts with, or has rotated away, what the feed has taken.
	hashed, continues bool
}

// inbox is one look at a feed's files.
type inbox struct {
	*custody
	drop *dropfolder.Drop
	at   time.Time
	// listed is all that the source names, and is nil if that was not asked.
	listed []dropfolder.Delivery
	// ready can be taken, and waiting may be half written.
	ready, waiting []*candidate
}

func (c *custody) openInbox() *inbox {
	return &inbox{custody: c, drop: dropfolder.Of(c.project, &c.feed.Source), at: time.Now()}
}

// list finds the files that a person has named, who vouches for them, or else all that the source has now.
func (x *inbox) list(ctx context.Context, named []string) (err error) {
	if len(named) == 0 || slices.ContainsFunc(named, func(name string) bool { return onServer(x.feed, name) }) {
		if x.listed, err = x.drop.List(ctx, x.at); err != nil {
			return fmt.Errorf("feed %q: %w", x.feed.Name, err)
		}
	}
	for _, name := range named {
		at := slices.IndexFunc(x.listed, func(found dropfolder.Delivery) bool { return x.drop.Name(found.Path) == name })
		switch {
		case !onServer(x.feed, name):
			here := dropfolder.Here(x.project, &x.feed.Source)
			x.ready = append(x.ready, newCandidate(here, here.Named(name)))
		case at < 0:
			return fmt.Errorf("cannot load %s: the source of %q has no such file", name, x.feed.Name)
		default:
			x.ready = append(x.ready, newCandidate(x.drop, x.listed[at]))
		}
	}
	if len(named) > 0 {
		return nil
	}
	for _, found := range x.listed {
		if file := newCandidate(x.drop, found); found.Waits == "" {
			x.ready = append(x.ready, file)
		} else {
			x.waiting = append(x.waiting, file)
		}
	}
	return nil
}

func newCandidate(origin *dropfolder.Drop, found dropfolder.Delivery) *candidate {
	name := origin.Name(found.Path)
	file := &candidate{input: ingest.Input{Name: name}, entry: control.File{Name: name}, found: found, origin: origin}
	if !origin.Remote() {
		file.input.Path, file.entry.Stamp = found.Path, found.Stamp
	}
	return file
}

// takeFiles loads what is new among the files, and then clears away what is published.
func (in *intake) takeFiles(ctx context.Context) (err error) {
	in.inbox = in.openInbox()
	x := in.inbox
	defer x.drop.Close()
	defer in.keepRemarks()
	if err := x.list(ctx, in.paths); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, x.dropCopies(ctx)) }()
	if err := x.identify(ctx); err != nil {
		return err
	}
	for _, file := range x.waiting {
		in.remark("%s waits: %s", file.entry.Name, file.found.Waits)
	}
	patterns := strings.Join(in.feed.Source.Files, " or ")
	switch none := len(x.ready)+len(x.waiting) == 0; {
	case none && in.feed.Dictionary && in.snapshot().Mark == 0:
		return fmt.Errorf("dictionary %q: no file matches %s", in.feed.Name, patterns)
	case len(x.waiting) > 0 && in.feed.Dictionary && (in.snapshot().Mark == 0 || in.editing != nil):
		return fmt.Errorf("dictionary %q: %s is not complete yet", in.feed.Name, x.waiting[0].entry.Name)
	case none && patterns == "":
		return nil
	case none:
		in.remark("no file matches %s", patterns)
		return nil
	case in.feed.Load.Whole() && len(x.waiting) > 0:
		in.remark("not loaded: the source is all its files, and not all are complete")
		return nil
	}
	files := slices.Clone(x.ready)
	if in.feed.Load.Whole() {
		err = in.takeWhole(ctx, files)
	} else if files, err = in.sift(ctx, files); err == nil {
		err = in.takeEach(ctx, files)
	}
	if err != nil || len(in.paths) > 0 {
		return err
	}
	return x.clearAway(ctx)
}

// everything fetches all that the source has now, to compare DW with.
func (x *inbox) everything(ctx context.Context) ([]*candidate, error) {
	if err := x.list(ctx, nil); err != nil {
		return nil, err
	}
	if err := x.identify(ctx); err != nil {
		return nil, err
	}
	switch {
	case len(x.waiting) > 0 && x.feed.Load.Whole():
		return nil, fmt.Errorf("%s is not complete: %s", x.waiting[0].entry.Name, x.waiting[0].found.Waits)
	case len(x.ready) == 0:
		return nil, errors.New("no file matches its source, so there is nothing to compare DW with")
	}
	return x.ready, x.fetchAll(ctx, x.ready)
}
