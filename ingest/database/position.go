package database

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"

	"github.com/decant-etl/decant/ingest/internal/window"
	"github.com/decant-etl/decant/internal/base/message"
)

// position is where a feed stands in its source. It is committed with each batch, as JSON, and holds no masked value.
type position struct {
	// Source identifies the rows, and the way in which they are followed.
	Source string `json:"source"`
	// Columns are the source's as they were last accepted.
	Columns []Column `json:"columns"`
	// Compared are the columns by which a row is known again.
	Compared []string `json:"compared"`
	// Read identifies what the batch itself read.
	Read string `json:"read,omitempty"`

	// A first load is unfinished while Chunked names the column by which it goes. It has reached the value After.
	Chunked string `json:"chunked,omitempty"`
	After   string `json:"after,omitempty"`

	// High is the cursor's highest value so far, and the next run reads from Low.
	High string `json:"high,omitempty"`
	Low  string `json:"low,omitempty"`
	// Window sums up the rows that the next run will meet again if nothing changes.
	Window window.Digest `json:"window,omitzero"`
	// Salt is the Request's.
	Salt string `json:"salt,omitempty"`

	// Mark is the place in a log, or the entries of a change table that are loaded and not yet deleted.
	Mark string `json:"mark,omitempty"`
	// Installation changes when the triggers are made anew, or the server of a binlog restarts.
	Installation string `json:"installation,omitempty"`
	// Partitions identifies the table's parts.
	Partitions string `json:"partitions,omitempty"`
	// Filled names the partitions that have rows, with "" for a table that has none. It is nil where nobody has looked.
	Filled []string `json:"filled,omitzero"`
	// Logged is set once a binlog has had the table's rows.
	Logged bool `json:"logged,omitempty"`
	// All identifies the rows of a followed table, if its last batch read them all.
	All string `json:"all,omitempty"`
}

func parsePosition(text string) (p position, err error) {
	if text != "" {
		if err = json.Unmarshal([]byte(text), &p); err != nil {
			return p, message.Error("database.position_unreadable", "cause", err)
		}
	}
	return p, nil
}

func (p position) String() string {
	text, _ := json.Marshal(p) // every field is plain data
	return string(text)
}

// identity changes when rows that the position has passed might now be others.
func (s *Source) identity() string {
	source := s.feed.Source
	return fmt.Sprintf("%.8x", sha256.Sum256(fmt.Appendf(nil, "%q", []string{
		source.Table, source.Query, source.Where, string(source.Increment.Kind), source.Increment.Cursor, string(s.feed.Load),
	})))
}
