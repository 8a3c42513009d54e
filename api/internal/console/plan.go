package console

import (
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/decant-etl/decant/internal/operate/plan"
	"github.com/decant-etl/decant/internal/service"
)

type planView struct {
	Changes []plan.Change
	// Rebuild and Drop name the feeds that wait for either.
	Rebuild, Drop []string
}

func showPlan(r *request) error {
	changes, err := r.user.Files.Plan(r.ctx, &service.Page{Limit: service.MaxLimit})
	if err != nil {
		return err
	}
	needing := map[string][]string{}
	for _, c := range changes.Data {
		needing[c.Needs] = slices.Compact(append(needing[c.Needs], c.Name))
	}
	return r.show("plan", planView{changes.Data, needing[plan.NeedsRebuild], needing[plan.NeedsDrop]})
}

func rebuildFeed(r *request) error {
	return r.made(r.user.Files.Rebuild(r.ctx, r.word("feed"), service.Rebuilding{Times: r.word("times")}))
}

func dropFeed(r *request) error {
	dropped, err := r.user.Files.Drop(r.ctx, r.word("name"), service.Dropping{Yes: r.word("yes") != ""})
	if err != nil {
		return err
	}
	return r.done(r.t("%v is dropped.", dropped.Name))
}

// planMark stands for a text's plan. The editor saves a text whose plan is not harmless only once it has shown that.
func planMark(changes []plan.Change) string {
	if !slices.ContainsFunc(changes, func(c plan.Change) bool { return !c.Harmless() }) {
		return ""
	}
	return fmt.Sprintf("%.8x", sha256.Sum256(fmt.Append(nil, changes)))
}

// waitsForAdmin tells whether no run applies one of the changes.
func waitsForAdmin(changes []plan.Change) bool {
	return slices.ContainsFunc(changes, func(c plan.Change) bool { return c.Needs != plan.NeedsRun })
}
