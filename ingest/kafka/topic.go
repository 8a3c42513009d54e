package kafka

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"time"
	"unicode/utf8"

	"github.com/dustin/go-humanize"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/decant-etl/decant/ingest"
	"github.com/decant-etl/decant/ingest/pull"
	"github.com/decant-etl/decant/internal/base/message"
)

// topic is one run's read, up to where each partition ended when it began.
type topic struct {
	pull.Request
	name    string
	timeout time.Duration
	client  *kgo.Client
	extents map[int32]extent
	at      position

	consuming []int32
	// fetched has the records that came after a batch was cut.
	fetched []*kgo.Record
	failure error
}

// Open fails if messages that the feed has not read are gone.
func Open(ctx context.Context, r pull.Request) (pull.Source, error) {
	t := &topic{Request: r, name: r.Feed.Source.Topic, timeout: cmp.Or(time.Duration(r.Feed.Source.Timeout), defaultTimeout)}
	var err error
	if t.client, err = connect(r.Project, r.Feed.Source.Connection, t.timeout, kgo.MaxDecompressBatchBytes(t.maxUnpacked())); err != nil {
		return nil, err
	}
	var id string
	if id, t.extents, err = t.survey(ctx); err == nil {
		err = t.alignPosition(id)
	}
	if err != nil {
		t.Close()
		return nil, fmt.Errorf("%s: %w", t.Name(), err)
	}
	return t, nil
}

func (t *topic) Name() string { return "topic " + t.name }
func (t *topic) Close()       { t.client.Close() }

func (t *topic) maxUnpacked() int {
	return int(min(cmp.Or(t.Feed.Source.MaxUnpacked, defaultUnpacked), math.MaxInt32))
}

// survey fails unless the leader of every partition answers.
func (t *topic) survey(ctx context.Context) (id string, extents map[int32]extent, err error) {
	ctx, cancel := context.WithTimeout(ctx, t.timeout)
	defer cancel()
	defer func() { err = unreached(err, t.timeout) }()
	admin := kadm.NewClient(t.client)
	topics, err := admin.ListTopics(ctx, t.name)
	if err = cmp.Or(err, topics.Error()); errors.Is(err, kerr.UnknownTopicOrPartition) {
		return "", nil, message.Error("kafka.topic_unknown")
	} else if err != nil {
		return "", nil, err
	}
	if topics[t.name].ID != (kadm.TopicID{}) {
		id = topics[t.name].ID.String()
	}
	starts, err := admin.ListStartOffsets(ctx, t.name)
	if err = cmp.Or(err, starts.Error()); err != nil {
		return "", nil, err
	}
	ends, err := admin.ListCommittedOffsets(ctx, t.name)
	extents = map[int32]extent{}
	for partition, start := range starts[t.name] {
		extents[partition] = extent{start.Offset, ends[t.name][partition].Offset}
	}
	return id, extents, cmp.Or(err, ends.Error())
}

func (t *topic) Status(context.Context) (string, error) {
	var lag int64
	for _, partition := range t.behind() {
		lag += t.extents[partition].end - t.at.Next[partition].Offset
	}
	return message.Text("kafka.lag", "partitions", len(t.extents), "offsets", lag), nil
}

func (t *topic) Read(ctx context.Context, emit func(*ingest.Message) error) (pull.End, error) {
	for size := int64(0); size < int64(t.Feed.Source.CutAt); t.fetched = t.fetched[1:] {
		if t.failure == nil {
			t.failure = t.fetch(ctx)
		}
		// What has come is committed before a failure is told, since the topic may not have it any more.
		if len(t.fetched) == 0 && t.failure != nil && size == 0 {
			return pull.End{}, t.failure
		} else if len(t.fetched) == 0 {
			return pull.End{Position: t.at.String(), More: t.failure != nil}, nil
		}
		record := t.fetched[0]
		t.at.Next[record.Partition] = place{record.Offset + 1, record.LeaderEpoch}
		if record.Attrs.IsControl() {
			continue
		}
		if err := emit(messageOf(record)); err != nil {
			return pull.End{}, err
		}
		size += int64(len(record.Key) + len(record.Value) + 1)
	}
	return pull.End{Position: t.at.String(), More: true}, nil
}

