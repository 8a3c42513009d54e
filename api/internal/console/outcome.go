package console

import (
	"cmp"
	"regexp"
	"slices"

	"github.com/decant-etl/decant/internal/service"
	"github.com/decant-etl/decant/internal/store/control"
)

// mostTold is how many batches, and how many remarks, get a notice each.
const mostTold = 10

type batchList = service.List[service.Batch]

// made ends an action that makes batches, with its whole outcome.
func (r *request) made(batches *batchList, err error) error {
	if r.tell(batches, err); err != nil {
		return err
	}
	return r.leave(r.self())
}

// corrected is made for what was typed into a feed's cells. Unless all of it has reached DW, the page keeps it, with the reasons.
func (r *request) corrected(feed string, batches *batchList, err error, page handler) error {
	if r.tell(batches, err); err != nil {
		return err
	}
	var taken bool
	for _, b := range batches.Data {
		if b.Feed != feed {
			continue
		} else if taken = b.Status == string(control.Published) && b.Rejected == 0; taken {
			continue
		}
		detail, err := r.user.Batches.Get(r.ctx, b.ID)
		if err != nil {
			return err
		}
		for _, problem := range problemsOf(detail.Files) {
			r.refusals = append(r.refusals, problem.Column+": "+problem.Message)
		}
	}
	if taken || len(batches.Data) == 0 {
		return r.leave(r.self())
	}
	return page(r)
}

// faultOf is the reason, if any, for which a post was refused that is about one column.
func (r *request) faultOf(column string) string {
	name := regexp.QuoteMeta(column)
	about := regexp.MustCompile(`(^|[:;,] )` + name + `(: | is | was | has )|"` + name + `"`)
	if at := slices.IndexFunc(r.refusals, about.MatchString); at >= 0 {
		return r.say(r.refusals[at])
	}
	return ""
}

// tell gives a notice for each batch, the gravest first, and for all that the loader has remarked.
func (r *request) tell(batches *batchList, err error) {
	var told, remarks []notice
	for _, b := range cmp.Or(batches, &batchList{}).Data {
		told = append(told, r.noticeOf(b))
	}
	gravest := []string{bad, careful, busy, good, quiet}
	slices.SortStableFunc(told, func(a, b notice) int { return slices.Index(gravest, a.Tone) - slices.Index(gravest, b.Tone) })
	if len(told) > mostTold {
		told = append(told[:mostTold], notice{Tone: told[mostTold].Tone, Text: r.t("More batches: %v.", len(told)-mostTold), Link: "/batches", Label: r.t("See all")})
	}
	for _, remark := range r.user.Remarks() {
		remarks = append(remarks, notice{Tone: quiet, Text: r.say(remark)})
	}
	if len(remarks) > mostTold {
		remarks = append(remarks[:mostTold], notice{Tone: quiet, Text: r.t("The server's log has more remarks.")})
	}
	if told == nil && err == nil {
		told = []notice{{Tone: quiet, Text: r.t("Nothing new was found, so nothing has changed.")}}
	}
	r.notices = slices.Concat(r.notices, told, remarks)
}

func (r *request) noticeOf(b service.Batch) notice {
	n := notice{Tone: toneOf(b.Status), Text: r.t("Batch %v of %v: %v.", b.ID, b.Feed, r.term(b.Status)), Batch: b.ID}
	switch {
	case b.Status != string(control.Published):
		n.Text += " " + r.say(b.Reason)
	case b.Kind == string(control.KindDismiss):
		n.Text = r.t("The rejects are dismissed. Undo batch %v to open them again.", b.ID)
	case b.Kind == string(control.KindRebuild):
		n.Text += " " + r.t("%v rows fit, and %v became rejects.", count(b.Unchanged), count(b.Deleted))
	case r.isModel(b.Feed):
		n.Text += " " + r.t("Rows built: %v.", count(b.Loaded))
	default:
		n.Text += " " + r.t("%v loaded, %v rejected.", count(b.Loaded), count(b.Rejected))
		for i, rows := range []int64{b.Unchanged, b.Duplicate, b.Filtered, b.Deleted} {
			if rows > 0 {
				n.Text += " " + r.t("%v: %v.", r.term([]string{"unchanged", "duplicate", "filtered", "deleted"}[i]), count(rows))
			}
		}
		if b.Rejected > 0 {
			n.Tone = careful
		}
	}
	return n
}
