package console

import (
	"net/url"
	"slices"

	"github.com/decant-etl/decant/internal/service"
)

func showArchive(r *request) error {
	var page service.Page
	if err := r.bind(&page); err != nil {
		return err
	}
	files, err := r.user.Archive.List(r.ctx, &page)
	if err != nil {
		return err
	}
	all, err := r.user.Archive.List(r.ctx, &service.Page{Limit: service.MaxLimit})
	if err != nil {
		return err
	}
	var feeds []string
	for _, file := range all.Data {
		if !slices.Contains(feeds, file.Feed) {
			feeds = append(feeds, file.Feed)
		}
	}
	r.preset("hold", "30d")
	return r.show("archive", struct {
		Feeds []string
		*service.List[service.ArchiveFile]
	}{feeds, files})
}

func restoreMonths(r *request) error {
	months, err := r.user.Archive.Restore(r.ctx, r.word("feed"), service.Restoration{From: r.word("from"), To: r.word("to"), Hold: r.word("hold")})
	if err != nil {
		return err
	}
	var rows int64
	for _, month := range months.Data {
		rows += month.Rows
	}
	return r.leave(r.self(), notice{
		Tone: good, Text: r.t("Months restored: %v. Rows that came back: %v.", len(months.Data), count(rows)),
		Link: address("/rows/"+url.PathEscape(r.word("feed")), "from", r.word("from"), "to", r.word("to")), Label: r.t("See the rows"),
	})
}
