// Package model builds models: feeds whose rows are those of a query over other feeds.
//
// Each build records the marks of its inputs. The ledger has the days that each later commit changed, so what is
// stale follows from a comparison, and no kill can lose it.
package model

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/querytree"
	"github.com/decant-etl/decant/internal/store/sqlguard"
	"github.com/decant-etl/decant/internal/store/stores"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// describer asks ClickHouse only about the queries of which the last build does not tell.
type describer struct {
	ctx       context.Context
	warehouse warehouse.Reader
	states    func() (map[string]control.FeedState, error)
}

// NewDescriber gives one for a single reading of a project's files. It changes nothing.
func NewDescriber(ctx context.Context, w warehouse.Reader, ledger Ledger) project.Describer {
	return describer{ctx, w, sync.OnceValues(func() (map[string]control.FeedState, error) { return ledger.Feeds(ctx) })}
}

// Complete reads a partial project again, with its stores. It gives any other as it is.
func Complete(ctx context.Context, p *project.Project, s *stores.Stores) (*project.Project, error) {
	if !p.Partial() {
		return p, nil
	}
	return project.LoadWith(p.Dir, NewDescriber(ctx, s.Warehouse.Reader(), s.Control))
}

func (d describer) Tables(model *project.Feed) (certain, inDoubt []string, err error) {
	states, err := d.states()
	if built := states[model.Name].Snapshot.Built; err != nil {
		return nil, nil, err
	} else if built != nil && built.Query == queryDigest(model) {
		return slices.Collect(maps.Keys(built.Inputs)), nil, nil
	}
	tree, err := Parse(d.ctx, d.warehouse, model)
	if err != nil {
		return nil, nil, err
	}
	if name := tree.Volatile(); name != "" {
		return nil, nil, project.Fault(model.Model.LineOf(name), "model.volatile", "name", name)
	}
	certain, inDoubt = tree.Tables()
	// A name with its database would be read as it is now, and not as of the build's snapshot.
	for _, name := range slices.Concat(certain, inDoubt) {
		if bare, qualified := strings.CutPrefix(name, d.warehouse.Published+"."); qualified {
			return nil, nil, project.Fault(model.Model.LineOf(name), "model.name_qualified", "name", name, "bare", bare)
		}
	}
	return certain, inDoubt, nil
}

// Parse gives ClickHouse's parse of a model's query. It refuses one that could read anything but published rows.
func Parse(ctx context.Context, w warehouse.Reader, model *project.Feed) (*querytree.Node, error) {
	query, ctx := textOf(model), forQuery(ctx)
	if err := w.Guard(ctx, query); err != nil {
		return nil, inQuery(model, err)
	}
	var lines []string
	err := w.Each(ctx, querytree.Explain("SELECT * FROM "+enclosed(model)), nil, func(row warehouse.Row) error {
		lines = append(lines, "")
		return row.Scan(&lines[len(lines)-1])
	})
	if _, refused := errors.AsType[*warehouse.Error](err); refused {
		return nil, project.Fault(firstLine(model), "model.not_a_select")
	}
	return querytree.Parse(lines), err
}

func (d describer) Columns(model *project.Feed) (fields []*project.Field, err error) {
	states, err := d.states()
	if built := states[model.Name].Snapshot.Built; err != nil {
		return nil, err
	} else if built != nil && built.Columns == columnsDigest(model) {
		for _, field := range built.Fields {
			fields = append(fields, &field)
		}
		return fields, nil
	}
	var described export.Table
	query := over(model, func(input *project.Feed) string { return feedtable.NoRows(definitionOf(input)) })
	if err := d.warehouse.Select(forQuery(d.ctx), "DESCRIBE ("+query+")", nil, &described); err != nil {
		return nil, inQuery(model, err)
	}
	for _, row := range described.Rows {
		if name := row[0].Text; name == feedtable.LoadedAt || strings.HasSuffix(name, "."+feedtable.LoadedAt) { // `*` brings it along
			continue
		}
		field, storable := fieldOf(row[0].Text, row[1].Text)
		if !storable {
			return nil, project.Fault(model.Model.LineOf(field.Name), "model.type_unstorable", "column", field.Name, "type", row[1].Text)
		}
		fields = append(fields, field)
	}
	if fields == nil || len(fields) > project.MaxColumns {
		return nil, project.Fault(firstLine(model), "feed.columns_out_of_range", "limit", project.MaxColumns)
	}
	return fields, nil
}

func definitionOf(input *project.Feed) string {
	return feedtable.Tables{Feed: input}.PublishedDefinition()
}

func digest(parts ...string) string {
	return fmt.Sprintf("%.12x", sha256.Sum256(fmt.Appendf(nil, "%q", parts)))
}

func queryDigest(model *project.Feed) string { return digest(model.Model.Query.Text) }

func columnsDigest(model *project.Feed) string {
	parts := []string{model.Model.Query.Text, model.Time}
	for _, input := range model.Inputs() {
		parts = append(parts, input.Name, definitionOf(input))
	}
	return digest(parts...)
}

// definitionDigest changes when the same rows of the inputs may give other rows, or pass other checks.
func definitionDigest(model *project.Feed) string {
	parts, named := []string{model.Version(), model.Zone.String()}, model.Model.Query.Names()
	for _, input := range model.Inputs() {
		for _, field := range input.Fields {
			if field.Masked() || slices.Contains(named, field.Name) {
				parts = append(parts, input.Name, field.Name, field.TypeText(), string(field.Mask.Kind))
			}
		}
	}
	return digest(parts...)
}

var (
	syntaxError = regexp.MustCompile(`Syntax error.*?: failed at position \d+ \((.*?)\)(?: \(line (\d+), col \d+\))?`)
	culprit     = regexp.MustCompile("[`'\"]([^`'\"\\s]+)[`'\"]|function (\\w+)|^(\\w+\\.\\w+) ")
)

// inQuery places ClickHouse's or the guard's refusal at the line that it names, or at which the first name in it stands.
func inQuery(model *project.Feed, err error) error {
	at := firstLine(model)
	if refusal, is := errors.AsType[*warehouse.Error](err); is {
		if found := syntaxError.FindStringSubmatch(refusal.Message); found != nil {
			line, _ := strconv.Atoi(found[2]) // a query of one line has none
			at.Line = cmp.Or(line, at.Line)
			return project.Fault(at, "model.syntax", "text", found[1])
		}
		reason, _, _ := strings.Cut(refusal.Message, ". In query ")
		err = message.Error("expression.refused", "reason", reason)
	} else if _, is := errors.AsType[sqlguard.Refusal](err); !is {
		return err
	}
	for _, found := range culprit.FindAllStringSubmatch(err.Error(), -1) {
		if named := model.Model.LineOf(strings.Join(found[1:], "")); named.Line > 0 {
			return &project.Error{At: named, Cause: err}
		}
	}
	return &project.Error{At: at, Cause: err}
}

func firstLine(model *project.Feed) project.Position {
	return project.Position{File: model.Model.Query.At.File, Line: 1}
}
