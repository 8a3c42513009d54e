package draft

import (
	"fmt"
	"strings"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project"
)

// lines is a feed's file while it is written.
type lines []string

func (y *lines) write(text, comment string) {
	if comment != "" {
		text = strings.TrimPrefix(text+"   # "+comment, "   ")
	}
	*y = append(*y, text)
}

func (y lines) bytes() []byte { return []byte(strings.Join(y, "\n") + "\n") }

// settings writes the keys of `source` that are set and need no comment.
func (y *lines) settings(s *project.Source) {
	add := func(holds bool, key, value string) {
		if holds {
			y.write("  "+key+": "+value, "")
		}
	}
	text := func(key, value string) { add(value != "", key, project.Scalar(value)) }
	add(s.Member != nil, "member", project.Sequence(s.Member))
	text("format", s.Format)
	text("encoding", strings.TrimPrefix(s.Encoding, "utf-8"))
	text("separator", s.Separator)
	add(s.Terminator, "terminator", "true")
	text("quote", s.Quote)
	text("escape", s.Escape)
	text("decimal", s.Decimal)
	text("records", s.Records)
	add(s.Sheet != nil, "sheet", project.Sequence(s.Sheet))
	add(s.SkipFirst > 0, "skip_first", fmt.Sprint(s.SkipFirst))
	add(s.SkipLast > 0, "skip_last", fmt.Sprint(s.SkipLast))
	add(s.Ragged, "ragged", "true")
	text("widths", s.Widths)
	if s.Fields != nil {
		y.write("  fields:", "")
	}
	for _, field := range s.Fields {
		y.write(fmt.Sprintf("    - {name: %s, start: %d, width: %d}", project.Scalar(field.Name), field.Start, field.Width), "")
	}
}

func (y *lines) time(column string) {
	if column != "" {
		y.write("time: "+project.Scalar(column), message.Text("draft.time_hint"))
	} else {
		y.write("", message.Text("draft.no_time_hint"))
	}
}
