package corrections

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"os"
	"time"

	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/operate/days"
	"github.com/decant-etl/decant/internal/operate/notify"
	"github.com/decant-etl/decant/layers/rejects"
)

// deliver sends a share's new rejects or, as a reminder, all of them. A recipient's failure is only noted.
func (p *pass) deliver(ctx context.Context, directory notify.Directory, share rejects.Share) error {
	to, err := directory.For(share.Value)
	if err != nil {
		p.failures = append(p.failures, err)
		return nil
	}
	key, today := [2]string{share.Value, to.String()}, p.now.Format(time.DateOnly)
	sent := p.sent[key]
	after, reminder := sent.Through, share.Overdue > 0 && (sent.RemindedOn == "" || days.Add(sent.RemindedOn, p.RemindDays()) <= today)
	if reminder {
		after, sent.RemindedOn = 0, today
	} else if share.Newest <= sent.Through {
		return nil
	}
	var content []byte
	var file rejects.ExportedFile
	err = export.WithFile("rejects.xlsx", func(path string) (err error) {
		if file, err = p.rejects.ExportShare(ctx, p.Feed, p.ForEach, share, after, path); err == nil {
			content, err = os.ReadFile(path)
		}
		return err
	})
	if err != nil || file.Rows == 0 { // they may have been closed meanwhile
		return err
	}
	m := p.letter(share, file, reminder)
	m.Files = []notify.Attachment{{Name: notify.FileName(p.Feed.Name, share.Value, today, fmt.Sprintf("%d-%d", after+1, share.Newest)) + ".xlsx", Content: content}}
	if err := p.sender.Send(ctx, to, m); err != nil {
		p.failures = append(p.failures, fmt.Errorf("%s: %w", m.Subject, err))
		return ctx.Err()
	}
	if p.tally.Workbooks, p.tally.Rejects = p.tally.Workbooks+1, p.tally.Rejects+file.Rows; reminder {
		p.tally.Reminders++
	}
	sent.Organisation, sent.Recipient, sent.Through = key[0], key[1], max(sent.Through, share.Newest)
	p.sent[key] = sent
	return p.Control.SaveSentRejects(context.WithoutCancel(ctx), p.Feed.Name, p.ForEach, sent)
}

func (p *pass) letter(share rejects.Share, file rejects.ExportedFile, reminder bool) notify.Message {
	project, search := p.sender.Project, url.Values{"feed": {p.Feed.Name}, "class": {feedtable.Rejected}}
	whose := project.Localise("correction.letter_rest")
	if share.Value != "" {
		whose = cmp.Or(p.labels[share.Value], share.Value)
		search.Set("where", p.ForEach+"="+share.Value)
	}
	m := notify.Message{
		Subject: p.Feed.Name + ", " + whose, State: feedtable.StateOpen, Link: project.API.Link("/rejects", search),
		Title:  project.Localise("correction.letter_title", "feed", p.Feed.Name, "organisation", whose),
		Detail: project.Localise("correction.letter_detail", "rejects", file.Rows, "open", share.Open, "due", file.Due.Format(time.DateOnly)),
	}
	if reminder {
		m.State = "overdue"
		m.Title = project.Localise("correction.reminder_title", "feed", p.Feed.Name, "organisation", whose)
		m.Detail = project.Localise("correction.reminder_detail", "overdue", share.Overdue, "open", file.Rows, "due", file.Due.Format(time.DateOnly))
	}
	return m
}
