package console

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/decant-etl/decant/internal/service"
)

func showAudit(r *request) error {
	var q service.AuditQuery
	if err := r.bind(&q); err != nil {
		return err
	}
	entries, err := r.user.Health.AuditTrail(r.ctx, &q)
	if err := r.tolerate(err); err != nil {
		return err
	}
	return r.show("audit", entries)
}

// particulars parts the detail of an entry, if that is a query, and leaves out the size of its page.
func particulars(detail string) (parts []string) {
	var query map[string]json.RawMessage
	if json.Unmarshal([]byte(detail), &query) != nil {
		return filled([]string{detail})
	}
	delete(query, "Limit")
	for _, name := range slices.Sorted(maps.Keys(query)) {
		value := string(query[name])
		_ = json.Unmarshal(query[name], &value) // anything but a string stays as it is written
		parts = append(parts, strings.ToLower(name)+" = "+value)
	}
	return parts
}
