package ingest

import (
	"encoding/binary"
	"slices"

	"github.com/decant-etl/decant/internal/base/coltype"
	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// The workers share these among their blocks, so that more cores take little more memory.
const (
	allBlocksRows  = 1 << 17
	allBlocksBytes = 12 << 20
)

// builder is one worker's block in the making.
type builder struct {
	schema  []warehouse.BlockColumn
	columns []*column
	// keyed is set if the feed has a key, and the reader has all of it.
	keyed bool

	rows               int
	streams            [streamCount][]byte
	problems, received uint64
	// keys has the hash of each row's key.
	keys []uint64

	piece                  piece
	read, repaired, faulty int64
	joined                 []byte
	// labelled is set if the piece may have rows of totals, which totalRows counts.
	labelled  bool
	totalRows int64
	// last is the latest data row, with its place in the block.
	last struct {
		place int
		row   uint64
		line  int64
	}
	// wordings keeps the last message of each kind, since wording one takes longer than reading a row.
	wordings map[problemKind]wording
}

type problemKind struct {
	column string
	code   message.Code
}

type wording struct {
	message       *message.Message
	text, encoded string
}

func newBuilder(feed *project.Feed, secret [16]byte) (*builder, error) {
	b := &builder{schema: Schema(feed), wordings: map[problemKind]wording{}}
	b.keyed = len(feed.Key) > 0 && !slices.ContainsFunc(feed.Key, func(name string) bool { return !feed.Declares(name) })
	for _, declared := range feed.Columns {
		c, err := newColumn(feed, declared, secret)
		if err != nil {
			return nil, err
		}
		b.columns = append(b.columns, c)
	}
	return b, nil
}

func (b *builder) reset() {
	b.rows, b.problems, b.received, b.keys = 0, 0, 0, b.keys[:0]
	for i := range b.streams {
		b.streams[i] = b.streams[i][:0]
	}
	for _, c := range b.columns {
		c.nulls, c.data = c.nulls[:0], c.data[:0]
	}
}

func (b *builder) start(p piece) {
	b.piece, b.read, b.repaired, b.faulty, b.totalRows = p, 0, 0, 0, 0
	b.labelled = p.layout.totals != nil && !p.layout.totals.ignored && mayHaveLabel(p.text)
	for _, c := range b.columns {
		c.parser.CommaAmbiguous, c.ofSheet, c.figures = p.layout.commaAmbiguous, p.layout.ofSheet, noFigures
	}
}

// add types a record. A malformed one is typed as far as it goes, so that its key and lookups may be known.
func (b *builder) add(record *Record) {
	if record.Skipped {
		b.skip(record)
		return
	} else if record.Total || b.labelled && b.isTotal(record) {
		b.addTotal(record)
		return
	}
	var fault Fault
	var hash, key uint64
	var repairs coltype.Repair
	if record.Malformed != nil {
		fault = Malformed
		b.addProblem("", &coltype.Problem{Rule: "format", Message: record.Malformed})
		b.addReceived(RawKey, record.Raw)
	}
	for i, c := range b.columns {
		cell := b.cell(record.Cells, b.piece.layout.cells[i])
		if c.takesAnyText && len(cell) > 0 && trimmed(cell) && !mayBeDamaged(cell) {
			share := c.storeText(cell)
			hash, key = hash+share, key+share&c.keyMask
			continue
		}
		c.stored = record.Stored
		wrong := c.read(cell)
		if record.Masked && c.Masked() && len(cell) > 0 {
			c.parser.Value, wrong = coltype.Value{Text: cell, Plain: true}, nil
		}
		share := c.store()
		hash, key = hash+share&c.hashMask, key+share&c.keyMask
		if fault == Malformed {
			c.figures.unreadable = true
			continue
		}
		repairs |= c.parser.Value.Repairs
		if c.parser.Value.Repairs != 0 {
			c.countRepairs()
		}
		if !c.parser.Value.Plain {
			b.addReceived(uint16(i), cell)
		}
		if wrong != nil {
			b.addProblem(c.Name, wrong)
			c.figures.unreadable = true
			if wrong == noValue {
				fault = Incomplete
			} else if fault == 0 {
				fault = Invalid
			}
		}
	}
	b.last.place, b.last.row, b.last.line = b.rows, b.piece.firstRow+uint64(b.read), record.Line
	b.endRow(record, fault, hash, key, repairs != 0 && fault == 0)
}

// endRow writes what a row has beside its columns.
func (b *builder) endRow(record *Record, fault Fault, hash, key uint64, isRepaired bool) {
	if part := b.piece.layout.part; len(part) > 0 {
		b.addReceived(PartKey, part)
	} else if record.Part != "" {
		b.addReceived(PartKey, []byte(record.Part))
	}
	if len(record.Tag) > 0 {
		b.addReceived(TagKey, record.Tag)
	}
	s := &b.streams
	s[streamRow] = binary.LittleEndian.AppendUint64(s[streamRow], b.piece.firstRow+uint64(b.read))
	s[streamFile] = binary.LittleEndian.AppendUint32(s[streamFile], uint32(b.piece.input))
	s[streamLine] = binary.LittleEndian.AppendUint64(s[streamLine], uint64(record.Line))
	s[streamHash] = binary.LittleEndian.AppendUint64(s[streamHash], hash)
	s[streamFault] = append(s[streamFault], byte(fault))
	s[streamProblemEnds] = binary.LittleEndian.AppendUint64(s[streamProblemEnds], b.problems)
	s[streamReceivedEnds] = binary.LittleEndian.AppendUint64(s[streamReceivedEnds], b.received)
	b.rows, b.read, b.keys = b.rows+1, b.read+1, append(b.keys, key)
	if fault != 0 {
		b.faulty++
	}
	var repaired byte
	if isRepaired {
		repaired = 1
	}
	s[streamRepaired], b.repaired = append(s[streamRepaired], repaired), b.repaired+int64(repaired)
}

// cell is a column's text. Several cells are trimmed and joined with spaces.
func (b *builder) cell(cells [][]byte, from []int) []byte {
	if len(from) == 1 {
		return b.piece.layout.cell(cells, from[0])
	}
	b.joined = b.joined[:0]
	for _, at := range from {
		part := trim(b.piece.layout.cell(cells, at))
		if len(part) == 0 {
			continue
		}
		if len(b.joined) > 0 {
			b.joined = append(b.joined, ' ')
		}
		b.joined = append(b.joined, part...)
	}
	return b.joined
}

func (b *builder) addProblem(column string, p *coltype.Problem) {
	key := problemKind{column, p.Message.Code}
	w := b.wordings[key]
	if !p.Message.Equal(w.message) {
		w = wording{p.Message, p.Message.Error(), p.Message.Encode()}
		b.wordings[key] = w
	}
	s := &b.streams
	s[streamProblemColumns] = warehouse.AppendString(s[streamProblemColumns], column)
	s[streamProblemRules] = warehouse.AppendString(s[streamProblemRules], p.Rule)
	s[streamProblemMessages] = warehouse.AppendString(s[streamProblemMessages], w.text)
	s[streamProblemCodes] = warehouse.AppendString(s[streamProblemCodes], w.encoded)
	b.problems++
}

func (b *builder) addReceived(key uint16, text []byte) {
	s := &b.streams
	s[streamReceivedKeys] = binary.LittleEndian.AppendUint16(s[streamReceivedKeys], key)
	s[streamReceivedTexts] = warehouse.AppendString(s[streamReceivedTexts], text)
	b.received++
}

// report moves the counts of the current piece into its input's tally.
func (b *builder) report(t *Tally) {
	t.Read, t.Repaired, t.Faulty = t.Read+b.read, t.Repaired+b.repaired, t.Faulty+b.faulty
	t.Details.TotalRows += b.totalRows
	for _, c := range b.columns {
		c.report(t)
	}
}

func (b *builder) full(workers int) bool {
	size := len(b.streams[streamReceivedTexts]) + len(b.streams[streamProblemMessages]) + len(b.streams[streamProblemCodes])
	for _, c := range b.columns {
		size += len(c.nulls) + len(c.data)
	}
	return b.rows*workers >= allBlocksRows || size*workers >= allBlocksBytes
}

// block ends the block. Without a filter, no row is suspected.
func (b *builder) block(repeats repeatFilter) warehouse.Block {
	suspects := &b.streams[streamSuspect]
	if repeats != nil {
		*suspects = repeats.suspect(*suspects, b.keys)
	} else {
		*suspects = append(*suspects, make([]byte, b.rows)...)
	}
	own := []int{streamRow, streamFile, streamLine, streamHash, streamFault, streamRepaired, streamSuspect, streamProblemEnds, streamReceivedEnds, streamCount}
	for i := range len(own) - 1 {
		b.schema[i].Streams = b.streams[own[i]:own[i+1]]
	}
	for i, c := range b.columns {
		b.schema[len(own)-1+i].Streams = [][]byte{c.nulls, c.data}
	}
	return warehouse.Block{Rows: b.rows, Columns: b.schema}
}
