package database

import (
	"bytes"
	"context"
	"errors"

	"github.com/decant-etl/decant/ingest"
)

// Everything gives all rows of one snapshot, and changes nothing in the source.
// A record has a Tag if the next run would read it.
func (s *Source) Everything(ctx context.Context, request Request) (ingest.Input, error) {
	r, err := s.prepareReading(ctx, request)
	if err != nil {
		return ingest.Input{}, err
	}
	flag, due, err := r.due(ctx)
	return ingest.Input{Name: s.Name, Records: func(ctx context.Context, emit func(*ingest.Record) error) error {
		records, tag := s.recorder(), []byte("due")
		return s.scan(ctx, "", flag, func(cells [][]byte) error {
			record := records.next(cells)
			if due(cells) {
				record.Tag = tag
			}
			return emit(record)
		})
	}}, err
}

// due takes the snapshot, and gives a way to tell the rows that the next run would read, with the flag that it needs.
func (r *Reading) due(ctx context.Context) (flag string, due func(cells [][]byte) bool, err error) {
	all := func([][]byte) bool { return true }
	if r.Anew || r.at.Chunked != "" || r.follower == nil && !r.remembers() {
		return "", all, r.snapshot(ctx)
	}
	if r.follower == nil {
		if r.cursor != nil {
			flag = r.cursor.from(r.at.Low)
		}
		last, err := r.recall(ctx)
		return flag, func(cells [][]byte) bool {
			return flagged(flag, cells) && !last.Take(r.hasher.hash(cells))
		}, errors.Join(err, r.snapshot(ctx))
	}
	keys, err := r.changedKeys(ctx)
	if gap, ok := errors.AsType[*gapError](err); ok {
		r.notify(gap.Error())
		keys, err = map[string]bool{}, r.snapshot(ctx)
	}
	if keys == nil {
		return "", all, err
	}
	places := r.keyCells()
	key := make([][]byte, len(places))
	return "", func(cells [][]byte) bool {
		for i, at := range places {
			key[i] = cells[at]
		}
		return keys[string(bytes.Join(key, keySeparator))]
	}, err
}

// changedKeys is nil when they are too many to list, or unknown.
func (r *Reading) changedKeys(ctx context.Context) (map[string]bool, error) {
	if err := r.follower.resume(ctx, r.at.Mark); err != nil {
		return nil, err
	}
	found, _, err := r.auditedChanges(ctx)
	if err != nil || found.more || found.whole != "" {
		return nil, err
	}
	keys := map[string]bool{}
	err = found.keys(ctx, func(key [][]byte) error {
		if len(keys) <= mostKeys {
			keys[string(bytes.Join(key, keySeparator))] = true
		}
		return nil
	})
	if len(keys) > mostKeys {
		return nil, err
	}
	return keys, err
}
