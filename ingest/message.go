package ingest

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/decant-etl/decant/ingest/internal/notation"
	"github.com/decant-etl/decant/internal/base/message"
)

// Message is one thing that a stream has received. Its slices are only good until emit returns.
type Message struct {
	// From names the sender, topic or partition. A reject has it after the input's name.
	From string
	// Line is the message's number or offset. If it is 0, each record has its line within Body.
	Line int64
	// Format is empty for the feed's own, which is json by default.
	Format string
	Body   []byte
	// Item says that Body is one JSON record, which the source has found at `records` itself.
	Item bool
	// Fields came beside the body, as in its topic. They go before the body's own values of the same names.
	Fields []Field
	// Scope is the limit of its sender, as a URL's query, or empty. Each record carries it as its tag.
	Scope string
	// Fault says why the message is not to be read. It is then one malformed record.
	Fault *message.Message
}

// Field is a name with its text.
type Field struct{ Name, Value string }

var messageFormats = []string{"json", "jsonl", "ndjson", "csv", "tsv", "xml", "fixed", "hj212", "text"}

// payloadField is the whole body of a message in the format text.
const payloadField = "payload"

// messageReader makes records of messages. Whatever is wrong with one costs only that one.
type messageReader struct {
	*tree
	json    flattener
	packets *packetReader
	// next takes the records once they have their message's place and fields.
	next    sink
	message *Message
	record  Record
}

func readMessages(s *source) error {
	s.encoding = s.settings.Encoding
	t, err := s.newTree()
	if err != nil {
		return err
	}
	r := &messageReader{tree: t, json: flattener{tree: t}, packets: newPacketReader(t), next: t.to}
	defer t.close()
	t.to, t.path = r, notation.Steps(s.settings.Records)
	if err := s.Messages(s.ctx, r.read); err != nil {
		return err
	}
	r.packets.forgetBadPackets()
	if err := t.check(); err != nil && s.reading.feed.Load.Whole() {
		return err
	} else if err != nil {
		s.notice(err.Error())
	} else if t.leftOut != nil {
		s.noteLeftOut(t.leftOut)
	}
	return r.next.flush()
}

// add implements sink for the tree.
func (r *messageReader) add(record *Record) error {
	for _, field := range r.message.Fields {
		if at := r.slotOf([]byte(field.Name)).cell - 1; at >= 0 {
			record.Cells[at], r.seen[at] = []byte(field.Value), true
		}
	}
	record.Line, record.Part = cmp.Or(r.message.Line, record.Line), r.message.From
	record.Tag = append(record.Tag[:0], r.message.Scope...)
	return r.next.add(record)
}

func (r *messageReader) flush() error { return nil }

func (r *messageReader) read(m *Message) error {
	r.message = m
	format := cmp.Or(m.Format, r.settings.Format, "json")
	switch {
	case format == "hj212":
		return r.packet(m)
	case m.Fault != nil:
		return r.malformed(1, m.Body, m.Fault)
	case len(trim(m.Body)) == 0:
		return r.empty()
	case m.Item:
		return r.object(1, trim(m.Body))
	case !slices.Contains([]string{"json", "jsonl", "ndjson", "text"}, format):
		return r.asFile(format)
	}
	text, marked := bytes.CutPrefix(m.Body, []byte("\uFEFF"))
	if !marked {
		text = decoded(text, r.encoding)
	}
	if len(trim(text)) == 0 {
		return r.empty()
	}
	if format == "text" {
		return r.whole(1, text, func() error {
			r.reset()
			r.set([]byte(payloadField), text)
			return nil
		})
	}
	if first, _, several := bytes.Cut(trim(text), newline); format == "json" && (!several || !validJSON(first)) {
		return r.document(1, text)
	}
	line := int64(0)
	for text := range bytes.Lines(text) {
		line++
		if len(trim(text)) > 0 {
			if err := r.document(line, text); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *messageReader) packet(m *Message) error {
	packet, err := r.packets.parse(m.Body)
	if m.Fault != nil {
		err = m.Fault
	}
	if err != nil {
		return r.packets.refuse(m.Body, err)
	}
	return r.packets.readings(packet)
}

// whole passes on the one record that fill makes of a text. Even an empty one is a row, since something was sent.
func (r *messageReader) whole(line int64, text []byte, fill func() error) error {
	r.record = Record{Line: line, Raw: text, Cells: r.record.Cells}
	err := checkText(text, r.encoding, line)
	if len(text) > maxRecordBytes {
		err = errLongRecord
	}
	if err == nil {
		err = fill()
	}
	if err != nil {
		return r.malformed(line, text, message.Of(err))
	}
	r.filled = true
	return r.tree.add(&r.record)
}

func (r *messageReader) empty() error {
	return r.malformed(1, nil, message.New("record.message_empty"))
}

func (r *messageReader) malformed(line int64, text []byte, why *message.Message) error {
	r.reset()
	r.record = Record{Line: line, Cells: r.record.Cells, Malformed: why, Raw: bytes.ToValidUTF8(text[:min(len(text), maxRecordBytes)], []byte("\uFFFD"))}
	return r.tree.add(&r.record)
}
