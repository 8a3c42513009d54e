package standard

import (
	"cmp"
	"context"
	"path"
	"strings"
	"time"

	"github.com/decant-etl/decant/internal/base/fileset"
	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/project/method"
)

// Offer is what head office hands out now.
type Offer struct {
	Version Version
	// Unnumbered are the dictionaries and components that follow head office's files as they are.
	Unnumbered Files
	// Timezone is head office's.
	Timezone string
}

// Consent is what a person at the branch allows. A job allows neither.
type Consent struct {
	Replace   bool `json:"replace,omitempty" doc:"Puts head office's files in place of the branch's own edits, and keeps a copy of those."`
	AllowLoss bool `json:"allow_loss,omitempty" doc:"Takes a version that removes stored data, or needs a rebuild or a drop."`
}

// Taker brings a branch's files up to an offer. Only one may work on a project at a time.
type Taker struct {
	Project *project.Project
	// Stores is nil only if the offer has no version.
	Stores Stores
	// Scratch is an empty folder.
	Scratch string
	Consent
	Now time.Time
}

// Outcome is what a Taker has decided. Nothing has changed until Commit.
type Outcome struct {
	// Project is the branch's as it will be, and Version the number that it will run.
	Project *project.Project
	Version int
	// Refused is set if it stays with an earlier one.
	Refused *Refusal
	// Unfit says why the unnumbered files are not taken either, after a refusal.
	Unfit error
	// Kept has the place of the copy of each file whose local content is overwritten.
	Kept map[string]string

	changes []fileset.Change
}

// Commit changes all the files or none.
func (o Outcome) Commit() error { return fileset.Commit(o.Project.Dir, o.changes) }

// Decide takes the unnumbered files also if it refuses the version.
func (t Taker) Decide(ctx context.Context, offer Offer) (Outcome, error) {
	had, err := readInstalled(t.Project.Dir)
	if err != nil {
		return Outcome{}, err
	}
	next := installed{Version: had.Version, Unnumbered: offer.Unnumbered, stored: had.stored}
	if offer.Version.Number > 0 {
		whole := next
		whole.Version = offer.Version
		outcome, cause := Outcome{}, cmp.Or(t.checkOrder(had.Version, offer.Version), t.checkZone(offer.Timezone))
		if cause == nil {
			outcome, cause = t.try(ctx, had, whole)
		}
		if cause == nil || ctx.Err() != nil {
			return outcome, cause
		}
		next.Refused = &Refusal{offer.Version.Number, shortened(cause), t.Now.Truncate(time.Second)}
		if had.Refused != nil && had.Refused.Version == offer.Version.Number {
			next.Refused.Since = had.Refused.Since
		}
		t.Replace = false // the consent was to the new version
	}
	outcome, err := t.try(ctx, had, next)
	if err == nil || next.Refused == nil {
		return outcome, err
	}
	next.Unnumbered = had.Unnumbered // the refusal is recorded all the same
	outcome = Outcome{Project: t.Project, Version: had.Version.Number, Refused: next.Refused, Unfit: err}
	outcome.changes, err = next.saving()
	return outcome, err
}

// checkOrder keeps an old disk, or a head office that has lost versions, from taking a branch back.
func (t Taker) checkOrder(had, offered Version) error {
	if !t.Replace && offered.Number < had.Number {
		return message.Error("standard.older", "running", had.Number)
	} else if !t.Replace && offered.Number == had.Number && offered.Files.Digest() != had.Files.Digest() {
		return message.Error("standard.number_reused")
	}
	return nil
}

// checkZone keeps a branch from reading its times as UTC only because it has named no zone.
func (t Taker) checkZone(theirs string) error {
	zone, err := time.LoadLocation(theirs)
	if err == nil && t.Project.ZoneAssumed && method.OfZone(zone) != method.OfZone(t.Project.Zone) {
		return message.Error("standard.zone_missing", "file", project.File, "zone", theirs)
	}
	return err
}

func (t Taker) try(ctx context.Context, had, next installed) (o Outcome, err error) {
	m, err := mergeFiles(t.Project.Dir, had, next, t.Replace)
	if err != nil {
		return o, err
	}
	o = Outcome{Project: t.Project, Version: next.Version.Number, Refused: next.Refused, Kept: map[string]string{}}
	if len(m.changes) > 0 {
		if o.Project, err = t.vet(ctx, m.changes); err != nil {
			return o, err
		}
	}
	for file, content := range m.overwritten {
		o.Kept[file] = path.Join(keptFolder, t.Now.Format("20060102-150405.000"), file)
		o.changes = append(o.changes, fileset.Change{Path: o.Kept[file], New: content})
	}
	saving, err := next.saving()
	o.changes = append(append(o.changes, m.changes...), saving...)
	return o, err
}

// mostReasons keeps a refusal to a few lines.
const mostReasons = 10

func shortened(cause error) string {
	lines := strings.Split(cause.Error(), "\n")
	if more := len(lines) - mostReasons; more > 0 {
		lines = append(lines[:mostReasons], message.Text("report.and_more", "count", more))
	}
	return strings.Join(lines, "; ")
}
