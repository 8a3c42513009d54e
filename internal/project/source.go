package project

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/htmlindex"

	"github.com/decant-etl/decant/internal/base/hj212"
)

// Source says where a feed's records come from and how they are written.
type Source struct {
	PolledSource `yaml:",inline"`
	TableSource  `yaml:",inline"`
	StreamSource `yaml:",inline"`
	DropSource   `yaml:",inline"`

	Description string `yaml:"description" json:"-"`

	Files     []string `yaml:"files"`
	Branches  []string `yaml:"branches" json:",omitempty"`
	Pick      string   `yaml:"pick"`
	Format    string   `yaml:"format"`
	Encoding  string   `yaml:"encoding"`
	Separator string   `yaml:"separator"`
	// Decimal is empty when the feed leaves the decimal mark unsaid.
	Decimal string `yaml:"decimal"`

	Arrangement `yaml:",inline"`

	// OfFiles is set where the records are in files, which a spreadsheet or a report writer may have made.
	OfFiles bool `yaml:"-" json:"-"`

	// placeholders are those of the patterns or the query. matchers read them from a path, which starts at folder.
	placeholders []string
	matchers     []pathMatcher
	folder       string
	// sampled is what a sample's path counts as saying.
	sampled *PathValues
}

// PickLatest takes only the newest of the files that match.
const PickLatest = "latest"

func (s *Source) check(d *document) {
	s.checkPatterns(d)
	oneOf(d, "source.pick", "noun.pick", &s.Pick, "all", PickLatest)
	if s.Encoding == "" {
		s.Encoding = "utf-8"
	}
	if _, err := htmlindex.Get(s.Encoding); err != nil {
		d.add("source.encoding", UnknownName("noun.encoding", s.Encoding,
			[]string{"utf-8", "gbk", "gb18030", "big5", "utf-16le", "utf-16be", "windows-1252", "latin1", "shift_jis"}))
	}
	s.Separator = SeparatorText(s.Separator)
	if strings.ContainsAny(s.Separator, "\r\n\x00") || strings.Contains(s.Separator, `"`) && s.Quote != QuoteNone ||
		strings.Contains(s.Separator, `\`) && s.Escape != "" {
		d.fail("source.separator", "source.separator_invalid")
	}
	s.OfFiles = !s.FromDatabase() && !s.HasMessages()
	if s.Decimal != "" && s.Decimal != "." && s.Decimal != "," {
		d.fail("source.decimal", "source.decimal_invalid")
	}
	s.checkArrangement(d)
}

// SeparatorText reads the spellings that YAML and shells leave as they were typed, such as \t and \x01.
func SeparatorText(typed string) string {
	if typed == "tab" {
		return "\t"
	}
	if text, err := strconv.Unquote(`"` + typed + `"`); err == nil && utf8.ValidString(text) {
		return text
	}
	return typed
}

// AcceptedCRCs are those by which an HJ 212 packet may be right.
func (s *Source) AcceptedCRCs() []hj212.CRC {
	if len(s.CRC) == 0 {
		return []hj212.CRC{hj212.Standard}
	}
	return s.CRC
}

// HasMessages tells whether the source is read message by message.
func (s *Source) HasMessages() bool { return s.Live() || s.polled() }

// checkKind demands that a source is of one kind, and that a kind which needs a connection has one.
func (p *Project) checkKind(f *Feed) {
	d, s := f.document, &f.Source
	var named []string
	connected := false
	for _, kind := range []struct {
		key                string
		given, needsServer bool
	}{
		{"files", len(s.Files) > 0, s.Remote()},
		{"table", s.Table != "", true},
		{"query", s.Query != "", true},
		{"topic", s.Topic != "", true},
		{"index", s.Index != "", true},
		{"api", s.API != "", true},
		{"listen", s.Listen != "", false},
		{"push", s.Push, false},
		{"branches", f.Gathered(), false},
	} {
		if kind.given {
			named, connected = append(named, "`"+kind.key+"`"), connected || kind.needsServer
		}
	}
	switch _, known := p.Connections[s.Connection]; {
	case len(named) > 1:
		d.fail("source", "source.several_kinds", "kinds", strings.Join(named, " and "))
	case connected && s.Connection == "":
		d.fail("source", "source.connection_missing", "kind", named[0], "file", File)
	case !connected && s.Connection != "":
		d.fail("source", "source.kind_missing")
	case connected && !known:
		d.add("source.connection", UnknownName("noun.connection", s.Connection, p.ConnectionNames()))
	}
}
