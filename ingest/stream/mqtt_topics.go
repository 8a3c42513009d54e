package stream

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/decant-etl/decant/internal/base/durable"
)

// topics is what a feed's session has subscribed to. It is kept beside the spool, since MQTT cannot ask a broker for that.
type topics struct {
	// Sole is the last filter that the session had alone.
	Sole string `json:"settled"`
	// Filters are all that it may have.
	Filters []string `json:"filters"`
}

func (s *Spool) topicsPath() string { return filepath.Join(s.folder, "topics.json") }

// noteFilter adds a filter before the broker hears of it, so that no kill leaves a subscription that cannot be ended.
func (s *Spool) noteFilter(filter string) (topics, error) {
	known := topics{Sole: filter}
	text, err := os.ReadFile(s.topicsPath())
	if err == nil {
		err = json.Unmarshal(text, &known)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return known, fmt.Errorf("read %s: %w", s.topicsPath(), err)
	}
	if slices.Contains(known.Filters, filter) {
		return known, nil
	}
	known.Filters = append(known.Filters, filter)
	return known, s.saveTopics(known)
}

func (s *Spool) saveTopics(known topics) error {
	return durable.Replace(s.topicsPath(), func(to io.Writer) error { return json.NewEncoder(to).Encode(known) })
}

// levelsOf splits a topic filter, less the prefix of a shared subscription, which its messages do not have.
func levelsOf(filter string) []string {
	levels := strings.Split(filter, "/")
	prefix := map[string]int{"$share": 2, "$queue": 1}[levels[0]]
	return levels[min(prefix, len(levels)):]
}

// matches tells whether a filter takes a topic.
func matches(filter, topic string) bool {
	wanted, levels := levelsOf(filter), strings.Split(topic, "/")
	for i, level := range wanted {
		if level == "#" {
			return true
		} else if i == len(levels) || level != "+" && level != levels[i] {
			return false
		}
	}
	return len(levels) == len(wanted)
}
