package database

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/decant-etl/decant/internal/base/message"
)

// Bounds on the keys that are kept while a log is read.
const (
	// chunkKeys ends a batch at the next commit.
	chunkKeys = 100_000
	// mostKeys is passed only within one transaction. The whole table is then compared instead.
	mostKeys = 400_000
	// keysAtOnce are asked for in one statement.
	keysAtOnce = 1000
)

// keySeparator occurs in no UTF-8 text.
var keySeparator = []byte{0xff}

// keySet gathers the keys that a log names.
type keySet struct {
	keys  map[string]bool
	whole string
}

func (k *keySet) add(key [][]byte) {
	switch {
	case k.whole != "" || slices.ContainsFunc(key, func(cell []byte) bool { return cell == nil }): // a null key is never loaded
	case len(k.keys) == mostKeys:
		k.giveUp(message.Text("capture.transaction_too_large", "limit", mostKeys-chunkKeys))
	case k.keys == nil:
		k.keys = map[string]bool{}
		fallthrough
	default:
		k.keys[string(bytes.Join(key, keySeparator))] = true
	}
}

// giveUp notes a change whose keys cannot be known.
func (k *keySet) giveUp(cause string) {
	if k.whole == "" {
		k.keys, k.whole = nil, cause
	}
}

func (k *keySet) full() bool { return len(k.keys) >= chunkKeys }

func (k *keySet) changes(s *Source, mark string, more bool) *changes {
	keys, sum := slices.Sorted(maps.Keys(k.keys)), sha256.New()
	found := &changes{whole: k.whole, mark: mark, more: more}
	for some := range slices.Chunk(keys, keysAtOnce) {
		condition := s.amongKeys(some)
		found.conditions = append(found.conditions, condition)
		sum.Write([]byte(condition))
	}
	// So few bits tell batches apart, and give no masked key away.
	found.identity = fmt.Sprintf("%d-%.2x", len(keys), sum.Sum(nil))
	found.keys = func(_ context.Context, visit visitor) error {
		for _, key := range keys {
			if err := visit(bytes.Split([]byte(key), keySeparator)); err != nil {
				return err
			}
		}
		return nil
	}
	return found
}

// amongKeys is SQL for the rows that have these keys. It compares no tuples, in which MariaDB converts no character set.
func (s *Source) amongKeys(keys []string) string {
	columns := s.keyColumns()
	if len(columns) == 1 {
		return s.ref(columns[0]) + " IN (" + joined(keys, ", ", func(key string) string { return s.literal(columns[0], key) }) + ")"
	}
	return joined(keys, " OR ", func(key string) string {
		cells := strings.Split(key, string(keySeparator))
		for i, c := range columns {
			cells[i] = s.ref(c) + " = " + s.literal(c, cells[i])
		}
		return strings.Join(cells, " AND ")
	})
}
