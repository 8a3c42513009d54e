// Package badbytes carries NULs and invalid UTF-8 through parsers that would stop at them, so that they can cost only their records.
package badbytes

import (
	"bytes"
	"io"
	"unicode/utf8"

	"golang.org/x/text/transform"
)

// A byte is escaped as base plus its value, which is among the last code points for private use.
// In UTF-8, all of those start with lead.
const (
	base = 0x10ff00
	lead = 0xf4
)

// Escape gives a text as valid UTF-8 without NULs.
func Escape(text io.Reader) io.Reader { return transform.NewReader(text, escaper{}) }

type escaper struct{ transform.NopResetter }

func (escaper) Transform(dst, src []byte, atEOF bool) (written, read int, err error) {
	if clean := src[:min(len(src), len(dst))]; bytes.IndexByte(clean, 0) < 0 && bytes.IndexByte(clean, lead) < 0 && utf8.Valid(clean) {
		written = copy(dst, clean)
	}
	for read = written; read < len(src); {
		switch r, size := utf8.DecodeRune(src[read:]); {
		case len(dst)-written < utf8.UTFMax:
			return written, read, transform.ErrShortDst
		case !atEOF && !utf8.FullRune(src[read:]):
			return written, read, transform.ErrShortSrc
		case r == 0 || r == utf8.RuneError && size == 1 || r >= base: // the text's own use of the range is escaped too
			written, read = written+utf8.EncodeRune(dst[written:], base+rune(src[read])), read+1
		default:
			written, read = written+copy(dst[written:], src[read:read+size]), read+size
		}
	}
	return written, read, nil
}

// Unescape gives a part of an escaped text as it was. It makes a copy only if that differs.
func Unescape(text []byte) []byte {
	if bytes.IndexByte(text, lead) < 0 {
		return text
	}
	out := make([]byte, 0, len(text))
	for len(text) > 0 {
		r, size := utf8.DecodeRune(text)
		if r >= base {
			out = append(out, byte(r-base))
		} else {
			out = append(out, text[:size]...)
		}
		text = text[size:]
	}
	return out
}
