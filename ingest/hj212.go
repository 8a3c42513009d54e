package ingest

import (
	"bufio"
	"bytes"
	"errors"
	"maps"
	"slices"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/decant-etl/decant/internal/base/hj212"
	"github.com/decant-etl/decant/internal/base/message"
)

// packetHeader has the fields of a packet's header that its records get. The password is not among them.
var packetHeader = []string{"MN", "ST", "CN", "QN", "PNUM", "PNO", "RF"}

// standardFields may be absent from a whole file, since each command sends only some of them.
var standardFields = slices.Concat(packetHeader, []string{
	"DataTime", "Rtd", "Min", "Avg", "Max", "Cou", "ZsRtd", "ZsMin", "ZsAvg", "ZsMax", "Flag", "EFlag", "SampleTime", "RS", "RT",
})

// packetReader makes a record of each factor in each HJ 212 packet, and one of each bad packet.
type packetReader struct {
	*tree
	accepted []hj212.CRC
	record   Record
	// idle counts the sound packets that hold no reading, by their command.
	idle    map[string]int
	refused bool

	// line is where the latest frame is, and ahead is the text that follows it, as far as it was read.
	line  int64
	ahead []byte
	// within counts the line ends in that frame, which ciphertext may have.
	within int64
}

func newPacketReader(t *tree) *packetReader {
	return &packetReader{tree: t, accepted: t.settings.AcceptedCRCs(), idle: map[string]int{}, line: 1}
}

func readHJ212(s *source) error {
	t, err := s.newTree()
	if err != nil {
		return err
	}
	r := newPacketReader(t)
	// Length and CRC are of the bytes as they were sent, so `encoding` applies only after them.
	frames := bufio.NewScanner(transform.NewReader(s.bytes, unicode.BOMOverride(transform.Nop)))
	for frames.Split(r.split); frames.Scan(); {
		if err := r.frame(frames.Bytes()); err != nil {
			return errors.Join(frames.Err(), err)
		}
	}
	if err := frames.Err(); err != nil {
		return err
	}
	if len(r.idle) > 0 {
		packets := 0
		for _, count := range r.idle {
			packets += count
		}
		r.notice(message.Text("file.idle_packets", "packets", packets, "commands", quoteAll(slices.Sorted(maps.Keys(r.idle)))))
	}
	r.forgetBadPackets()
	return r.end()
}

// forgetBadPackets keeps the MN of rejects from passing for the only field that there is, which would hide why they were rejected.
func (r *packetReader) forgetBadPackets() {
	if r.refused && !r.reached && r.survey == nil {
		clear(r.seen)
		r.leftOut = nil
	}
}

// split waits until it sees what follows a frame, which tells a log's prefix and a cut file from a bad packet.
func (r *packetReader) split(data []byte, atEOF bool) (int, []byte, error) {
	advance, frame, err := hj212.Split(data, atEOF)
	if !atEOF && advance == len(data) {
		// A CR is held back too, since it may be half of a CR LF.
		advance, frame = len(bytes.TrimSuffix(data[:len(data)-len(bytes.TrimLeft(data, " \t\r\n"))], []byte("\r"))), nil
	}
	taken := data[:advance]
	r.line, r.within = r.line+r.within+lineEnds(taken)-lineEnds(frame), lineEnds(frame)
	r.ahead = data[advance:]
	return advance, frame, err
}

func lineEnds(text []byte) int64 {
	return int64(bytes.Count(text, newline) + bytes.Count(text, []byte("\r")) - bytes.Count(text, []byte("\r\n")))
}

func (r *packetReader) frame(frame []byte) error {
	packet, err := r.parse(frame)
	switch {
	case err == nil:
		return r.readings(packet)
	case errors.Is(err, hj212.ErrNoEnd) && len(r.ahead) == 0:
		return message.Error("file.cut_in_packet", "line", r.line)
	case len(trim(frame)) == 0:
		return nil
	case bytes.HasPrefix(r.ahead, []byte("##")) && !bytes.Contains(frame, []byte("##")) && !bytes.Contains(frame, []byte("&&")):
		r.notice(message.Text("file.text_before_packets"))
		return nil
	}
	return r.refuse(frame, err)
}

func (r *packetReader) refuse(frame []byte, err error) error {
	r.reset()
	r.put(r.slotOf([]byte("MN")), hj212.Device(frame))
	r.refused = true
	var mending []hj212.CRC
	if errors.Is(err, hj212.ErrKeyMissing) || errors.Is(err, hj212.ErrKeyWrong) {
		mending = r.accepted
	}
	r.record = Record{Line: r.line, Cells: r.record.Cells, Malformed: message.Of(err), Raw: hj212.Redact(frame, mending...)}
	return r.add(&r.record)
}

func (r *packetReader) parse(frame []byte) (*hj212.Packet, error) {
	segment, err := hj212.Open(frame, r.reading.options.DeviceKeys, r.accepted...)
	if err != nil {
		return nil, err
	}
	segment = decoded(segment, r.encoding)
	if err := checkText(segment, r.encoding, r.line); err != nil {
		return nil, err
	}
	return hj212.Parse(segment)
}

func (r *packetReader) readings(packet *hj212.Packet) error {
	before := r.records
	for _, sample := range packet.Samples {
		for _, reading := range sample.Readings {
			r.fill(packet.Header, sample.Common, reading)
			if err := r.add(&r.record); err != nil {
				return err
			}
		}
	}
	if command := string(packet.Header.Get("CN")); r.records == before && (len(r.idle) < maxNames || r.idle[command] > 0) {
		r.idle[command]++
	} else if r.records > before && !r.reached {
		r.reached = true
		for _, name := range standardFields {
			r.put(r.slotOf([]byte(name)), nil)
		}
	}
	return nil
}

func (r *packetReader) fill(header, common hj212.Fields, reading hj212.Reading) {
	r.reset()
	r.record = Record{Line: r.line, Cells: r.record.Cells}
	for _, name := range packetHeader {
		if value := header.Get(name); value != nil {
			r.set([]byte(name), value)
		}
	}
	for _, field := range common {
		if name := string(field.Name); reading.Values.Get(name) == nil && header.Get(name) == nil && name != "NewPW" && name != "NewSK" {
			r.set(field.Name, field.Value)
		}
	}
	r.set([]byte("factor"), reading.Factor)
	for _, field := range reading.Values {
		r.set(field.Name, field.Value)
	}
	if r.repeated != "" {
		r.record.Raw = joinCells(r.cells)
	}
}
