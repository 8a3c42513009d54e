package standard

import (
	"context"
	"encoding/json"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/decant-etl/decant/internal/base/fileset"
	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/project/method"
	"github.com/decant-etl/decant/internal/project/values"
	"github.com/decant-etl/decant/internal/store/control"
)

// How a branch's file stands to head office's.
const (
	AsPublished = "standard"
	Changed     = "changed"
	Removed     = "removed"
	Own         = "own"
)

// Definition is one of a branch's files.
type Definition struct {
	Branch string   `json:"branch"`
	File   string   `json:"file"`
	State  string   `json:"state" enum:"standard,changed,removed,own" doc:"How it stands to head office's file. own is one that head office has not handed out."`
	Keys   []string `json:"keys,omitempty" doc:"The top-level keys that the branch has changed. entries stands for a dictionary's edited entries."`
	Digest string   `json:"digest,omitempty" doc:"The same for files that differ only in layout and comments."`
}

// Inventory is what a branch tells head office. It has none of the branch's values, and no file's text.
type Inventory struct {
	Branch      string       `json:"branch"`
	MadeAt      time.Time    `json:"made_at,omitzero"`
	Version     int          `json:"version"`
	Digest      string       `json:"digest"`
	Refused     *Refusal     `json:"refused,omitempty"`
	Definitions []Definition `json:"definitions"`
	// Zone is the digest of its time zone, and Calendar names its dictionary of working days.
	Zone     string `json:"zone"`
	Calendar string `json:"calendar,omitempty"`
	// Figures has the digest of each model and measure.
	Figures map[string]string `json:"figures,omitempty"`
}

// Inventory is a branch's own, without its time.
func (r Registry) Inventory(ctx context.Context) (Inventory, error) {
	i, err := inventoryOf(r.Project)
	for at := 0; at < len(i.Definitions) && err == nil; at++ {
		d := &i.Definitions[at]
		for _, feed := range r.Project.Feeds {
			if d.State == Own || !method.HasFixedEntries(feed) || feed.At("").File != d.File {
				continue
			}
			var loads []*control.Batch
			if loads, err = r.Control.SinceLastLoad(ctx, feed.Name); len(feedtable.EditsOf(loads)) > 0 {
				d.State, d.Keys = Changed, append(d.Keys, "entries")
			}
		}
	}
	return i, err
}

func inventoryOf(p *project.Project) (Inventory, error) {
	release, err := fileset.Hold(p.Dir)
	if err != nil {
		return Inventory{}, err
	}
	defer release()
	had, err := readInstalled(p.Dir)
	if err != nil {
		return Inventory{}, err
	}
	i := Inventory{Branch: p.Branch, Version: had.Version.Number, Digest: had.Version.Files.Digest(), Refused: had.Refused, Figures: method.OfFigures(p)}
	i.Zone, i.Calendar = method.OfZone(p.Zone), p.CalendarName
	base := had.files()
	all := slices.DeleteFunc(append(p.Files(), paths(base)...), func(file string) bool { return file == project.File || file == values.File })
	slices.Sort(all)
	for _, file := range slices.Compact(all) {
		local, err := fileset.Content(p.Dir, file)
		if err != nil {
			return i, err
		}
		d := Definition{Branch: p.Branch, File: file, State: AsPublished, Digest: digestOf(file, local)}
		switch differ, keys := differs(file, base[file], local); {
		case base[file] == nil:
			d.State = Own
		case local == nil:
			d.State, d.Digest = Removed, ""
		case differ:
			d.State, d.Keys = Changed, keys
		}
		i.Definitions = append(i.Definitions, d)
	}
	return i, nil
}

// settingsUnlike names the keys of decant.yaml by which the branch tells days otherwise than head office does.
// The calendar counts only if head office has handed it out.
func (i Inventory) settingsUnlike(hq *project.Project) (keys []string) {
	if i.Calendar != hq.CalendarName && slices.ContainsFunc(i.Definitions, func(d Definition) bool {
		return d.State != Own && strings.TrimSuffix(d.File, path.Ext(d.File)) == "dictionaries/"+hq.CalendarName
	}) {
		keys = append(keys, "calendar")
	}
	if i.Zone != method.OfZone(hq.Zone) {
		keys = append(keys, "timezone")
	}
	return keys
}

// Record keeps a branch's inventory at head office.
func (r Registry) Record(ctx context.Context, i Inventory) error {
	figures := i.Figures
	i.Figures = nil
	text, err := json.Marshal(i)
	if err != nil {
		return err
	}
	return r.Control.SaveBranchInventory(ctx, control.BranchInventory{Branch: i.Branch, MadeAt: i.MadeAt, Inventory: text}, figures)
}
