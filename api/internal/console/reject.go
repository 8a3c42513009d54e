package console

import (
	"fmt"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/service"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/layers/rejects"
)

// rejectGroup is the rejects of one feed, under that feed's columns.
type rejectGroup struct {
	Feed       string
	Columns    []*project.Column
	Rows       []rejectRow
	Selectable bool
}

type rejectRow struct {
	service.Reject
	// Link is empty for a reject of a preview.
	Link  string
	Cells []rejectCell
}

type rejectCell struct {
	*project.Column
	Text string
	// Faults are the messages of the problems that it has a part in.
	Faults []string
}

// Raw is a malformed row's whole text.
func (row rejectRow) Raw() string { return row.Values[feedtable.RawValue] }

// File is the source without its folders.
func (row rejectRow) File() string { return path.Base(row.Source) }

// Lines tells whether a control of one line would change the text.
func (c rejectCell) Lines() bool { return strings.ContainsAny(c.Text, "\r\n") }

func rowOf(feed *project.Feed, reject service.Reject) rejectRow {
	row := rejectRow{Reject: reject}
	for _, column := range feed.Columns {
		cell := rejectCell{Column: column, Text: reject.Values[column.Name]}
		for _, problem := range reject.Problems {
			if slices.Contains(blamed(feed, reject.Class, problem), column.Name) {
				cell.Faults = append(cell.Faults, problem.Message)
			}
		}
		row.Cells = append(row.Cells, cell)
	}
	return row
}

// blamed lists the columns that a problem is about. That of a rule or of the filter names none itself.
func blamed(feed *project.Feed, class string, problem rejects.Problem) []string {
	if at := slices.IndexFunc(feed.Rules, func(rule *project.Rule) bool { return rule.Name == problem.Rule }); at >= 0 && problem.Column == "" {
		return feed.Rules[at].Needs()
	} else if class == "filtered" {
		return feed.Filter.Names()
	}
	return strings.Split(problem.Column, ", ")
}

func (r *request) groupRejects(rejects []service.Reject) (groups []*rejectGroup, err error) {
	shown := map[string]codes{}
	for _, reject := range rejects {
		feed, _ := r.user.Project.Feed(reject.Feed) // the service has just searched it
		if len(groups) == 0 || groups[len(groups)-1].Feed != feed.Name {
			groups = append(groups, &rejectGroup{Feed: feed.Name, Columns: feed.Columns})
			shown[feed.Name] = codes{}
		}
		for _, values := range []map[string]string{reject.Values, reject.Found} {
			for column, code := range values {
				shown[feed.Name].add(column, code)
			}
		}
		group, row := groups[len(groups)-1], rowOf(feed, reject)
		// The batch is for a held one, whose rejects are found under it alone.
		row.Link = address("/rejects/"+feed.Name+"/"+reject.ID, "batch", fmt.Sprint(reject.Batch))
		group.Rows = append(group.Rows, row)
	}
	for feed, values := range shown {
		if err := r.labelRows(feed, values); err != nil {
			return nil, err
		}
	}
	return groups, nil
}

// reject finds the page's reject as it stands now.
func (r *request) reject() (*rejectRow, error) {
	var q service.RejectQuery
	if err := r.bind(&q); err != nil {
		return nil, err
	}
	q.Feed, q.ID, q.State = r.gin.Param("feed"), r.gin.Param("id"), "all"
	found, err := r.user.Rejects.List(r.ctx, &q)
	if err != nil {
		return nil, err
	} else if len(found.Data) == 0 {
		return nil, service.AsNotFound(message.Plain(r.t("There is no such reject, or it has been purged.")))
	}
	groups, err := r.groupRejects(found.Data)
	if err != nil {
		return nil, err
	}
	return &groups[0].Rows[0], nil
}

func showReject(r *request) error {
	row, err := r.reject()
	if err != nil {
		return err
	}
	for _, cell := range row.Cells {
		r.preset("cell."+cell.Name, cell.Text)
	}
	r.preset("version", fmt.Sprint(row.Version))
	history, err := r.user.Rejects.List(r.ctx, &service.RejectQuery{Feed: row.Feed, ID: row.ID, State: "history"})
	if err != nil {
		return err
	}
	feed, err := r.user.Project.Feed(row.Feed)
	if err != nil {
		return err
	}
	held, err := r.isHeld(row.Batch)
	if err != nil {
		return err
	}
	if err := r.notePending(r.user.Approvals.PendingOnReject(r.ctx, row.Feed, row.ID)); err != nil {
		return err
	}
	return r.show("reject", struct {
		*rejectRow
		Held       bool
		Definition *project.Feed
		History    []service.Reject
	}{row, held, feed, slices.DeleteFunc(history.Data, func(version service.Reject) bool { return version.ClosedAt == nil })})
}

// isHeld tells whether a batch's rejects can only be read as yet, and says so on the page.
func (r *request) isHeld(batch int64) (bool, error) {
	b, err := r.user.Batches.Get(r.ctx, batch)
	if err != nil || b.Status != string(control.Held) {
		return false, err
	}
	r.notices = append(r.notices, notice{Tone: careful, Text: r.t("Batch %v is held, so its rejects can only be read. They can be fixed once it is released.", batch), Batch: batch})
	return true, nil
}

// fixReject sends the cells with the version that the form showed, so that only those which were changed count.
func fixReject(r *request) error {
	row, err := r.reject()
	if err != nil {
		return err
	}
	version, err := r.number("version")
	if err != nil {
		return err
	}
	cells := map[string]string{}
	for _, cell := range row.Cells {
		if name := "cell." + cell.Name; r.form.Has(name) && r.typed(name) != plainLineEnds.Replace(cell.Text) {
			cells[cell.Name] = r.typed(name)
		}
	}
	batches, err := r.user.Rejects.Fix(r.ctx, row.Feed, row.ID, uint32(version), cells)
	return r.corrected(row.Feed, batches, err, func(r *request) error {
		if slices.ContainsFunc(batches.Data, func(b service.Batch) bool { return b.Feed == row.Feed }) {
			// The reject has a new version, which the form takes up but for the cells that were typed.
			r.form = url.Values{}
			for name, text := range cells {
				r.form.Set("cell."+name, text)
			}
		}
		return showReject(r)
	})
}

var plainLineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

func dismissReject(r *request) error {
	dismissal := service.Dismissal{Replay: service.Replay{IDs: []string{r.gin.Param("id")}}, Note: r.word("note")}
	return r.made(r.user.Rejects.Dismiss(r.ctx, r.gin.Param("feed"), dismissal))
}
