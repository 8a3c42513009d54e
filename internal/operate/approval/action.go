package approval

import (
	"context"
	"os"
	"slices"

	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/layers"
	"github.com/decant-etl/decant/layers/rejects"
)

// The names of the actions. All but the first three are corrections.
const (
	Release   = "release"
	Undo      = "undo"
	Reload    = "reload"
	Worksheet = "worksheet"
	Fix       = "fix"
	Dismiss   = "dismiss"
	Edit      = "edit"
	Upload    = "upload"
	Check     = "check"
)

// MaxFile is the size of the largest file that a request can hold.
const MaxFile = 64 << 20

// Action is a change with its arguments. It is stored as JSON.
type Action struct {
	Name string `json:"name"`
	Feed string `json:"feed"`
	// Batch is the one to release, undo or load again. With IDs and Class, it also narrows rejects.
	Batch int64    `json:"batch,omitempty"`
	IDs   []string `json:"ids,omitempty"`
	Class string   `json:"class,omitempty"`
	// File names the file to undo, a worksheet, or an upload's place in the project.
	File    string `json:"file,omitempty"`
	Replace bool   `json:"replace,omitempty"`
	// Cells are those of a fix or an edit. Version and Was say what the person saw.
	Cells   map[string]string `json:"cells,omitempty"`
	Version uint32            `json:"version,omitempty"`
	Was     map[string]string `json:"was,omitempty"`
	How     layers.Amendment  `json:"how,omitempty"`
	Note    string            `json:"note,omitempty"`
	Check   string            `json:"check,omitempty"`
	Period  string            `json:"period,omitempty"`
	Rule    string            `json:"rule,omitempty"`

	// From is where a worksheet or an upload lies now.
	From string `json:"-"`
}

// Kind is the word under `approval` that covers the action.
func (a Action) Kind() project.Approval {
	switch a.Name {
	case Release:
		return project.ApproveRelease
	case Undo, Reload:
		return project.ApproveUndo
	}
	return project.ApproveCorrection
}

// takesScope tells an action that can keep to some of a feed's rows.
func (a Action) takesScope() bool { return a.Name == Worksheet || a.Name == Fix || a.Name == Dismiss }

// showsValues tells an action whose effect lists rejects or entries.
func (a Action) showsValues() bool { return a.takesScope() || a.Name == Edit }

// perform works on a copy of the file's content, so that what is reviewed is what is stored.
func (a Action) perform(ctx context.Context, p *project.Project, l *layers.Loader, scope map[string][]string, content []byte) (batches []*control.Batch, err error) {
	feed, err := p.Feed(a.Feed)
	if err != nil {
		return nil, err
	}
	filter := rejects.Filter{IDs: a.IDs, Batch: a.Batch, Class: a.Class, Scope: scope}
	withFile := func(name string, work func(path string) ([]*control.Batch, error)) ([]*control.Batch, error) {
		err := export.WithFile(name, func(path string) (err error) {
			if err = os.WriteFile(path, content, 0o600); err == nil {
				batches, err = work(path)
			}
			return err
		})
		return batches, err
	}
	switch a.Name {
	case Release:
		return one(l.Release(ctx, a.Batch, a.Replace))
	case Undo:
		return one(l.Undo(ctx, a.Batch, a.File))
	case Reload:
		batch, err := l.Feeds.Control.Batch(ctx, a.Batch)
		if err != nil {
			return nil, err
		}
		return l.Reload(ctx, feed, batch, a.File)
	case Worksheet:
		return withFile(a.File, func(path string) ([]*control.Batch, error) { return l.Replay(ctx, feed, filter, path) })
	case Fix:
		return l.Fix(ctx, feed, filter, a.IDs[0], a.Version, a.Cells)
	case Dismiss:
		batch, _, err := l.Dismiss(ctx, feed, filter, a.Note)
		return one(batch, err)
	case Edit:
		return l.Edit(ctx, feed, a.How, a.Cells, a.Was)
	case Upload:
		return withFile("upload", func(path string) ([]*control.Batch, error) {
			return l.Upload(ctx, feed, p.Path(a.File), path, a.Replace)
		})
	}
	return a.applyRule(ctx, p, l)
}

func (a Action) applyRule(ctx context.Context, p *project.Project, l *layers.Loader) ([]*control.Batch, error) {
	check, err := p.Check(a.Check)
	if err != nil {
		return nil, err
	}
	rule := slices.IndexFunc(check.Rules, func(r *project.AuditRule) bool { return r.Name == a.Rule && r.Feed.Name == a.Feed })
	period := slices.IndexFunc(check.Periods, func(p *project.Period) bool { return p.Name == a.Period && p.Changes })
	if rule < 0 || period < 0 {
		return nil, message.Error("approval.rule_gone")
	} else if err := l.Rows.CheckRule(ctx, check.Rules[rule]); err != nil {
		return nil, err
	}
	result, err := l.ApplyRule(ctx, a.Check, check.Rules[rule], check.Periods[period], true)
	return one(result.Fix, err)
}

func one(batch *control.Batch, err error) ([]*control.Batch, error) {
	if batch == nil {
		return nil, err
	}
	return []*control.Batch{batch}, err
}
