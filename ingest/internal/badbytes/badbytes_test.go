package badbytes

import (
	"bytes"
	"io"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf8"
)

func FuzzEscapingLosesNothing(f *testing.F) {
	for _, seed := range []string{"", "a\x00b", "杭\xe5\xb7", "\U0010ff41\U0010feff\ufffd\xf4", strings.Repeat("州", 3000) + strings.Repeat("\xff", 5000)} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		for _, from := range []io.Reader{bytes.NewReader(text), iotest.OneByteReader(bytes.NewReader(text))} {
			escaped, err := io.ReadAll(Escape(from))
			if err != nil || !utf8.Valid(escaped) || bytes.IndexByte(escaped, 0) >= 0 || !bytes.Equal(Unescape(escaped), text) {
				t.Fatalf("%q is escaped as %q, %v", text, escaped, err)
			}
		}
	})
}