// fetch leaves fetched empty when the run has read all.
func (t *topic) fetch(ctx context.Context) error {
	for len(t.fetched) == 0 && len(t.behind()) > 0 {
		t.consume()
		limited, cancel := context.WithTimeout(ctx, t.timeout)
		fetches := t.client.PollFetches(limited)
		cancel()
		for _, failure := range fetches.Errors() {
			if errors.Is(failure.Err, context.DeadlineExceeded) && ctx.Err() == nil {
				return t.stalled(ctx)
			} else if err := t.explain(failure); err != nil {
				return err
			}
		}
		t.fetched = fetches.Records()
	}
	return nil
}

// consume fetches from the partitions that are behind and from no others, so that a busy one cannot keep the run from ending.
func (t *topic) consume() {
	behind := t.behind()
	if t.consuming != nil {
		done := slices.DeleteFunc(t.consuming, func(partition int32) bool { return slices.Contains(behind, partition) })
		t.consuming = behind
		if len(done) > 0 {
			t.client.PauseFetchPartitions(map[string][]int32{t.name: done})
		}
		return
	}
	offsets := map[int32]kgo.Offset{}
	for _, partition := range behind {
		next := t.at.Next[partition]
		offsets[partition] = kgo.NoResetOffset().At(next.Offset).WithEpoch(next.Epoch)
	}
	t.client.AddConsumePartitions(map[string]map[int32]kgo.Offset{t.name: offsets})
	t.consuming = behind
}

// stalled tells a broker that is gone from a partition whose last offsets give nothing, as when they were aborted or compacted away.
func (t *topic) stalled(ctx context.Context) error {
	_, _, err := t.survey(ctx)
	if err == nil {
		t.Notice(message.Text("kafka.offsets_silent", "partitions", t.behind(), "timeout", t.timeout))
	}
	return err
}

func (t *topic) explain(failure kgo.FetchError) error {
	if loss, cut := errors.AsType[*kgo.ErrDataLoss](failure.Err); cut {
		if t.SkipLost {
			t.at.Next[loss.Partition] = place{loss.ResetTo, noEpoch}
		}
		return t.lose(message.Text("kafka.partition_truncated", "partition", loss.Partition, "end", loss.ResetTo, "offset", loss.ConsumedTo))
	}
	if large, is := errors.AsType[*kgo.ErrDecompressTooLarge](failure.Err); is {
		return message.Error("kafka.batch_too_large", "offset", large.Offset, "partition", large.Partition, "limit", humanize.IBytes(uint64(t.maxUnpacked())))
	}
	if errors.Is(failure.Err, kerr.OffsetOutOfRange) {
		return message.Error("kafka.overtaken", "partition", failure.Partition)
	}
	return fmt.Errorf("partition %d: %w", failure.Partition, failure.Err)
}

func messageOf(record *kgo.Record) *ingest.Message {
	partition := strconv.Itoa(int(record.Partition))
	fields := []ingest.Field{
		{Name: "_key", Value: textOf(record.Key)},
		{Name: "_partition", Value: partition},
		{Name: "_offset", Value: strconv.FormatInt(record.Offset, 10)},
		{Name: "_timestamp", Value: record.Timestamp.UTC().Format(time.RFC3339Nano)},
	}
	for _, header := range record.Headers {
		fields = append(fields, ingest.Field{Name: "_header." + header.Key, Value: textOf(header.Value)})
	}
	return &ingest.Message{From: message.Text("kafka.partition", "partition", partition), Line: record.Offset + 1, Body: record.Value, Fields: fields}
}

// textOf writes bytes that are no text in hexadecimal.
func textOf(value []byte) string {
	if utf8.Valid(value) {
		return string(value)
	}
	return fmt.Sprintf("%#x", value)
}
