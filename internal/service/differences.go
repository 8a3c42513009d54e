package service

import (
	"context"
	"slices"
	"sync/atomic"

	"github.com/decant-etl/decant/internal/feed/divergence"
)

// compared is a copy that says where the branches have computed the figures differently, and in a file marks those rows.
// The cache keeps none of that, since a branch's definitions change while head office's rows stay the same.
func (a KPIs) compared(ctx context.Context, answer *Answer, inFile bool) (*Answer, error) {
	record, err := divergence.Read(ctx, a.r.Project, a.r.control)
	found := record.In(answer.basis.Basis)
	if err != nil || found == nil {
		return answer, err
	} else if a.r.Who.Limited() {
		found = divergence.Unnamed(found)
	}
	own := *answer
	own.Differences, own.Notices, own.encoded = found, slices.Clone(answer.Notices), new(atomic.Pointer[[]byte])
	for _, d := range found {
		own.Notices = append(own.Notices, d.Message().Error())
	}
	if inFile {
		own.Table = *answer.basis.Marked(&answer.Table, record)
	}
	return &own, nil
}
