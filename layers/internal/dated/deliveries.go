// Package dated decides by business date: which deliveries count, and which rows of a key they leave in DW. It touches no store.
package dated

import (
	"cmp"
	"path"
	"slices"

	"golang.org/x/text/collate"
	"golang.org/x/text/language"

	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
)

// Deliveries are a feed's files at one moment. A file stands while it is published, and neither withdrawn nor undone.
type Deliveries struct {
	feed    *project.Feed
	files   []*control.DatedFile
	byPlace map[control.Place]*control.DatedFile
	// standing has the files of each set of captures, by their dates.
	standing map[project.Captures][]*control.DatedFile
	names    *collate.Collator
}

// Of arranges the files of a feed's ledger.
func Of(feed *project.Feed, files []*control.DatedFile) *Deliveries {
	d := &Deliveries{
		feed: feed, files: files, names: collate.New(language.Und, collate.Numeric),
		byPlace: map[control.Place]*control.DatedFile{}, standing: map[project.Captures][]*control.DatedFile{},
	}
	for _, file := range files {
		if d.byPlace[file.Place] = file; file.Status == control.Published {
			d.standing[file.Captures] = append(d.standing[file.Captures], file)
		}
	}
	for _, files := range d.standing {
		slices.SortStableFunc(files, func(a, b *control.DatedFile) int { return cmp.Compare(a.Date, b.Date) })
	}
	return d
}

// With gives them as they are once an attempt has published a load, whose files take the place of the withdrawn ones.
func (d *Deliveries) With(attempt uint32, load *control.Batch, withdrawn []control.Dependency) *Deliveries {
	files := slices.Clone(d.files)
	for i, file := range files {
		if slices.ContainsFunc(withdrawn, func(w control.Dependency) bool { return w.On == file.Place }) {
			files[i] = new(*file)
			files[i].Status = control.Withdrawn
		}
	}
	for i, file := range load.Files {
		files = append(files, &control.DatedFile{
			Place: control.Place{Attempt: attempt, File: uint32(i)}, PathValues: file.Details.Delivery.PathValues, Name: file.Name, Status: control.Published,
		})
	}
	return Of(d.feed, files)
}

// beforeTheLedger stands for the file of a row that came back from an archive, after the stores were lost.
var beforeTheLedger = &control.DatedFile{Status: control.Published}

// File is the one at a place.
func (d *Deliveries) File(place control.Place) *control.DatedFile {
	return cmp.Or(d.byPlace[place], beforeTheLedger)
}

func (d *Deliveries) stands(place control.Place) bool {
	return d.File(place).Status == control.Published
}

// from lists the standing files of some captures from a date on.
func (d *Deliveries) from(captures project.Captures, date string) []*control.DatedFile {
	files := d.standing[captures]
	at, _ := slices.BinarySearchFunc(files, date, func(file *control.DatedFile, date string) int { return cmp.Compare(file.Date, date) })
	return files[at:]
}

// Standing lists the files of a delivery.
func (d *Deliveries) Standing(delivery project.PathValues) []*control.DatedFile {
	files := d.from(delivery.Captures, delivery.Date)
	if later := slices.IndexFunc(files, func(file *control.DatedFile) bool { return file.Date != delivery.Date }); later >= 0 {
		return files[:later]
	}
	return files
}

// Latest is a file of the last delivery of some captures, or one without a date.
func (d *Deliveries) Latest(captures project.Captures) *control.DatedFile {
	if files := d.standing[captures]; len(files) > 0 {
		return files[len(files)-1]
	}
	return beforeTheLedger
}

// Outranks gives the file for which another with these values is passed over, or nil:
// a higher revision or, where only the latest snapshot counts, one of a later date.
func (d *Deliveries) Outranks(values project.PathValues) *control.DatedFile {
	if last := d.Latest(values.Captures); d.feed.Load.Whole() && last.Date > values.Date {
		return last
	}
	for _, file := range d.Standing(values) {
		if project.CompareRevisions(file.Revision, values.Revision) > 0 {
			return file
		}
	}
	return nil
}

// LoadsWhole tells whether the files of a delivery are only ever loaded and replaced together.
func LoadsWhole(feed *project.Feed) bool { return feed.Load.Whole() || feed.Load == project.SCD2 }

// ReplacedBy lists the files that give way to one with these values.
func (d *Deliveries) ReplacedBy(values project.PathValues) []*control.DatedFile {
	return slices.DeleteFunc(slices.Clone(d.Standing(values)), func(file *control.DatedFile) bool {
		return !LoadsWhole(d.feed) && project.CompareRevisions(file.Revision, values.Revision) >= 0
	})
}

// SentAs lists the standing files of which one with some name and values is a new sending: those of that name and,
// where either has been dated by hand, those of that name in any folder, or of any name if a delivery has but one file.
func (d *Deliveries) SentAs(name string, values project.PathValues) []*control.DatedFile {
	byHand := func(name string) bool {
		own, _ := d.feed.Source.ValuesOf(name) // a name that does not fit has no date
		return own.Date == ""
	}
	return slices.DeleteFunc(slices.Clone(d.Standing(values)), func(old *control.DatedFile) bool {
		alike := path.Base(old.Name) == path.Base(name) || d.feed.Source.NamesOneFile()
		return old.Revision != values.Revision || old.Name != name && (!alike || !byHand(old.Name) && !byHand(name))
	})
}

// Places lists those of the files whose rows may be in DW, and whose captures are wanted. It also tells whether these are all.
func (d *Deliveries) Places(wanted func(project.Captures) bool) (places []control.Place, all bool) {
	all = true
	answers := map[project.Captures]bool{}
	for _, file := range d.files {
		if file.Status != control.Published && file.Status != control.Withdrawn {
			continue
		}
		if _, asked := answers[file.Captures]; !asked {
			answers[file.Captures] = wanted(file.Captures)
		}
		if all = all && answers[file.Captures]; answers[file.Captures] {
			places = append(places, file.Place)
		}
	}
	return places, all
}

// compare orders two files as their rows rank: by date, by captures, by name, and only then by arrival.
func (d *Deliveries) compare(a, b *control.DatedFile) int {
	if order := cmp.Or(cmp.Compare(a.Date, b.Date), cmp.Compare(a.Captures, b.Captures)); order != 0 || a == b {
		return order
	}
	if a.Date != "" && a.Name != b.Name {
		return cmp.Or(d.names.CompareString(a.Name, b.Name), cmp.Compare(a.Name, b.Name))
	}
	return cmp.Or(cmp.Compare(a.Attempt, b.Attempt), cmp.Compare(a.File, b.File))
}
