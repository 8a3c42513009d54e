package jobs

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/kpi"
	"github.com/decant-etl/decant/layers"
	"github.com/decant-etl/decant/layers/rejects"
)

// export writes a step's report, which takes the place of an older file only when it is whole.
func (s *steps) export(ctx context.Context, loader *layers.Loader, step *project.JobStep, result *control.TaskResult) (detail string, err error) {
	report, name := step.Export, s.dated(step.Export.Out)
	path := s.Project.Path(name)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return "", err
	}
	result.Rows = 0
	if report.Rejects != "" {
		var held []string
		if held, err = loader.Rejects.HeldNotices(ctx, step.Feeds[0], rejects.Filter{}); err != nil {
			return "", err
		} else if held != nil {
			s.log(ctx, step.Name, strings.Join(held, " "))
		}
		var files []rejects.ExportedFile
		files, err = loader.Rejects.Export(ctx, step.Feeds[0], rejects.Filter{}, rejects.Export{Path: path})
		for _, file := range files {
			result.Rows += file.Rows
		}
	} else {
		target := export.Target{Path: path, Separator: report.Separator}
		result.Rows, err = target.Save(func(w export.Writer) error { return s.answer(ctx, loader, step, w) })
	}
	return message.Text("job.report_rows", "rows", humanize.Comma(result.Rows), "name", name), err
}

func (s *steps) answer(ctx context.Context, loader *layers.Loader, step *project.JobStep, w export.Writer) error {
	if step.Export.KPI == "" {
		return loader.Query(ctx, s.datedSQL(step.Export.SQL.Text), w)
	}
	request := requestOn(s.today(), step.Export)
	if s.run.Day != "" {
		request.Today = project.FirstShowing(s.today(), s.Project.Zone)
	}
	if err := loader.TellStale(ctx, s.Project.Consulted(step.KPIs[0])...); err != nil {
		return err
	}
	answer, err := s.KPIs.QueryMarked(ctx, step.KPIs[0], request, loader.Rows.Notify)
	if err != nil {
		return err
	}
	return answer.Write(w)
}

// requestOn is an export's question, in whose days {yesterday} and its like count from today.
func requestOn(today time.Time, e *project.Export) kpi.Request {
	request := kpi.RequestOf(e.Question)
	request.From, request.To = fillDays(today, e.From), fillDays(today, e.To)
	return request
}
