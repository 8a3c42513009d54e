package kafka

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/decant-etl/decant/internal/base/message"
)

// position is what is committed with a batch.
type position struct {
	Topic string `json:"topic"`
	// ID tells the topic from an earlier one of its name. Brokers before Kafka 2.8 have none.
	ID   string          `json:"id,omitempty"`
	Next map[int32]place `json:"next"`
}

// place is the next offset to read, with the leader's epoch at the one before, by which a rewritten log is noticed.
type place struct {
	Offset int64 `json:"offset"`
	Epoch  int32 `json:"epoch"`
}

const noEpoch = -1

// extent is what a partition has: its oldest offset, and the one after its last that no open transaction precedes.
type extent struct{ start, end int64 }

func (p position) String() string {
	text, _ := json.Marshal(p) // every field is plain data
	return string(text)
}

// alignPosition fits the committed position to the topic as it is now.
func (t *topic) alignPosition(id string) error {
	var was position
	if t.Position != "" {
		if err := json.Unmarshal([]byte(t.Position), &was); err != nil {
			return message.Error("database.position_unreadable", "cause", err)
		}
	}
	fresh := was.Topic != t.name
	if t.Anew && !fresh {
		if err := t.WouldDouble(message.Text("kafka.resnapshot_hint")); err != nil {
			return err
		}
		fresh = true
	}
	var losses []string
	if !fresh && was.ID != "" && id != "" && was.ID != id {
		fresh, losses = true, []string{message.Text("kafka.topic_recreated")}
	}
	t.at = position{Topic: t.name, ID: id, Next: map[int32]place{}}
	for _, partition := range slices.Sorted(maps.Keys(t.extents)) {
		has, next := t.extents[partition], was.Next[partition]
		t.at.Next[partition] = place{has.start, noEpoch}
		switch {
		case fresh:
		case next.Offset < has.start:
			losses = append(losses, message.Text("kafka.offsets_deleted", "from", next.Offset, "to", has.start-1, "partition", partition))
		case next.Offset > has.end:
			losses = append(losses, message.Text("kafka.partition_shortened", "partition", partition, "end", has.end, "offset", next.Offset))
		case next.Offset > 0:
			t.at.Next[partition] = next
		}
	}
	return t.lose(losses...)
}

// lose stops the feed, unless a person has said to go on.
func (t *topic) lose(losses ...string) error {
	if len(losses) > 0 && !t.SkipLost {
		return message.Error("kafka.messages_lost", "losses", strings.Join(losses, "; "), "feed", t.Feed.Name)
	}
	for _, loss := range losses {
		t.Notice(message.Text("kafka.loss_skipped", "loss", loss))
	}
	return nil
}

// behind lists the partitions that have not been read up to where they ended when the run began.
func (t *topic) behind() []int32 {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(t.extents)), func(partition int32) bool {
		return t.at.Next[partition].Offset >= t.extents[partition].end
	})
}
