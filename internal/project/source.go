package project

import (
	"path/filepath"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/text/encoding/htmlindex"

	"github.com/decant-etl/decant/internal/hj212"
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
}

// PickLatest takes only the newest of the files that match.
const PickLatest = "latest"

func (s *Source) check(d *document) {
	for i, pattern := range s.Files {
		if !doublestar.ValidatePattern(filepath.ToSlash(pattern)) {
			d.fail(item("source.files", i), "%q is not a valid file pattern", pattern)
		}
	}
	oneOf(d, "source.pick", "pick", &s.Pick, "all", PickLatest)
	if s.Encoding == "" {
		s.Encoding = "utf-8"
	}
	if _, err := htmlindex.Get(s.Encoding); err != nil {
		d.fail("source.encoding", "%s", Unknown("encoding", s.Encoding,
			[]string{"utf-8", "gbk", "gb18030", "big5", "utf-16le", "utf-16be", "windows-1252", "latin1", "shift_jis"}))
	}
	if s.Separator == `\t` || s.Separator == "tab" {
		s.Separator = "\t"
	}
	if len(s.Separator) > 1 || s.Separator == `"` || s.Separator == "\n" {
		d.fail("source.separator", "`separator` must be one ASCII character, and no quote or line end")
	}
	if s.Decimal != "" && s.Decimal != "." && s.Decimal != "," {
		d.fail("source.decimal", "`decimal` must be \".\" or \",\"")
	}
	s.checkArrangement(d)
}

// AcceptedCRCs are those by which an HJ 212 packet may be right.
func (s *Source) AcceptedCRCs() []hj212.CRC {
	if len(s.CRC) == 0 {
		return []hj212.CRC{hj212.Standard}
	}
	return s.CRC
}
