package status

import (
	"context"
	"time"

	"github.com/decant-etl/decant/internal/base/message"
)

func (s Survey) ofReports(ctx context.Context, _ time.Time) (findings []Finding, err error) {
	for _, report := range s.Project.Reports {
		runs, err := s.Stores.Control.ReportRuns(ctx, report.Name)
		if err != nil {
			return nil, err
		}
		for _, run := range runs {
			if run.Failure != "" && report.Send != nil && run.ForEach == report.ForEach {
				findings = append(findings, Finding{
					Kind: "report", Name: report.Name, Topic: run.Day, State: Failing, At: run.TriedAt,
					Detail: message.Text("report.not_all_sent", "date", run.Day, "cause", run.Failure), Advice: message.Text("status.advice_retried"),
				})
			}
		}
	}
	return findings, nil
}
