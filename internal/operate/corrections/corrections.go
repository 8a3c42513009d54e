// Package corrections sends each organisation its open rejects as a workbook to correct, and reminds it of those that are overdue.
package corrections

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/operate/notify"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/layers/query"
	"github.com/decant-etl/decant/layers/rejects"
)

// Mailer sends the workbooks of one feed.
type Mailer struct {
	*project.RejectSending
	Feed    *project.Feed
	Control *control.Store
	Rows    query.Reader
}

// Tally counts what a pass has sent.
type Tally struct{ Workbooks, Reminders, Rejects int64 }

// UnsentError means that some rejects have nobody to go to. Another try cannot help.
type UnsentError struct{ error }

func (e UnsentError) Unwrap() error { return e.error }

// SendDue sends what no earlier pass has, and the reminders that are due. A recipient that fails keeps no other waiting.
// It is safe to repeat, though a kill in mid-send can repeat one message.
func (m Mailer) SendDue(ctx context.Context, now time.Time) (Tally, error) {
	p := &pass{Mailer: m, now: now.In(m.Feed.Zone), rejects: rejects.NewReader(m.Rows.Feeds), sender: notify.Sender{Project: m.Rows.Feeds.Project}, sent: map[[2]string]control.SentRejects{}}
	defer p.sender.Close()
	err := m.Control.Exclusively(ctx, []string{"send_rejects:" + m.Feed.Name}, func() error { return p.run(ctx) })
	return p.tally, err
}

type pass struct {
	Mailer
	now     time.Time
	rejects rejects.Reader
	sender  notify.Sender
	labels  map[string]string
	// sent goes by organisation and recipient.
	sent     map[[2]string]control.SentRejects
	tally    Tally
	failures []error
}

// mostNamed keeps a message short.
const mostNamed = 10

func (p *pass) run(ctx context.Context) error {
	shares, err := p.rejects.Shares(ctx, p.Feed, p.ForEach, p.now)
	if err != nil || len(shares) == 0 {
		return err
	}
	codes := map[string]bool{}
	for _, share := range shares {
		codes[share.Value] = true
	}
	if p.labels, err = p.Rows.Feeds.Labels(ctx, p.Rows.Feeds.Project.DictionaryOf(p.Feed, p.ForEach), codes); err != nil {
		return err
	}
	earlier, err := p.Control.SentRejects(ctx, p.Feed.Name, p.ForEach)
	if err != nil {
		return err
	}
	for _, sent := range earlier {
		p.sent[[2]string{sent.Organisation, sent.Recipient}] = sent
	}
	unreached := map[string]bool{"": true}
	for _, to := range p.Send {
		directory, err := notify.ReadDirectory(ctx, p.Rows, to)
		if err != nil {
			return err
		}
		for _, share := range shares {
			if share.Value == "" || !directory.Has(share.Value) {
				unreached[share.Value] = true
			} else if err := p.deliver(ctx, directory, share); err != nil {
				return err
			}
		}
	}
	err = p.deliverRest(ctx, slices.DeleteFunc(shares, func(share rejects.Share) bool { return !unreached[share.Value] }))
	if more := len(p.failures) - mostNamed; more > 0 {
		p.failures = append(p.failures[:mostNamed], message.Error("name.and_more", "count", more))
	}
	if p.failures != nil && err != nil { // the failures deserve another try
		err = message.Plain(err.Error())
	}
	return errors.Join(append(p.failures, err)...)
}

// deliverRest sends one workbook of the rejects that reach no organisation. Recipients who get every organisation's may have those too.
func (p *pass) deliverRest(ctx context.Context, shares []rejects.Share) error {
	var rest rejects.Share
	var names []string
	for _, share := range shares {
		if rest.Add(share); share.Value != "" && len(names) < mostNamed {
			names = append(names, share.Value)
		}
	}
	destinations := p.Rest
	if len(destinations) == 0 && !slices.ContainsFunc(p.Send, (*project.Destination).ByOrganisation) {
		destinations = p.Send
	}
	if rest.Open == 0 {
		return nil
	} else if len(destinations) == 0 {
		return UnsentError{message.Error("correction.unsent", "rejects", rest.Open, "feed", p.Feed.Name, "column", p.ForEach, "values", strings.Join(names, ", "))}
	}
	for _, to := range destinations {
		directory, err := notify.ReadDirectory(ctx, p.Rows, to)
		if err == nil {
			err = p.deliver(ctx, directory, rest)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
