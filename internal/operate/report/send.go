package report

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"slices"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/operate/notify"
	"github.com/decant-etl/decant/internal/project"
)

// send goes on after a failure, so that one wrong address costs nobody else their copy.
func (e *edition) send(ctx context.Context, made []*Made, options Options) (failures error) {
	sender := &notify.Sender{Project: e.Project}
	defer sender.Close()
	for _, destination := range e.report.Send {
		failures = errors.Join(failures, e.sendTo(ctx, sender, destination, made, options))
	}
	return failures
}

func (e *edition) sendTo(ctx context.Context, sender *notify.Sender, destination *project.Destination, made []*Made, options Options) (failures error) {
	directory, err := notify.ReadDirectory(ctx, e.Loader.Rows, destination)
	if err != nil {
		return err
	}
	if len(made) > 0 && !options.onlyChanged && !slices.ContainsFunc(made, func(m *Made) bool { return directory.Has(m.Code) }) {
		return message.Error("report.no_addresses", "dictionary", destination.Dictionary.Name, "column", destination.Column)
	}
	down := map[string]bool{}
	for _, m := range made {
		to, err := directory.For(m.Code)
		if !directory.Has(m.Code) {
			m.Unaddressed = err
			continue
		} else if err == nil && !down[to.Connection] && !slices.Contains(m.SentTo, to.String()) && (options.Again || !slices.Contains(m.record.SentTo, to.String())) {
			err = e.deliver(ctx, sender, to, m)
		}
		// A server that cannot be reached would cost each copy its timeout.
		if _, unreachable := errors.AsType[net.Error](err); unreachable || ctx.Err() != nil {
			down[to.Connection] = true
		}
		if err != nil {
			failures = errors.Join(failures, fmt.Errorf("%s: %w", cmp.Or(m.Code, e.report.Name), err))
		}
	}
	return failures
}

func (e *edition) deliver(ctx context.Context, sender *notify.Sender, to notify.Recipient, m *Made) error {
	d, state := m.document, "sent"
	if m.Incomplete {
		state = "incomplete"
	} else if m.Revision > 1 {
		state = "restated"
	}
	query := url.Values{"date": {e.date}}
	if m.Code != "" {
		query.Set("for", m.Code)
	}
	link := e.Project.API.Link("/reports/"+url.PathEscape(e.report.Name), query)
	html, err := d.HTML(link)
	if err != nil {
		return err
	}
	file, err := e.attachment(m)
	if err != nil {
		return err
	}
	err = sender.Send(ctx, to, notify.Message{
		Subject: "report " + e.report.Name, State: state, Title: d.Subject(), Detail: d.Summary(), HTML: html, Link: link, Files: []notify.Attachment{file},
	})
	if err != nil {
		return err
	}
	m.SentTo = append(m.SentTo, to.String())
	return e.Stores.Control.ReportSent(ctx, e.report.Name, m.record, to.String())
}
