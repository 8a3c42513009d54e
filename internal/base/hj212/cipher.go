package hj212

import (
	"bytes"
	"crypto/cipher"
	"encoding/hex"
	"fmt"
	"regexp"
	"slices"
	"unicode/utf8"

	"github.com/emmansun/gmsm/sm4"

	"github.com/decant-etl/decant/internal/base/message"
)

// HJ 212-2025 (6.4.2 and annex A.2) encrypts the data area with SM4 in ECB mode. What is left after the last
// whole block stays in clear. Length and CRC are those of the clear packet, and nothing says that one is encrypted.

// AnyDevice stands for each device that is not listed by its MN.
const AnyDevice = "*"

// Keys has each device's keys, by its MN. A device has several while an old one may still be in use.
type Keys map[string][]cipher.Block

// Add takes a key of 16 characters or 32 hex digits, and tells whether it is one.
func (k Keys) Add(device, key string) bool {
	secret, err := hex.DecodeString(key)
	if err != nil || len(secret) != sm4.BlockSize {
		secret = []byte(key)
	}
	block, err := sm4.NewCipher(secret)
	if err == nil {
		k[device] = append(k[device], block)
	}
	return err == nil
}

func (k Keys) of(device []byte) []cipher.Block {
	if own := k[string(device)]; own != nil {
		return own
	}
	return k[AnyDevice]
}

// The reasons why an encrypted packet cannot be read.
var (
	ErrKeyMissing = message.Error("hj212.key_missing")
	ErrKeyWrong   = message.Error("hj212.key_wrong")
)

// decrypt gives a segment in clear, which it may be already.
func (k Keys) decrypt(segment []byte) ([]byte, error) {
	head, data := ciphertext(segment)
	if data == nil {
		return segment, nil
	}
	keys := k.of(Device(head))
	if keys == nil {
		return nil, ErrKeyMissing
	}
	for _, key := range keys {
		opened := slices.Clone(segment)
		for block := range slices.Chunk(opened[len(head):][:inBlocks(data)], sm4.BlockSize) {
			key.Decrypt(block, block)
		}
		if isText(opened[len(head):][:len(data)]) {
			return opened, nil
		}
	}
	return nil, ErrKeyWrong
}

// ClearHeader gives the header of a frame for which Open lacks the key, as far as that is sound.
func ClearHeader(frame []byte) (header Fields) {
	_ = eachField(bytes.TrimSuffix(headerOf2025(frame[headLength:]), []byte(dataStart)), header.add)
	return header
}

func inBlocks(data []byte) int { return len(data) - len(data)%sm4.BlockSize }

// ciphertext gives an encrypted segment's header and data area, or nil.
func ciphertext(segment []byte) (head, data []byte) {
	if head = headerOf2025(segment); head == nil {
		return nil, nil
	}
	data, closed := bytes.CutSuffix(segment[len(head):], []byte(dataEnd))
	if !closed || len(data) < sm4.BlockSize || isText(data) {
		return nil, nil
	}
	return head, data
}

// isText tells a clear data area from ciphertext, and so the right key from a wrong one. The CRC cannot: it has only 256 values.
func isText(data []byte) bool {
	first := data[:min(inBlocks(data), 2*sm4.BlockSize)]
	return !slices.ContainsFunc(first, func(b byte) bool { return b < ' ' && b != '\t' }) && (slices.Max(first) < utf8.RuneSelf || utf8.Valid(data))
}

var hexBytes = regexp.MustCompile(`^\{(?:0[xX][[:xdigit:]]{2},?)+\}`)

// unspelt gives a segment with its ciphertext as bytes, if that is written as in the standard's examples: {0xE4,0x3E,…}.
func unspelt(segment []byte) []byte {
	head := headerOf2025(segment)
	spelt := hexBytes.Find(segment[len(head):])
	if head == nil || spelt == nil {
		return segment
	}
	raw := slices.Clone(head)
	for _, number := range bytes.Split(bytes.ToLower(spelt), []byte("0x"))[1:] {
		raw, _ = hex.AppendDecode(raw, number[:2]) // the pattern has checked the digits
	}
	return append(raw, segment[len(head)+len(spelt):]...)
}

// spelt writes an encrypted data area as text that loses no byte. Its clear rest may start within a character, and then goes in hex too.
func spelt(data []byte) []byte {
	end := inBlocks(data)
	if !utf8.Valid(data[end:]) {
		end = len(data)
	}
	text := []byte("{")
	for _, b := range data[:end] {
		text = fmt.Appendf(text, "0x%02X,", b)
	}
	text[len(text)-1] = '}'
	return append(text, data[end:]...)
}
