package branch

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/operate/branch/shipment"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
)

// A bundle goes through these folders. Beside one in the outbox, a file counts the pieces that have arrived.
const (
	packing  = "packing"
	outbox   = "outbox"
	sent     = "sent"
	progress = ".progress"
)

// Order says how to ship.
type Order struct {
	shipment.Request
	// Feeds are those to pack, or none for all.
	Feeds []*project.Feed
	// Disk is a folder to use in place of head office's connection.
	Disk string
	// Again also sends the bundles that are kept from earlier times.
	Again bool
}

// Ship packs what each feed has published since its last bundle, and sends all bundles that wait, and then the inventory.
// Without a connection or a disk they go on waiting. One feed's trouble does not stop the others.
func (o Office) Ship(ctx context.Context, order Order) (parcels []Parcel, err error) {
	key, err := o.key()
	if err != nil {
		return nil, err
	}
	for _, feed := range order.Feeds {
		if !o.Project.Ships(feed) {
			return nil, project.Usage("branch.feed_not_shipped", "feed", feed.Name)
		}
	}
	if err := o.requireResumed(ctx, order); err != nil {
		return nil, err
	}
	for _, folder := range []string{packing, outbox, sent} {
		if err := os.MkdirAll(o.folder(folder), 0o700); err != nil {
			return nil, err
		}
	}
	to, err := o.transport(order.Disk)
	if err != nil {
		return nil, err
	} else if to != nil {
		defer to.Close()
	}
	err = o.alone(ctx, outbox, func() (err error) {
		if err := errors.Join(o.finishPacking(ctx), o.sortSent(order)); err != nil {
			return err
		}
		var failures []error
		for _, feed := range o.Project.Feeds {
			if !o.Project.Ships(feed) || len(order.Feeds) > 0 && !slices.Contains(order.Feeds, feed) {
				continue
			}
			if err := o.pack(ctx, feed, order.Request, key); err != nil {
				failures = append(failures, fmt.Errorf("pack %s: %w", feed.Name, err))
			}
		}
		if err = o.finishPacking(ctx); err == nil {
			parcels, err = o.send(ctx, to)
		}
		if err == nil && to != nil {
			err = o.sendInventory(ctx, to, order.Disk != "" || order.Again || order.Anew)
		}
		return errors.Join(append(failures, err)...)
	})
	return parcels, err
}

// requireResumed keeps a restored copy from shipping as the branch, which may still be running, until somebody orders it.
func (o Office) requireResumed(ctx context.Context, order Order) error {
	if order.Anew || order.Again {
		return o.Control.ResumeShipping(ctx)
	}
	return o.requireNoPause(ctx)
}

func (o Office) requireNoPause(ctx context.Context) error {
	records, err := o.Control.BackupRecords(ctx)
	if _, paused := records[control.ShippingPause]; paused {
		return fmt.Errorf("%w; %w", message.Error("branch.restored"), message.Error("branch.restored_advice"))
	}
	return err
}

// pack calls no day complete while the feed has a batch that is held, or its last one failed.
func (o Office) pack(ctx context.Context, feed *project.Feed, order shipment.Request, key []byte) (err error) {
	var incomplete error
	if order.Through != "" {
		if incomplete = o.unfinished(ctx, feed); incomplete != nil {
			incomplete, order.Through = message.Error("branch.day_incomplete", "through", order.Through, "cause", incomplete), ""
		}
	}
	err = shipment.Ship(ctx, o.Loader.Feeds, feed, order, func(s *shipment.Shipment, copyPart func(string, io.Writer) error) error {
		path := o.folder(packing, packedName(feed.Name, s.Link))
		return writeBundle(path, shipmentFormat, key, s, slices.Sorted(maps.Keys(s.Parts)), copyPart)
	})
	return errors.Join(err, incomplete)
}

func (o Office) unfinished(ctx context.Context, feed *project.Feed) error {
	batches, err := o.Control.Batches(ctx, control.BatchFilter{Feed: feed.Name, Status: control.Held, Last: 1})
	if err != nil {
		return err
	}
	last, err := o.Control.LastLoad(ctx, feed.Name)
	if last != nil && last.Status == control.Failed {
		batches = append(batches, last)
	}
	if len(batches) > 0 {
		return message.Error("branch.batch_not_published", "batch", batches[0].ID, "status", batches[0].Status)
	}
	return err
}

// finishPacking moves the bundles that their feeds have committed into the outbox, and deletes what a kill has left.
func (o Office) finishPacking(ctx context.Context) error {
	names, err := namesIn(o.folder(packing))
	if err != nil || len(names) == 0 {
		return err
	}
	states, err := o.Control.Feeds(ctx)
	for i := 0; i < len(names) && err == nil; i++ {
		path := o.folder(packing, names[i])
		feed, _, _ := strings.Cut(names[i], ".")
		if last := states[feed].Snapshot.Shipped; last == nil || names[i] != packedName(feed, last.Link) {
			err = os.Remove(path)
			continue
		}
		var sum string
		if sum, err = sumOf(path); err == nil {
			err = os.Rename(path, o.folder(outbox, names[i]+"."+sum))
		}
	}
	return err
}

// sortSent deletes the bundles that were sent before the undo window, and may put the others back into the outbox.
func (o Office) sortSent(order Order) error {
	bundles, err := bundlesIn(o.folder(sent))
	for i := 0; i < len(bundles) && err == nil; i++ {
		path := o.folder(sent, bundles[i].name)
		var info os.FileInfo
		if order.Again {
			err = os.Rename(path, o.folder(outbox, bundles[i].name))
		} else if info, err = os.Stat(path); err == nil && info.ModTime().Before(o.Project.Retention.Undo.Before(order.Now)) {
			err = os.Remove(path)
		}
	}
	return err
}
