package service

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/operate/access"
	"github.com/decant-etl/decant/internal/store/control"
)

// Audit adds to the trail. What it records must not go ahead if it fails.
func (r *Request) Audit(ctx context.Context, action, subject, detail string) error {
	return r.control.Audit(ctx, control.AuditEntry{Actor: r.Who.Name, Address: r.Who.Address, Action: action, Subject: subject, Detail: detail})
}

// described spells a query for the audit trail, without what was left empty.
func described[T QualityQuery | RejectQuery | KPIQuery | Replay | Dismissal | EntryEdit | Restoration | control.Rights](query T) string {
	text, _ := json.Marshal(query) // it is plain data
	var fields map[string]json.RawMessage
	_ = json.Unmarshal(text, &fields)
	maps.DeleteFunc(fields, func(_ string, value json.RawMessage) bool {
		return slices.Contains([]string{`""`, "null", "0", "false", "[]"}, string(value))
	})
	text, _ = json.Marshal(fields)
	return string(text)
}

// change audits a change, and then makes it even if the asker leaves. A failure is audited too.
func (r *Request) change(ctx context.Context, action, subject, detail string, work func(context.Context) error) error {
	if err := r.Audit(ctx, action, subject, detail); err != nil {
		return err
	}
	ctx = context.WithoutCancel(ctx)
	err := work(ctx)
	if err == nil {
		return nil
	}
	reason, fault := err.Error(), ofStore(err)
	if fault {
		reason = message.Text("store.no_answer") // its own words may quote rows
	}
	if unaudited := r.Audit(ctx, action+" failed", subject, reason); fault || unaudited != nil {
		return StoreFault{errors.Join(err, unaudited)}
	}
	return Refused{err}
}

// AuditQuery narrows the audit trail.
type AuditQuery struct {
	Actor  string `query:"actor"`
	Action string `query:"action" doc:"How it begins, such as export or view rejects."`
	From   string `query:"from" doc:"The first day."`
	To     string `query:"to" doc:"The last day, included."`
	Page
}

// AuditTrail lists the newest first.
func (a Health) AuditTrail(ctx context.Context, q *AuditQuery) (list *List[control.AuditEntry], err error) {
	filter := control.AuditFilter{Actor: q.Actor, Action: q.Action, Last: q.size() + 1}
	if err := a.r.needUnlimited(access.Admin); err != nil {
		return nil, err
	} else if filter.Before, err = q.number(); err != nil {
		return nil, err
	} else if filter.From, filter.To, err = a.r.days("", q.From, q.To); err != nil {
		return nil, err
	}
	entries, err := a.r.control.AuditTrail(ctx, filter)
	for i := range entries {
		entries[i].At = *a.r.local(&entries[i].At)
	}
	return fetched(entries, &q.Page, func(last control.AuditEntry) int64 { return last.ID }), err
}
