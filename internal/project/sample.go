package project

import (
	"cmp"
	"path/filepath"
	"strings"
	"time"
)

// ReadSample has a drafted feed read one file. Only the way of reading is kept, so that nothing reaches its real source.
// A sample comes without its folders, so today and the word "sample" stand in for a date and captures that its name does not show.
func (f *Feed) ReadSample(file string, now time.Time) {
	was := f.Source
	values, err := was.ValuesOf("/" + filepath.Base(file))
	if err != nil {
		var pairs []string
		for _, name := range was.captureNames() {
			pairs = append(pairs, name+"=sample")
		}
		values = PathValues{Captures: Captures(strings.Join(pairs, "/"))}
	}
	if f.Dated() {
		values.Date = cmp.Or(values.Date, f.DateFor(now.In(f.Zone).Format(time.DateOnly)))
	}
	f.Source = Source{
		Format: was.Format, Encoding: was.Encoding, Separator: was.Separator, Decimal: was.Decimal, Arrangement: was.Arrangement, OfFiles: was.OfFiles,
		placeholders: was.placeholders, sampled: &values,
	}
	f.KeepInput, f.Expect = false, nil
}
