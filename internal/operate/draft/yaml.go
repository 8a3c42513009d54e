package draft

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/decant-etl/decant/ingest"
	"github.com/decant-etl/decant/internal/base/coltype"
	"github.com/decant-etl/decant/internal/project"
)

var globSigns = regexp.MustCompile(`[*?\[\]{}\\]`)

// YAML is the feed's file, for a source at path.
func (f *Feed) YAML(path string) []byte {
	var lines []string
	write := func(text, comment string) {
		if comment != "" {
			text = strings.TrimPrefix(text+"   # "+comment, "   ")
		}
		lines = append(lines, text)
	}
	write("", fmt.Sprintf("A first draft, from the %d records of one file. Check the types, the key and the time before the first load.", f.Rows))
	write("source:", "")
	write("  files: "+project.Scalar(globSigns.ReplaceAllString(path, `\$0`)), "a pattern, such as inbox/*.csv, takes each new file")
	for _, setting := range [][2]string{
		{"format", f.Source.Format}, {"encoding", strings.TrimPrefix(f.Source.Encoding, "utf-8")}, {"decimal", f.Source.Decimal}, {"records", f.Source.Records},
	} {
		if setting[1] != "" {
			write("  "+setting[0]+": "+project.Scalar(setting[1]), "")
		}
	}
	if f.Source.Sheet != nil {
		write("  sheet: "+project.Sequence(f.Source.Sheet), "")
	}
	if f.Source.Header.Absent {
		write("  header: "+project.Sequence(f.Source.Header.Names), "the first row looks like data, so these name the fields")
	}
	if f.Footer > 0 {
		write(fmt.Sprint("  # skip_last: ", f.Footer), "would pass over the end, from what looks like a row of totals")
	}
	write("columns:", "add checks with required, min, max, in and pattern")
	rejected := f.Malformed + f.Footer
	for i := range f.Columns {
		c := &f.Columns[i]
		write("  - "+c.Declaration(), strings.Join(append(f.Remarks(c), summary(c)), "; "))
		rejected += c.Misfits
	}
	switch {
	case f.Key != "":
		write("key: ["+project.Scalar(f.Key)+"]", "unique in this file; it must be so over all files")
	case f.unique != nil:
		write("", "key: ["+project.Scalar(f.unique[0])+"]   would keep repeats out; unique in this file: "+strings.Join(f.unique, ", "))
	default:
		write("", "key: [COLUMN, …]   would keep repeats out; no column alone is unique in this file")
	}
	if f.Time != "" {
		write("time: "+project.Scalar(f.Time), "dates the rows, for partitions and KPI periods")
	} else {
		write("", "time: COLUMN   would date the rows; without it they are dated by their load")
	}
	write("load: append", "or merge, replace, sync")
	if 10*rejected > f.Rows {
		write(fmt.Sprintf("max_rejects: %d%%", min(100, 100*rejected/f.Rows+1)), "raised from 10%, so that this file is not held")
	}
	return []byte(strings.Join(lines, "\n") + "\n")
}

func summary(c *ingest.ColumnProfile) string {
	text := fmt.Sprintf("%d distinct", c.Distinct)
	if c.Estimated {
		text = "about " + text
	}
	if c.Empty > 0 {
		text += fmt.Sprintf(", %d null", c.Empty)
	}
	if c.Least != "" && c.Type != coltype.String {
		text += ", " + c.Least + " to " + c.Most
	}
	return text
}
