package draft

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/decant-etl/decant/ingest"
	"github.com/decant-etl/decant/internal/base/coltype"
	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project"
)

// YAML is the feed's file, for a source at path.
func (f *Feed) YAML(path string) []byte {
	var y lines
	y.write("", message.Text("draft.heading", "count", f.Rows))
	y.write("source:", "")
	if f.Pattern == "" {
		y.write("  files: "+project.Scalar(ingest.LiteralPattern(path)), message.Text("draft.files_hint"))
	} else {
		y.write("  files: "+project.Scalar(f.Pattern), message.Text("draft.dated_hint"))
	}
	y.settings(&f.Source)
	if names := project.Sequence(f.Source.Header.Names); f.HeaderInDoubt && f.Source.Header.Absent {
		y.write("  header: "+names, message.Text("draft.header_in_doubt"))
	} else if f.Source.Header.Absent {
		y.write("  header: "+names, message.Text("draft.header_hint"))
	}
	y.write("columns:", message.Text("draft.checks_hint"))
	rejected := f.Malformed
	for i := range f.Columns {
		c := &f.Columns[i]
		y.write("  - "+c.Declaration(), strings.Join(append(f.Remarks(c), summary(c)), "; "))
		rejected += c.Misfits
	}
	if f.Day != "" {
		y.write(fmt.Sprintf("  - {name: %s, from: %q, type: date}", f.Day, project.DateName), message.Text("draft.day_hint"))
	}
	switch {
	case f.Key != "" && f.Day != "":
		y.write("key: "+project.Sequence([]string{f.Day, f.Key}), message.Text("draft.key_dated", "day", f.Day))
	case f.Key != "":
		y.write("key: ["+project.Scalar(f.Key)+"]", message.Text("draft.key_unique"))
	case f.unique != nil:
		y.write("", message.Text("draft.key_hint", "column", project.Scalar(f.unique[0]), "candidates", strings.Join(f.unique, ", ")))
	default:
		y.write("", message.Text("draft.no_key_hint"))
	}
	y.time(cmp.Or(f.Time, f.Day))
	y.write("load: append", message.Text("draft.load_hint"))
	if 10*rejected > f.Rows {
		y.write(fmt.Sprintf("max_rejects: %d%%", min(100, 100*rejected/f.Rows+1)), message.Text("draft.max_rejects_raised"))
	}
	return y.bytes()
}

func summary(c *ingest.ColumnProfile) string {
	text := message.Text("draft.distinct", "count", c.Distinct)
	if c.Estimated {
		text = message.Text("draft.about", "number", text)
	}
	if c.Empty > 0 {
		text += message.Text("draft.nulls", "count", c.Empty)
	}
	if c.Least != "" && c.Type != coltype.String {
		text += message.Text("draft.range", "min", c.Least, "max", c.Most)
	}
	return text
}
