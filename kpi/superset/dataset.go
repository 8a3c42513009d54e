package superset

import (
	"cmp"
	"slices"
	"strings"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/warehouse"
	"github.com/decant-etl/decant/kpi"
)

type dataset struct {
	Version     text     `yaml:"version"`
	UUID        text     `yaml:"uuid"`
	Database    text     `yaml:"database_uuid"`
	Schema      text     `yaml:"schema"`
	Table       text     `yaml:"table_name"`
	Description text     `yaml:"description"`
	TimeColumn  text     `yaml:"main_dttm_col"`
	Columns     []column `yaml:"columns"`
	Metrics     []metric `yaml:"metrics"`
}

type column struct {
	Name        text `yaml:"column_name"`
	Label       text `yaml:"verbose_name"`
	Description text `yaml:"description"`
	Type        text `yaml:"type"`
	Temporal    bool `yaml:"is_dttm"`
}

type metric struct {
	Name        text `yaml:"metric_name"`
	Label       text `yaml:"verbose_name"`
	Description text `yaml:"description"`
	SQL         text `yaml:"expression"`
}

// datasetOf lists only the period and the dimensions as columns, so that Superset offers no mean of daily sums.
func datasetOf(p *project.Project, k *project.KPI, metrics []kpi.Metric) dataset {
	d := dataset{
		Version: formatVersion, UUID: idOf(p.Name, k.Name), Database: idOf(p.Name), Schema: text(p.Name), Table: text(k.View()), TimeColumn: project.PeriodColumn,
		Columns: []column{{Name: project.PeriodColumn, Label: project.PeriodColumn, Type: "Date32", Temporal: true}},
	}
	for _, dimension := range k.Dimensions {
		var meaning project.Meaning
		if declared := feedtable.Declared(k.Feed, dimension.Name); declared != nil {
			meaning = declared.Meaning
		}
		d.Columns = append(d.Columns, column{
			Name: text(dimension.Name), Label: text(cmp.Or(dimension.Label, meaning.Label, dimension.Name)), Description: text(meaning.Description),
			Type: text(warehouse.BaseType(dimension.Field, p.Zone)), Temporal: dimension.Field.Type.Temporal(),
		})
	}
	var leftOut []string
	for _, m := range metrics {
		if m.LeftOut != nil {
			leftOut = append(leftOut, m.Name)
			continue
		}
		d.Metrics = append(d.Metrics, metric{text(m.Name), text(cmp.Or(m.Label, m.Name)), text(m.Description), text(m.SQL)})
	}
	about := []string{k.Label, k.Description}
	if leftOut != nil {
		about = append(about, message.Text("superset.left_out", "measures", strings.Join(leftOut, ", ")))
	}
	d.Description = text(strings.Join(slices.DeleteFunc(about, func(part string) bool { return part == "" }), "\n\n"))
	return d
}
