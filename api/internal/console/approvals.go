package console

import (
	"errors"
	"fmt"
	"slices"

	"github.com/decant-etl/decant/api/internal/reply"
	"github.com/decant-etl/decant/internal/service"
)

func showApprovals(r *request) error {
	var q service.ApprovalQuery
	if err := r.bind(&q); err != nil {
		return err
	}
	requests, err := r.user.Approvals.List(r.ctx, &q)
	if err := r.tolerate(err); err != nil {
		return err
	}
	return r.show("approvals", requests)
}

func showApproval(r *request) error {
	if r.query.Has("format") {
		format, content, err := r.user.Approvals.File(r.ctx, r.id())
		if err != nil {
			return err
		}
		return reply.Bytes(r.gin.Writer, r.Request, fmt.Sprintf("request-%d.%s", r.id(), format), content)
	}
	request, err := r.user.Approvals.Get(r.ctx, r.id(), r.query.Has("unmask"))
	if err != nil {
		return err
	}
	return r.show("approval", request)
}

func approveRequest(r *request) error {
	return r.made(r.user.Approvals.Approve(r.ctx, r.id(), service.Decision{Note: r.word("note")}))
}

func declineRequest(r *request) error {
	if _, err := r.user.Approvals.Decline(r.ctx, r.id(), service.Decision{Note: r.word("note")}); err != nil {
		return err
	}
	return r.done(r.t("The request is closed, and nothing has changed."))
}

// requested tells whether an action has become a request for approval, and then leaves a notice that leads to it.
func (r *request) requested(err error) bool {
	waiting, is := errors.AsType[service.Requested](err)
	if is {
		r.notices = append(r.notices, notice{Tone: careful, Text: r.t("Nothing has changed yet. Request %v waits for a second person.", waiting.ID),
			Link: fmt.Sprint("/approvals/", waiting.ID), Label: r.t("Open the request")})
	}
	return is
}

// notePending leaves a notice of each request that waits to change what the page shows.
func (r *request) notePending(requests []int64, err error) error {
	for _, id := range requests {
		link := fmt.Sprint("/approvals/", id)
		if !slices.ContainsFunc(r.notices, func(n notice) bool { return n.Link == link }) {
			r.notices = append(r.notices, notice{Tone: careful, Text: r.t("Request %v would change this, and waits for a second person.", id), Link: link, Label: r.t("Open the request")})
		}
	}
	return err
}
