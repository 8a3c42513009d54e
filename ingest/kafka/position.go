package kafka

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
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

// settle fits the committed position to the topic as it is now.
func (t *topic) settle(id string) error {
	var was position
	if t.Position != "" {
		if err := json.Unmarshal([]byte(t.Position), &was); err != nil {
			return fmt.Errorf("read the feed's position: %w", err)
		}
	}
	fresh := was.Topic != t.name
	if t.Anew && !fresh {
		if err := t.WouldDouble("--resnapshot reads the topic again"); err != nil {
			return err
		}
		fresh = true
	}
	var losses []string
	if !fresh && was.ID != "" && id != "" && was.ID != id {
		fresh, losses = true, []string{"the topic was deleted and made again, so whatever had not been read of the old one is lost"}
	}
	t.at = position{Topic: t.name, ID: id, Next: map[int32]place{}}
	for _, partition := range slices.Sorted(maps.Keys(t.extents)) {
		has, next := t.extents[partition], was.Next[partition]
		t.at.Next[partition] = place{has.start, noEpoch}
		switch {
		case fresh:
		case next.Offset < has.start:
			losses = append(losses, fmt.Sprintf("retention has overtaken the feed: offsets %d to %d of partition %d were deleted before they were loaded",
				next.Offset, has.start-1, partition))
		case next.Offset > has.end:
			losses = append(losses, fmt.Sprintf("partition %d ends at offset %d, and the feed had read up to %d, so it was cut back or replaced and must be read from its start",
				partition, has.end, next.Offset))
		case next.Offset > 0:
			t.at.Next[partition] = next
		}
	}
	return t.lose(losses...)
}

// lose stops the feed, unless a person has said to go on.
func (t *topic) lose(losses ...string) error {
	if len(losses) > 0 && !t.SkipLost {
		return fmt.Errorf("%s; `decant run %s --skip-lost` goes on with what the topic still has", strings.Join(losses, "; "), t.Feed.Name)
	}
	for _, loss := range losses {
		t.Notice("went on after a loss: " + loss)
	}
	return nil
}

// behind lists the partitions that have not been read up to where they ended when the run began.
func (t *topic) behind() []int32 {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(t.extents)), func(partition int32) bool {
		return t.at.Next[partition].Offset >= t.extents[partition].end
	})
}
