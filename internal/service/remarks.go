package service

import (
	"slices"
	"strings"
	"sync"

	"github.com/decant-etl/decant/internal/base/message"
)

// mostRemarks bounds those of a folder with thousands of skipped files.
const mostRemarks = 200

// remarks are what the loader has said during one request.
type remarks struct {
	mu    sync.Mutex
	texts []string
}

func (r *remarks) add(text string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.texts) < mostRemarks && !slices.Contains(r.texts, text) {
		r.texts = append(r.texts, text)
	}
}

// Remarks say what the request's work has skipped or waited for, and why. A limited asker gets those on its own feeds,
// and under a scope only those on its own corrections, since the others may count any rows.
func (r *Request) Remarks() []string {
	r.remarks.mu.Lock()
	defer r.remarks.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(r.remarks.texts), func(text string) bool {
		feed, remark, _ := strings.Cut(text, ": ")
		return r.Who.Limited() && (!slices.Contains(namesOf(r.Feeds()), feed) || r.lacksInputs(feed)) || r.Who.Scoped() && !message.OfArea(remark, "correction")
	})
}
