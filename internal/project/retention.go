package project

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/decant-etl/decant/internal/base/message"
)

// Retention says how long each layer keeps its rows. Once a project is loaded, a feed's has every period but Lock.
type Retention struct {
	ODSTmp Lifetime `yaml:"ods_tmp"`
	STG    Lifetime `yaml:"stg"`
	ODSErr Lifetime `yaml:"ods_err"`
	DW     Lifetime `yaml:"dw"`
	// Undo is how long a batch can be undone, and so how long the rows that it ended are kept.
	Undo Lifetime `yaml:"undo"`
	// Lock is how long the object store refuses to delete an archived file.
	Lock Lifetime `yaml:"lock"`
	// Backups is how long a backup is kept once there is a newer one. It is the project's alone.
	Backups Lifetime `yaml:"backups"`
}

var (
	oneHour          = Lifetime{text: "1h", hours: 1}
	oneDay, oneMonth = Lifetime{text: "1d", hours: 24}, Lifetime{text: "1mo", months: 1}
	unending         = Lifetime{text: forever, months: 12 * 1000}
	defaultRetention = Retention{ODSTmp: oneDay, STG: unending, ODSErr: oneMonth, DW: Lifetime{text: "5y", months: 60}, Undo: oneMonth, Backups: oneMonth}
)

func (r Retention) or(other Retention) Retention {
	return Retention{
		cmp.Or(r.ODSTmp, other.ODSTmp), cmp.Or(r.STG, other.STG), cmp.Or(r.ODSErr, other.ODSErr),
		cmp.Or(r.DW, other.DW), cmp.Or(r.Undo, other.Undo), cmp.Or(r.Lock, other.Lock), cmp.Or(r.Backups, other.Backups),
	}
}

// Ages tells whether the feed's old months go to the archive. One that mirrors a whole source would get them
// back with its next load, and lookups in a master would miss them. A history gives up only versions that have ended, if its time says so.
// A model that is not incremental is built whole each time.
func (f *Feed) Ages() bool {
	if f.Model != nil && len(f.Model.Incremental) == 0 {
		return false
	}
	return !f.Dictionary && !f.Load.Whole() && !f.lookedUp && (f.Load != SCD2 || f.Time == ValidTo)
}

func (p *Project) inheritRetention(f *Feed) {
	f.lookedUp = slices.ContainsFunc(p.Feeds, func(other *Feed) bool { return slices.Contains(other.Needs(), f) })
	if !f.Ages() && f.Retention.DW.Set() {
		p.warn(f.At("retention.dw"), "retention.dw_no_effect")
	}
	if f.Model != nil {
		f.Retention.Undo = cmp.Or(f.Retention.Undo, oneHour) // no build is undone, so its old rows need only outlast their readers
	}
	if f.Retention.Backups.Set() {
		f.document.fail("retention.backups", "retention.backups_misplaced", "file", File)
	}
	if f.Retention = f.Retention.or(p.Retention); f.Retention.Lock.text == forever {
		f.document.fail("retention.lock", "retention.lock_needs_end")
	}
}

// Lifetime is a length of time in hours or in calendar months.
type Lifetime struct {
	text          string
	hours, months int
}

const forever = "forever"

var lifetimePattern = regexp.MustCompile(`^([1-9]\d{0,3}) ?(h|d|w|mo|y)$`)

// ParseLifetime reads 12h, 1d, 2w, 1mo, 5y or forever.
func ParseLifetime(text string) (Lifetime, error) {
	text = strings.ToLower(strings.TrimSpace(text))
	if text == forever {
		return unending, nil
	}
	parts := lifetimePattern.FindStringSubmatch(text)
	if parts == nil {
		return Lifetime{}, message.Error("retention.invalid")
	}
	n, err := strconv.Atoi(parts[1])
	return Lifetime{text, n * map[string]int{"h": 1, "d": 24, "w": 7 * 24}[parts[2]], n * map[string]int{"mo": 1, "y": 12}[parts[2]]}, err
}

// UnmarshalYAML reads what ParseLifetime does.
func (l *Lifetime) UnmarshalYAML(node *yaml.Node) (err error) {
	if *l, err = ParseLifetime(node.Value); err != nil {
		return nodeError(node, err)
	}
	return nil
}

func (l Lifetime) String() string { return l.text }

// Set tells whether a length was given.
func (l Lifetime) Set() bool { return l.text != "" }

// Before is the moment so long before t. A day that the month lacks becomes its last.
func (l Lifetime) Before(t time.Time) time.Time { return l.from(t, -1) }

// After is the moment so long after t.
func (l Lifetime) After(t time.Time) time.Time { return l.from(t, 1) }

func (l Lifetime) from(t time.Time, sign int) time.Time {
	if l.months == 0 {
		return t.Add(time.Duration(sign*l.hours) * time.Hour)
	}
	lastDay := time.Date(t.Year(), t.Month()+time.Month(sign*l.months)+1, 0, 0, 0, 0, 0, time.UTC).Day()
	return t.AddDate(0, sign*l.months, min(0, lastDay-t.Day()))
}
