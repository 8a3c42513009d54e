package ingest

import (
	"bytes"
	"strings"
)

// backslashes is what a file's backslashes are followed by.
type backslashes struct {
	// null is set by \N as a whole field, doubled by \\, control by the likes of \t, and sign by an escaped separator, quote or line end.
	null, doubled, control, sign bool
	// plain is set by one that no unload would write, as in C:\temp.
	plain bool
}

func (b *backslashes) add(raw []byte, separator string) {
	for start := 0; !b.plain; {
		at := bytes.IndexByte(raw[start:], '\\')
		if at < 0 {
			return
		}
		before, after := raw[:start+at], raw[start+at+1:]
		edge := func(rest []byte, has func([]byte, []byte) bool) bool {
			return len(rest) == 0 || has(rest, []byte(separator))
		}
		switch {
		case edge(after, bytes.HasPrefix) || strings.IndexByte("\"'\n", after[0]) >= 0:
			b.sign = true
		case after[0] == '\\':
			b.doubled = true
		case after[0] == 'N' && edge(before, bytes.HasSuffix) && edge(after[1:], bytes.HasPrefix):
			b.null = true
		case strings.IndexByte("tnr0bfvZ", after[0]) >= 0 && !bytes.HasSuffix(before, []byte(":")):
			b.control = true
		default:
			b.plain = true
		}
		start = min(start+at+2, len(raw))
	}
}

// escapes tells whether there are backslashes, and all may be escapes.
func (b *backslashes) escapes() bool { return !b.plain && (b.null || b.doubled || b.control || b.sign) }

// telling is true where plain text would hardly have them.
func (b *backslashes) telling() bool { return b.null || b.doubled && b.control && !b.sign }
