package branch

import (
	"context"
	"errors"
	"os"
	"slices"

	"github.com/decant-etl/decant/ingest/dropfolder"
	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/operate/branch/shipment"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
)

// Intake is what one pass over the branches has done.
type Intake struct {
	Batches []*control.Batch
	// Applied also counts the bundles that only call a day complete.
	Applied, Repeated int
	// Troubles joins why bundles were not applied. Each is recorded for `decant status`.
	Troubles error
}

// transferFolder is a disk if one is given, else the branches' connection, and nil without either.
func (o Office) transferFolder(disk string) (*dropfolder.TransferFolder, error) {
	switch branches := o.Project.Branches; {
	case len(branches.Names) == 0:
		return nil, project.Usage("branch.not_head_office", "file", project.File)
	case disk != "":
		return dropfolder.TransferFolderIn(o.Project, disk)
	case branches.Connection != "":
		return dropfolder.TransferFolderOn(o.Project, branches.Connection), nil
	}
	return nil, nil
}

// Receive collects the pieces that wait on a disk, which it leaves as it is, or else on the branches' connection.
// It then applies every buffered bundle whose turn has come. One branch's or feed's trouble does not stop the others.
func (o Office) Receive(ctx context.Context, disk string) (in Intake, failures error) {
	folder, err := o.transferFolder(disk)
	if err != nil {
		return in, err
	} else if folder != nil {
		defer folder.Close()
	}
	for _, branch := range o.Project.Branches.Names {
		failures = errors.Join(failures, o.alone(ctx, buffer+"/"+branch, func() (err error) {
			if folder != nil {
				var refusals error
				refusals, err = o.collect(ctx, folder, branch, disk == "")
				in.Troubles = errors.Join(in.Troubles, refusals)
			}
			return errors.Join(err, o.merge(ctx, branch, &in))
		}))
	}
	return in, failures
}

// merge applies a branch's buffer, feed by feed.
func (o Office) merge(ctx context.Context, branch string, in *Intake) error {
	bundles, err := bundlesIn(o.folder(buffer, branch))
	for len(bundles) > 0 && err == nil {
		end := slices.IndexFunc(append(bundles, label{}), func(other label) bool { return other.feed != bundles[0].feed })
		err = o.mergeFeed(ctx, branch, bundles[:end], in)
		bundles = bundles[end:]
	}
	return err
}

// mergeFeed looks past a bundle that is stuck only for one that starts anew, and so takes its place.
func (o Office) mergeFeed(ctx context.Context, branch string, bundles []label, in *Intake) error {
	states, err := o.Control.Feeds(ctx)
	if err != nil {
		return err
	}
	var stuck []label
	var cause error
	applied := in.Applied
	for _, bundle := range bundles {
		file := o.folder(buffer, branch, bundle.name)
		if stuck != nil && bundle.sequence != "1" {
			stuck = append(stuck, bundle)
			continue
		}
		batch, repeated, err := o.apply(ctx, branch, file)
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case repeated, isRefusal(err) && bundle.before(states[bundle.feed].Snapshot.Received[branch].Series):
			in.Repeated++
		case err != nil:
			stuck = append(stuck, bundle)
			if cause == nil {
				cause = err
			}
			continue
		default:
			in.Applied++
			if batch != nil {
				in.Batches = append(in.Batches, batch)
			}
		}
		if err := os.Remove(file); err != nil {
			return err
		}
	}
	if in.Applied > applied {
		if err := o.Control.SetBranchTrouble(ctx, branch, bundles[0].feed, ""); err != nil || stuck == nil {
			return err
		}
		return o.mergeFeed(ctx, branch, stuck, in)
	} else if stuck != nil {
		in.Troubles = errors.Join(in.Troubles, o.refuse(ctx, branch, stuck[0], cause))
	}
	return nil
}

func (o Office) apply(ctx context.Context, branch, file string) (batch *control.Batch, repeated bool, err error) {
	s, content, err := o.open(ctx, branch, file)
	if err != nil {
		return nil, false, err
	}
	defer func() { _ = content.Close() }()
	feed, err := o.Project.Feed(s.Feed)
	if err != nil || !slices.Contains(feed.Source.Branches, branch) {
		return nil, false, message.Error("bundle.feed_unknown", "branch", branch)
	}
	return shipment.Receive(ctx, o.Loader.Feeds.As("branch "+branch, func(string) {}), feed, s, content.eachChunk)
}
