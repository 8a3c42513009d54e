package alerts

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/decant-etl/decant/internal/operate/notify"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/kpi"
)

const (
	// lookAgain is how soon an alert is judged again without new rows, since periods end and deadlines pass.
	lookAgain = 5 * time.Minute
	// historyPause is how long a load of old days must have rested before a server tells where it has got to.
	historyPause = 20 * time.Second
	// mostFailures ends the tries at one destination's addresses, each of which may take until its timeout.
	mostFailures = 5
)

// Teller sends what is new. It is for one goroutine, but any number of processes may each have one.
type Teller struct {
	Reader
	Control *control.Store
	// Polls is set for a server, which looks again soon.
	Polls bool

	sender notify.Sender
	// settled has how the feeds and the clock stood when all was last told of an alert.
	settled map[*project.Alert]string
}

// Tell brings every destination up to date. A later call sends what could not be sent, and a kill can repeat one message.
func (t *Teller) Tell(ctx context.Context) (failures error) {
	p := t.Rows.Feeds.Project
	if t.settled == nil {
		t.sender, t.settled = notify.Sender{Project: p}, map[*project.Alert]string{}
	}
	defer t.sender.Close()
	for _, k := range p.KPIs {
		for _, a := range k.Alerts {
			if len(a.Notify) > 0 {
				failures = errors.Join(failures, t.tellIfChanged(ctx, k, a))
			}
		}
	}
	return failures
}

func (t *Teller) tellIfChanged(ctx context.Context, k *project.KPI, a *project.Alert) error {
	var feeds []string
	for _, feed := range t.sender.Project.Consulted(k) {
		feeds = append(feeds, feed.Name)
	}
	standing, err := t.Control.Standing(ctx, k.Name, feeds)
	stands := fmt.Sprint(standing.Digest, time.Now().Truncate(lookAgain).Unix())
	if err != nil || t.settled[a] == stands {
		return err
	}
	// The alert is judged under the lock, so that no process tells of an older state than another has.
	return t.Control.Exclusively(ctx, []string{"alert:" + k.Name + "/" + a.Name}, func() error {
		watched, err := t.watch(ctx, k, a, kpi.Watch{})
		if err != nil || t.Polls && time.Since(watched.Horizon) > fresh && standing.PublishedAt != nil && time.Since(*standing.PublishedAt) < historyPause {
			return err
		}
		for _, to := range a.Notify {
			err = errors.Join(err, t.tellDestination(ctx, k, a, to, watched))
		}
		if err != nil {
			return fmt.Errorf("alert %q of KPI %q: %w", a.Name, k.Name, err)
		}
		t.settled[a] = stands
		return nil
	})
}

// audienceOf stays the same when a threshold, a label or an organisation's address changes, so that nothing is told again.
func audienceOf(k *project.KPI, a *project.Alert, to *project.Destination) string {
	return fmt.Sprintf("%s/%s %s %q %q", k.Name, a.Name, a.Grain, a.By, []string{to.Connection, to.Column, to.Folder, strings.Join(to.To, ",")})
}

func (t *Teller) tellDestination(ctx context.Context, k *project.KPI, a *project.Alert, to *project.Destination, watched *kpi.Watched) error {
	audience := audienceOf(k, a, to)
	told, err := t.Control.AlertNotices(ctx, audience)
	if err != nil {
		return err
	}
	var lasting, events []event
	for _, e := range news(watched, told, time.Now()) {
		if e.kind == lasts {
			lasting = append(lasting, e)
		} else {
			events = append(events, e)
		}
	}
	if err := t.save(ctx, audience, lasting); err != nil || events == nil {
		return err
	}
	words, err := t.wordingOf(ctx, k, a, events)
	if err != nil {
		return err
	}
	directory, err := notify.ReadDirectory(ctx, t.Rows, to)
	if err != nil {
		return err
	}
	parcels, unaddressed := address(events, func(e event) (notify.Recipient, error) { return directory.For(a.Organisation(to, e.told.Group)) })
	var failures []error
	// A map's order changes, so no address always waits behind those that fail.
	for _, p := range parcels {
		if err := t.deliver(ctx, audience, p, words); err != nil {
			if failures = append(failures, err); len(failures) == mostFailures {
				break
			}
		}
	}
	return errors.Join(append(failures, unaddressed)...)
}

// parcel is all that is new to one recipient.
type parcel struct {
	to     notify.Recipient
	events []event
}

// address gives, with the parcels, why the first event that has no recipient has none.
func address(events []event, recipientOf func(event) (notify.Recipient, error)) (parcels map[string]parcel, unaddressed error) {
	parcels = map[string]parcel{}
	for _, e := range events {
		if to, err := recipientOf(e); err == nil {
			parcels[to.String()] = parcel{to, append(parcels[to.String()].events, e)}
		} else if unaddressed == nil {
			unaddressed = err
		}
	}
	return parcels, unaddressed
}

func (t *Teller) deliver(ctx context.Context, audience string, p parcel, words wording) error {
	for _, l := range words.letters(p.events, p.to.Format) {
		if err := t.sender.Send(ctx, p.to, l.Message); err != nil {
			return err
		} else if err := t.save(ctx, audience, l.events); err != nil {
			return err
		}
	}
	return nil
}

func (t *Teller) save(ctx context.Context, audience string, events []event) error {
	notices := make([]control.AlertNotice, len(events))
	for i, e := range events {
		notices[i] = e.told
	}
	return t.Control.SaveAlertNotices(ctx, audience, notices)
}
