package console

import (
	"strings"

	"github.com/decant-etl/decant/api/internal/reply"
	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/kpi"
)

// download sends the whole answer, with each code's label in a column after it.
func (v *kpiView) download(r *request) error {
	answer, err := r.user.KPIs.Ask(r.ctx, &v.question)
	if err != nil {
		return err
	} else if err := v.readLabels(r, &answer.Table); err != nil {
		return err
	}
	table := r.withLabels(&answer.Table, func(column export.Column) string {
		if r.language == english {
			return column.Label
		}
		return v.heading(r, column)
	}, func(column string, _ []export.Value) map[string]string { return v.Labels[column] })
	return reply.Table(r.gin.Writer, r.Request, v.Name, v.question.Format, table.Write)
}

// heading words a column of an answer in the reader's language.
func (v *kpiView) heading(r *request, column export.Column) string {
	switch measure, suffix := v.measureOf(column.Name); {
	case v.isDimension(column.Name):
		return column.Label
	case measure != nil && suffix != "":
		return message.New("report.compared", "measure", measure.Label, "comparison", r.term(suffix)).In(r.spoken)
	case column.Name == project.PeriodColumn:
		return message.New("report.period").In(r.spoken)
	case column.Name == kpi.DifferentColumn:
		return message.Heading(column.Name, r.spoken)
	case column.Name == project.PartialColumn:
		return message.New("report.partial").In(r.spoken)
	case column.Name == v.question.Rollup+"_parent":
		return message.New("report.parent", "dimension", strings.TrimSuffix(column.Label, " (parent)")).In(r.spoken)
	case column.Name == v.question.Rollup+"_depth":
		return message.New("report.depth").In(r.spoken)
	}
	return column.Label
}
