package layers

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"

	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

func (p *plan) keyIsDeclared() bool {
	return len(p.feed.Key) > 0 && !slices.ContainsFunc(p.feed.Identity(), func(name string) bool { return !p.feed.Declares(name) })
}

// keyHash is 0 for a key with a null in it. Numbers are hashed as text, so that widening a type changes no hash.
func (p *plan) keyHash() string {
	parts := joinEach(p.feed.Identity(), p.keyPart)
	hash := fmt.Sprintf("ifNull(reinterpretAsUInt128(sipHash128ReferenceKeyed(%s, %s)), 0)", p.hashKey(hashOfKey), parts)
	if p.recycling && keyIsMasked(p.feed) {
		return fmt.Sprintf("ifNull(toUInt128OrNull(%s), %s)", tagMaskedKey, hash)
	}
	return hash
}

// keyPart is SQL for what is hashed of one column of the key.
func (p *plan) keyPart(name string) string {
	if !slices.Contains(p.feed.Key, name) {
		return fmt.Sprintf("ifNull(%s, %d)", microseconds(name, p.feed), int64(math.MinInt64)) // an entry's open end
	}
	if field, _ := p.feed.Field(name); field.Type == project.DateTime {
		return fmt.Sprintf("toUnixTimestamp64Micro(%s)", warehouse.Name(name))
	}
	return fmt.Sprintf("toString(%s)", warehouse.Name(name))
}

// rowHash is equal for rows that count as the same. A dictionary's covers what it looks up and
// derives, so that a change there reaches its entries.
func (p *plan) rowHash() string {
	if !p.feed.Dictionary && p.recycling {
		return fmt.Sprintf("ifNull(toUInt64OrNull(%s), _hash)", tagMaskedHash)
	} else if !p.feed.Dictionary {
		return "_hash"
	}
	values := fieldsOf(p.feed)
	return fmt.Sprintf("sipHash64Keyed(%s, toString(tuple(%s)))", p.hashKey(hashOfRow), values)
}

func keyIsMasked(feed *project.Feed) bool {
	return slices.ContainsFunc(feed.Fields, func(f *project.Field) bool { return f.Masked() && slices.Contains(feed.Key, f.Name) })
}

// hashKey is the project's secret as the first argument of a keyed hash. Each purpose gets its own.
func (l *Loader) hashKey(purpose byte) string {
	key := l.secret
	key[0] ^= purpose
	return sipKey(key)
}

func sipKey(key [16]byte) string {
	return fmt.Sprintf("(toUInt64(0x%016x), toUInt64(0x%016x))", binary.LittleEndian.Uint64(key[:]), binary.LittleEndian.Uint64(key[8:]))
}

// The purposes of keyed hashes.
const (
	hashOfKey = iota + 1
	hashOfRow
)
