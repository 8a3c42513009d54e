package ingest

import (
	"regexp"
	"strings"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// head is the start of the content, which is still to be read.
func (s *source) head() []byte {
	head, _ := s.bytes.Peek(16 << 10) // a failed read fails again later
	return head
}

// textHead is head in UTF-8, as far as a byte order mark or the feed tells.
func (s *source) textHead() []byte {
	head, _, _ := transform.Bytes(unicode.BOMOverride(encodingNamed(s.encoding).NewDecoder()), s.head()) // a decoder replaces what it cannot read
	return head
}

var xmlEncoding = regexp.MustCompile(`^\s*<\?xml[^>]*\sencoding\s*=\s*["']([\w-]+)["']`)

func (s *source) followXMLDeclaration() {
	if declared := xmlEncoding.FindSubmatch(s.head()); declared != nil {
		s.followDeclaration(string(declared[1]))
	}
}

// followDeclaration lets a document's own encoding stand in for the default. One that can be read as ASCII is no UTF-16.
func (s *source) followDeclaration(name string) {
	if named, err := htmlindex.Get(name); err == nil && isUTF8(s.encoding) {
		if canonical, _ := htmlindex.Name(named); !strings.HasPrefix(canonical, "utf-16") {
			s.encoding = name
		}
	}
}
