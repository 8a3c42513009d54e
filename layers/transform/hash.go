package transform

import (
	"fmt"
	"math"
	"slices"

	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// KeyIsDeclared tells whether the reader has all of the key, so that ODS_TMP can store its hash.
func (p *Plan) KeyIsDeclared() bool {
	return len(p.Feed.Key) > 0 && !slices.ContainsFunc(p.Feed.Identity(), func(name string) bool { return !p.Feed.Declares(name) })
}

// KeyHash is 0 for a key with a null in it. Numbers are hashed as text, so that widening a type changes no hash.
func (p *Plan) KeyHash() string {
	parts := warehouse.List(p.Feed.Identity(), p.keyPart)
	hash := fmt.Sprintf("ifNull(reinterpretAsUInt128(sipHash128ReferenceKeyed(%s, %s)), 0)", p.inputs.Secrets.HashKey(feedtable.HashOfKey), parts)
	if p.Replaying && feedtable.KeyIsMasked(p.Feed) {
		return fmt.Sprintf("ifNull(toUInt128OrNull(%s), %s)", TagMaskedKey, hash)
	}
	return hash
}

// keyPart is SQL for what is hashed of one column of the key.
func (p *Plan) keyPart(name string) string {
	if !slices.Contains(p.Feed.Key, name) {
		return fmt.Sprintf("ifNull(%s, %d)", Microseconds(name, p.Feed), int64(math.MinInt64)) // an entry's open end
	}
	field, _ := p.Feed.Field(name)
	if field.Type.HasClock() {
		return field.Definition().ZonelessSQL(warehouse.Name(name))
	}
	return fmt.Sprintf("toString(%s)", warehouse.Name(name))
}

// RowHash is equal for rows that count as the same. A dictionary's covers what it looks up and
// derives, so that a change there reaches its entries.
func (p *Plan) RowHash() string {
	hashOf := func(fields []*project.Field) string {
		return fmt.Sprintf("sipHash64Keyed(%s, toString(tuple(%s)))", p.inputs.Secrets.HashKey(feedtable.HashOfRow), warehouse.List(fields, feedtable.ValueOf))
	}
	if p.Feed.Dictionary {
		return hashOf(p.Feed.Fields)
	}
	hash := "_hash"
	if fields := p.followsDate(); fields != nil {
		hash = fmt.Sprintf("bitXor(_hash, %s)", hashOf(fields))
	}
	if p.Replaying {
		return fmt.Sprintf("ifNull(toUInt64OrNull(%s), %s)", TagMaskedHash, hash)
	}
	return hash
}

// followsDate lists the columns of a history that are looked up or derived from the business date. They are compared, since no two days need agree in them.
func (p *Plan) followsDate() (fields []*project.Field) {
	var names []string
	for _, column := range p.Feed.Columns {
		if p.Feed.Load == project.SCD2 && column.IsDate() {
			names = append(names, column.Name)
		}
	}
	for _, step := range p.Feed.Steps {
		if slices.ContainsFunc(step.Needs(), func(name string) bool { return slices.Contains(names, name) }) {
			names = append(names, step.Gives()...)
		}
	}
	for _, field := range p.Feed.Fields {
		if slices.Contains(names, field.Name) && !p.Feed.Declares(field.Name) {
			fields = append(fields, field)
		}
	}
	return fields
}

// Rank is SQL for a text that orders the values of a key's column: longer ones last, and so numbers by size.
// It is made of what is hashed, so equal keys rank alike whatever their types have become.
func (p *Plan) Rank(name string) string {
	return fmt.Sprintf("concat(char(least(length(%[1]s), 255)), left(%[1]s, 64))", fmt.Sprintf("assumeNotNull(toString(%s))", p.keyPart(name)))
}

// Digest is equal for rows whose columns all are.
func Digest(feed *project.Feed, value func(*project.Field) string) string {
	return fmt.Sprintf("hex(sipHash128(toString(tuple(%s))))", warehouse.List(feed.RowFields(), value))
}
