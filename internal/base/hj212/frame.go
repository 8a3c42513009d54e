// Package hj212 reads the packets of HJ 212-2025, HJ 212-2017 and HJ/T 212-2005, the protocol of China's
// pollution-monitoring devices. Split cuts a stream into frames, Open checks and decrypts a frame, and Parse
// reads the data segment in it. No error quotes a packet, since that holds a password.
package hj212

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/decant-etl/decant/internal/base/message"
)

// A frame is ##, the segment's length in 4 digits, the segment, and its CRC in 4 hex digits.
const (
	headLength = len("##0000")
	crcLength  = 4
	// maxFrame is the longest frame that 4 digits can state. Devices exceed the standard's 1,024.
	maxFrame = headLength + 9999 + crcLength
	// maxHeader is about twice what the standard's fields come to.
	maxHeader = 256

	dataStart, dataEnd = "CP=&&", "&&"
)

// ErrNoEnd is a frame that stops before its CRC.
var ErrNoEnd = message.Error("hj212.end_invalid")

// Frame wraps a data segment, with its line end.
func Frame(segment []byte, crc CRC) []byte {
	return fmt.Appendf(nil, "##%04d%s%04X\r\n", len(segment), segment, crc.Of(segment))
}

// statedLength gives -1 for text that does not start as a frame does.
func statedLength(text []byte) int {
	if len(text) < headLength || text[0] != '#' || text[1] != '#' {
		return -1
	}
	length, err := strconv.ParseUint(string(text[2:headLength]), 10, 16)
	if err != nil {
		return -1
	}
	return int(length)
}

// statedCRC gives -1 for text that does not end as a frame does.
func statedCRC(frame []byte) int {
	end := max(0, len(frame)-crcLength)
	sum, err := strconv.ParseUint(string(frame[end:]), 16, 16)
	if err != nil || !bytes.HasSuffix(frame[:end], []byte("&&")) {
		return -1
	}
	return int(sum)
}

// Split is a bufio.SplitFunc. Its tokens are frames and the stray text between them, and they are
// the same however the stream is cut into reads. A whole frame needs no line end. Anything else stops
// at a line end, at the next frame or after maxFrame bytes, so a wrong length costs no other packet.
func Split(data []byte, atEOF bool) (advance int, token []byte, err error) {
	text := bytes.TrimLeft(data, " \t\r\n")
	skipped, whole, longest := len(data)-len(text), -1, maxFrame
	if length := statedLength(text); length >= 0 {
		whole = headLength + length + crcLength
		if headerOf2025(text[headLength:]) != nil {
			longest *= len("0xE4,") // its ciphertext may be spelt in hex
		}
	}
	if whole > 0 && byLength(text, whole, atEOF) {
		if len(text) < whole {
			return skipped, nil, nil
		}
		return skipped + whole, text[:whole], nil
	}
	for end := 1; end <= len(text); end++ {
		switch rest := text[end:]; {
		case end == whole && statedCRC(text[:end]) >= 0, end == longest:
		case len(rest) == 0 && atEOF:
		case len(rest) == 0:
			continue
		case rest[0] == '\r', rest[0] == '\n', statedLength(rest) >= 0:
		case rest[0] == '#' && len(rest) < headLength && !atEOF && !bytes.ContainsAny(rest, "&\r\n"):
			return skipped, nil, nil // the next frame may be starting
		default:
			continue
		}
		return skipped + end, bytes.TrimRight(text[:end], " \t"), nil
	}
	return skipped, nil, nil
}

// headerOf2025 gives a segment up to its data area, if its version is one that may be encrypted.
func headerOf2025(segment []byte) []byte {
	head, _, found := bytes.Cut(segment[:min(len(segment), maxHeader)], []byte(dataStart))
	_, flag, _ := bytes.Cut(head, []byte("Flag="))
	flag, _, _ = bytes.Cut(flag, []byte(";"))
	if bits, _ := strconv.Atoi(string(flag)); !found || bits/flagVersion < version2025 || bytes.ContainsAny(head, "#&\r\n") {
		return nil
	}
	return segment[:len(head)+len(dataStart)]
}

// byLength tells whether only its stated length can end a frame, since ciphertext may have any byte.
// That no longer holds once the length proves wrong, or the next packet's header comes first.
func byLength(text []byte, whole int, atEOF bool) bool {
	head := headerOf2025(text[headLength:min(len(text), whole)])
	if head == nil || bytes.Contains(text[headLength+len(head):min(len(text), whole)], []byte(";"+dataStart)) {
		return false
	}
	return len(text) < whole && !atEOF || len(text) >= whole && statedCRC(text[:whole]) >= 0
}

// unframe gives a frame's segment as it was sent, and its stated CRC.
func unframe(frame []byte) (segment []byte, sum uint16, err error) {
	length, stated := statedLength(frame), statedCRC(frame)
	switch {
	case length < 0:
		return nil, 0, message.Error("hj212.start_invalid")
	case stated < 0:
		return nil, 0, ErrNoEnd
	}
	sent := frame[headLength : len(frame)-crcLength]
	return unspelt(sent), uint16(stated), nil
}

// Open gives a frame's data segment in clear if its length is right, and its CRC by one of those accepted.
func Open(frame []byte, keys Keys, accepted ...CRC) (segment []byte, err error) {
	sent, sum, err := unframe(frame)
	if err != nil {
		return nil, err
	}
	if segment, err = keys.decrypt(sent); err != nil {
		return nil, err
	}
	// The standard counts characters, and devices that send Chinese count either way.
	if length := statedLength(frame); !slices.Contains([]int{len(segment), utf8.RuneCount(segment), len(frame) - headLength - crcLength}, length) {
		return nil, message.Error("hj212.length_mismatch", "stated", length, "actual", len(segment))
	}
	fits := func(c CRC) bool { return c.Of(segment) == sum }
	if slices.ContainsFunc(accepted, fits) {
		return segment, nil
	}
	if other := slices.IndexFunc(CRCs, fits); other >= 0 {
		return nil, message.Error("hj212.other_crc", "crc", CRCs[other])
	}
	return nil, message.Error("hj212.crc_wrong")
}
