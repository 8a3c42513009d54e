package console

import (
	"slices"

	"github.com/shopspring/decimal"

	"github.com/decant-etl/decant/api/internal/reply"
	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/operate/quality"
	"github.com/decant-etl/decant/internal/service"
)

type qualityView struct {
	Feeds, Columns, Grains []string
	Headings               []qualityCell
	Rows                   [][]qualityCell
	Next                   *string
}

type qualityCell struct {
	Text, Label, Class string
}

func showQuality(r *request) error {
	var q service.QualityQuery
	if err := r.bind(&q); err != nil {
		return err
	}
	statement, err := r.user.Rejects.Quality(r.ctx, &q)
	if err == nil && q.Whole() {
		return reply.Table(r.gin.Writer, r.Request, "quality", q.Format, r.labelled(statement, q.By).Write)
	} else if err := r.tolerate(err); err != nil {
		return err
	}
	view := qualityView{Grains: quality.Grains}
	for _, feed := range quality.Stated(r.user.Feeds()) {
		view.Feeds = append(view.Feeds, feed.Name)
		for _, name := range quality.Groupable(feed) {
			if (q.Feed == "" || q.Feed == feed.Name) && !slices.Contains(view.Columns, name) {
				view.Columns = append(view.Columns, name)
			}
		}
	}
	if statement != nil {
		r.form.Set("from", q.From)
		r.form.Set("to", q.To)
		view.layOut(r, statement, q.By)
	}
	return r.show("quality", view)
}

// qualityHeading leaves the names of the feeds' own columns as they are.
func (r *request) qualityHeading(name string, by []string) string {
	if slices.Contains(by, name) {
		return name
	}
	return r.term(name)
}

// labelled has headings in the reader's language, and each code's label in a column after it.
func (r *request) labelled(statement *service.QualityStatement, by []string) *export.Table {
	return r.withLabels(&statement.Table, func(column export.Column) string { return r.qualityHeading(column.Name, by) },
		func(column string, row []export.Value) map[string]string {
			return statement.Labels[[2]string{row[0].Text, column}]
		})
}

func (v *qualityView) layOut(r *request, statement *service.QualityStatement, by []string) {
	table := quality.Narrowed(&statement.Table)
	v.Next, v.Rows = statement.Next, make([][]qualityCell, len(table.Rows))
	for i, column := range table.Columns {
		class := "tight"
		if column.Name == "note" {
			class = "problem"
		} else if slices.Contains(quality.Figures, column.Name) {
			class = "number"
		}
		v.Headings = append(v.Headings, qualityCell{Text: r.qualityHeading(column.Name, by), Class: class})
		for at, row := range table.Rows {
			cell := qualityCell{row[i].Text, statement.Labels[[2]string{row[0].Text, column.Name}][row[i].Text], class}
			switch number, _ := decimal.NewFromString(cell.Text); {
			case row[i].Kind == export.KindNull && slices.Contains(by, column.Name):
				cell.Text, cell.Class = r.t("Unknown"), class+" faint"
			case row[i].Kind == export.KindNull:
				cell.Text, cell.Class = "–", class+" faint"
			case column.Name == "note":
				cell.Text = r.say(cell.Text)
			case column.Name == "rejected_share":
				cell.Text = number.Shift(2).String() + "%"
			case class == "number":
				cell.Text = count(number.IntPart())
			}
			v.Rows[at] = append(v.Rows[at], cell)
		}
	}
}
