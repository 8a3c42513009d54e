package standard

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
)

// How a branch stands to the newest version.
const (
	Current = "current"
	Behind  = "behind"
	Refused = "refused"
	Unknown = "unknown"
)

// BranchStanding is what one branch runs.
type BranchStanding struct {
	Branch     string     `json:"branch"`
	Version    int        `json:"version" doc:"0 if it has taken none."`
	State      string     `json:"state" enum:"current,behind,refused,unknown" doc:"unknown until it has reported. A branch itself knows only of the versions that it has pulled."`
	Changed    []string   `json:"changed" nullable:"false" doc:"Head office's files that it has changed or removed, and decant.yaml if its time zone or calendar differs."`
	Own        []string   `json:"own" nullable:"false" doc:"The definitions that it has added."`
	Refused    *Refusal   `json:"refused,omitempty" doc:"The version that it has not taken, and why."`
	ReportedAt *time.Time `json:"reported_at" doc:"By the branch's clock. Null at the branch itself."`

	Definitions []Definition `json:"-"`
}

func standingOf(i Inventory) BranchStanding {
	s := BranchStanding{Branch: i.Branch, Version: i.Version, State: Current, Refused: i.Refused, Changed: []string{}, Own: []string{}, Definitions: i.Definitions}
	for at, d := range s.Definitions {
		if s.Definitions[at].Branch = i.Branch; d.State == Own {
			s.Own = append(s.Own, d.File)
		} else if d.State != AsPublished {
			s.Changed = append(s.Changed, d.File)
		}
	}
	if i.Refused != nil {
		s.State = Refused
	}
	return s
}

// Standings has each branch of a head office, and then the project itself if it is a branch.
func (r Registry) Standings(ctx context.Context) (standings []BranchStanding, err error) {
	if len(r.Project.Branches.Names) > 0 {
		if standings, err = r.reported(ctx); err != nil {
			return nil, err
		}
	}
	if r.Project.HeadOffice == nil {
		return standings, nil
	}
	own, err := r.Inventory(ctx)
	return append(standings, standingOf(own)), err
}

func (r Registry) reported(ctx context.Context) (standings []BranchStanding, err error) {
	versions, err := r.Control.StandardVersions(ctx)
	if err != nil {
		return nil, err
	}
	inventories, err := r.Control.BranchInventories(ctx)
	if err != nil {
		return nil, err
	}
	for _, branch := range r.Project.Branches.Names {
		at := slices.IndexFunc(inventories, func(i control.BranchInventory) bool { return i.Branch == branch })
		if at < 0 {
			standings = append(standings, BranchStanding{Branch: branch, State: Unknown, Changed: []string{}, Own: []string{}})
			continue
		}
		var i Inventory
		if err := json.Unmarshal(inventories[at].Inventory, &i); err != nil {
			return nil, err
		}
		if keys := i.settingsUnlike(r.Project); keys != nil {
			i.Definitions = slices.Insert(i.Definitions, 0, Definition{File: project.File, State: Changed, Keys: keys})
		}
		s := standingOf(i)
		s.ReportedAt = new(i.MadeAt.In(r.Project.Zone).Truncate(time.Second))
		if s.State == Current && len(versions) > 0 && (i.Version != versions[0].Number || i.Digest != versions[0].Digest) {
			s.State = Behind
		}
		standings = append(standings, s)
	}
	return standings, nil
}

// Definitions lists the files of one branch, or of all for an empty name.
func (r Registry) Definitions(ctx context.Context, branch string) (definitions []Definition, err error) {
	standings, err := r.Standings(ctx)
	var names []string
	for _, s := range standings {
		if names = append(names, s.Branch); branch == "" || branch == s.Branch {
			definitions = append(definitions, s.Definitions...)
		}
	}
	if err == nil && branch != "" && !slices.Contains(names, branch) {
		err = project.AsUsage(project.UnknownName("noun.branch", branch, names))
	}
	return definitions, err
}
