package hj212

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
)

var (
	secret = regexp.MustCompile(`(PW|NewSK)=[^;&]*`)
	device = regexp.MustCompile(`\bMN=([\w-]+);`)
	// setting is a command that sets a parameter, such as a key.
	setting = regexp.MustCompile(`\bCN=1`)
)

// Redact gives a frame as it may be stored and shown: valid text, without its passwords and keys.
//
// Ciphertext is spelt in hex. Given the kinds of CRC that such a frame may have, Redact writes a line for each,
// with a CRC that fits the blanked password. Open can then read the right one once its key is known.
func Redact(frame []byte, kinds ...CRC) []byte {
	segment, sum, err := unframe(frame)
	head, data := ciphertext(segment)
	if err != nil && statedLength(frame) >= 0 {
		head = headerOf2025(frame[headLength:])
	}
	switch {
	case setting.Match(head): // the end of a new key lies past the last block, in clear
		return append(blanked(frame[:headLength+len(head)]), "******"...)
	case data == nil:
		return blanked(frame)
	case kinds == nil:
		return fmt.Appendf(blanked(frame[:headLength+len(head)]), "%s&&%04X", spelt(data), sum)
	}
	head = blanked(head)
	changed, lines := slices.Concat(head, data, []byte(dataEnd)), make([][]byte, len(kinds))
	for i, crc := range kinds {
		// A CRC is linear, so another header changes that of the clear text as it does that of the ciphertext.
		lines[i] = fmt.Appendf(nil, "##%04d%s%s&&%04X", len(changed), head, spelt(data), sum^crc.Of(segment)^crc.Of(changed))
	}
	return bytes.Join(lines, []byte("\n"))
}

func blanked(text []byte) []byte {
	return bytes.ToValidUTF8(secret.ReplaceAll(text, []byte("$1=******")), []byte("\uFFFD"))
}

// Device gives the MN that a frame claims, also a broken one, or nil.
func Device(frame []byte) []byte {
	if found := device.FindSubmatch(frame); found != nil {
		return found[1]
	}
	return nil
}
