package console

import "github.com/decant-etl/decant/internal/service"

func showArchive(r *request) error {
	var page service.Page
	if err := r.bind(&page); err != nil {
		return err
	}
	files, err := r.user.Archive.List(r.ctx, &page)
	if err != nil {
		return err
	}
	var feeds []string
	for _, feed := range r.user.Feeds() {
		if !feed.Dictionary {
			feeds = append(feeds, feed.Name)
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
	return r.done(r.t("Months restored: %v. Rows that came back: %v.", len(months.Data), count(rows)))
}
