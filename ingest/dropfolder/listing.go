package dropfolder

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/text/collate"
	"golang.org/x/text/language"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project"
)

// Delivery is a data file with those that its sender put beside it.
type Delivery struct {
	File
	// Marker and Control are nil when they are not there.
	Marker, Control *File
	// Waits says why the file may still be half written, and is empty once it can be taken.
	Waits string
	// Values are what its path says, unless Unfit says why that cannot be read.
	Values project.PathValues
	Unfit  error
	// PassedOver has the paths of the other files that match, under `pick: latest`.
	PassedOver []string
}

func matches(pattern, name string) bool { return doublestar.MatchUnvalidated(pattern, name) }

// List has the data files that the source names now. Part 2 comes before part 10.
func (d *Drop) List(ctx context.Context, now time.Time) ([]Delivery, error) {
	listed, matched := map[string]File{}, map[string]bool{}
	for i, pattern := range d.source.Globs() {
		base, rest := doublestar.SplitPattern(path.Clean(pattern))
		base = d.resolve(base)
		files, err := d.list(ctx, base, rest)
		if err != nil && !d.absent(err) {
			return nil, fmt.Errorf("list %s: %w", d.source.Files[i], err)
		}
		for _, file := range files {
			listed[file.Path] = file
			if under := strings.TrimPrefix(file.Path, strings.TrimSuffix(base, "/")+"/"); under == rest || matches(rest, under) && d.isData(file.Path, under) {
				matched[file.Path] = true
			}
		}
	}
	paths := slices.Sorted(maps.Keys(matched))
	slices.SortStableFunc(paths, collate.New(language.Und, collate.Numeric).CompareString)
	var passedOver []string
	if d.source.Pick == project.PickLatest && len(paths) > 1 {
		slices.SortStableFunc(paths, func(a, b string) int { return int(listed[a].Modified.Unix() - listed[b].Modified.Unix()) })
		passedOver, paths = paths[:len(paths)-1], paths[len(paths)-1:]
	}
	deliveries := make([]Delivery, len(paths))
	for i, name := range paths {
		delivery := Delivery{File: listed[name]}
		delivery.Values, delivery.Unfit = d.source.ValuesOf(name)
		delivery.Marker, delivery.Control = d.find(listed, delivery, d.source.Marker), d.find(listed, delivery, d.source.Control)
		delivery.Waits, delivery.PassedOver = d.waits(delivery, now), passedOver
		deliveries[i] = delivery
	}
	return deliveries, nil
}

// Takes tells whether List would have a file at this path of this machine.
func (d *Drop) Takes(name string) bool {
	return !d.Remote() && slices.ContainsFunc(d.source.Globs(), func(pattern string) bool {
		base, rest := doublestar.SplitPattern(path.Clean(pattern))
		under, inside := strings.CutPrefix(name, strings.TrimSuffix(d.resolve(base), "/")+"/")
		return inside && (under == rest || matches(rest, under) && d.isData(name, under))
	})
}

// Named is a file of this machine that a person vouches for, so that only its control file counts. The date is for a path that has none.
func (d *Drop) Named(name, date string) Delivery {
	delivery := Delivery{File: Local(name)}
	delivery.Values, delivery.Unfit = d.source.ValuesOf(name)
	delivery.Values.Date = cmp.Or(delivery.Values.Date, date)
	delivery.Control = d.find(nil, delivery, d.source.Control)
	return delivery
}

// Companions are the files that came for this one. A marker of the whole folder or day is none of them.
func (d *Drop) Companions(delivery Delivery) (files []File) {
	if delivery.Control != nil {
		files = append(files, *delivery.Control)
	}
	if delivery.Marker != nil && d.source.Marker != d.source.Control && strings.Contains(project.PathValues{Date: delivery.Values.Date}.Fill(d.source.Marker), "{") {
		files = append(files, *delivery.Marker)
	}
	return files
}

// isData is false for hidden and temporary files, the locks of open spreadsheets, markers, control files, and what was moved.
func (d *Drop) isData(whole, under string) bool {
	name, s := path.Base(under), d.source
	if strings.Contains("/"+under, "/.") || strings.HasPrefix(name, "~$") || s.MoveTo != "" && strings.HasPrefix(whole, d.resolve(s.MoveTo)+"/") {
		return false
	}
	others := append([]string{project.Glob(s.Marker), project.Glob(s.Control)}, s.Temporary...)
	return !slices.ContainsFunc(others, func(pattern string) bool { return matches(strings.ToLower(pattern), strings.ToLower(name)) })
}

// beside is the path of a data file's marker or control file.
func beside(data Delivery, template string) string {
	name := path.Base(data.Path)
	return path.Join(path.Dir(data.Path), strings.NewReplacer("{name}", name, "{stem}", strings.TrimSuffix(name, path.Ext(name))).Replace(data.Values.Fill(template)))
}

func (d *Drop) find(listed map[string]File, data Delivery, template string) *File {
	if template == "" {
		return nil
	}
	file, found := listed[beside(data, template)]
	if !found && !d.Remote() {
		file = Local(beside(data, template))
		found = file.Stamp != ""
	}
	if !found {
		return nil
	}
	return &file
}

func (d *Drop) waits(delivery Delivery, now time.Time) string {
	switch s := d.source; {
	case s.Marker != "" && delivery.Marker == nil:
		return message.Text("drop.marker_missing", "marker", path.Base(beside(delivery, s.Marker)))
	case s.Marker != "" && delivery.Marker.Modified.Before(delivery.Modified):
		return message.Text("drop.marker_older", "marker", path.Base(delivery.Marker.Path))
	case s.Control != "" && delivery.Control == nil:
		return message.Text("drop.control_missing", "file", path.Base(beside(delivery, s.Control)))
	case s.Settle != 0 && now.Sub(delivery.Modified) < time.Duration(s.Settle):
		return message.Text("drop.settling", "time", delivery.Modified.In(d.project.Zone).Format(time.DateTime), "settle", time.Duration(s.Settle))
	}
	return ""
}
