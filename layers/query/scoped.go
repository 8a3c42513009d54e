package query

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/project/usersql"
	"github.com/decant-etl/decant/internal/store/querytree"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// Statement is a user's query that can be run over a part of the rows. Each table that it reads is filtered
// before the query sees it, so no sum, rank or subquery takes in any other row.
type Statement struct {
	// Reads has the feed behind each table, a KPI's view included.
	Reads []*project.Feed
	// Limit is the most rows that a result may have.
	Limit int

	reader Reader
	text   string
	tables []table
}

// table is a published view, by its name.
type table struct {
	name    string
	feed    *project.Feed
	columns []string
}

// Prepare checks a query, and finds its tables.
func (r Reader) Prepare(ctx context.Context, query string) (*Statement, error) {
	p, w := r.Feeds.Project, r.Feeds.Warehouse
	s := &Statement{reader: r, text: strings.TrimRight(query, "; \t\r\n"), Limit: int(p.MaxAnswerRows)}
	query, err := r.runnable(ctx, s.text)
	if err != nil {
		return nil, err
	}
	var explained export.Table
	if err := w.Select(ctx, querytree.Explain("SELECT * FROM ("+query+"\n)"), nil, &explained); err != nil {
		return nil, err
	}
	var lines []string
	for _, row := range explained.Rows {
		lines = append(lines, row[0].Text)
	}
	tree, published := querytree.Parse(lines), tablesOf(p)
	for node := range tree.All() {
		if _, shadows := published[node.Name]; shadows && (node.Kind == "QUERY" || node.Kind == "UNION") {
			return nil, project.Usage("sql.name_shadowed", "name", node.Name)
		}
	}
	certain, inDoubt := tree.Tables()
	for i, name := range slices.Concat(certain, inDoubt) {
		if t, known := published[name]; known {
			s.tables, s.Reads = append(s.tables, t), append(s.Reads, t.feed)
		} else if bare, qualified := strings.CutPrefix(name, w.Published+"."); qualified {
			return nil, project.Usage("sql.name_qualified", "name", name, "bare", bare)
		} else if i < len(certain) {
			return nil, project.AsUsage(project.UnknownName("noun.table", name, slices.Sorted(maps.Keys(published))))
		}
	}
	return s, nil
}

func tablesOf(p *project.Project) map[string]table {
	tables := map[string]table{}
	for _, feed := range p.Feeds {
		t := table{name: feed.Name, feed: feed}
		for _, field := range feed.Fields {
			t.columns = append(t.columns, field.Name)
		}
		tables[t.name] = t
	}
	for _, k := range p.KPIs {
		t := table{name: k.View(), feed: k.Feed}
		for _, dimension := range k.Dimensions {
			t.columns = append(t.columns, dimension.Name)
		}
		tables[t.name] = t
	}
	return tables
}

// Fits refuses a column by which not all of the query's rows can be filtered. A dictionary that lacks it is read whole.
func (s *Statement) Fits(column string) error {
	for _, t := range s.tables {
		if !slices.Contains(t.columns, column) && (!t.feed.Dictionary || t.name != t.feed.Name) {
			return project.Usage("report.for_each_no_column", "feed", t.name, "column", column)
		}
	}
	return nil
}

// Within runs the query over the rows that have one of the given values in each column.
func (s *Statement) Within(ctx context.Context, scope map[string][]string) (*export.Table, error) {
	ctx, err := s.reader.AsDefined(ctx, s.Reads...)
	if err != nil {
		return nil, err
	}
	return s.run(ctx, s.text, "*", scope, s.Limit)
}

func (s *Statement) run(ctx context.Context, query, columns string, scope map[string][]string, limit int) (*export.Table, error) {
	conditions := map[string][]string{}
	for column, values := range scope {
		if err := s.Fits(column); err != nil {
			return nil, err
		}
		condition := "false"
		if len(values) > 0 {
			condition = fmt.Sprintf("toString(%s) IN (%s)", warehouse.Name(column), warehouse.List(values, warehouse.Text))
		}
		for _, t := range s.tables {
			if slices.Contains(t.columns, column) {
				conditions[t.name] = append(conditions[t.name], condition)
			}
		}
	}
	for name, all := range conditions {
		ctx = warehouse.Narrowed(ctx, warehouse.Table{Database: s.reader.Feeds.Warehouse.Published, Name: name}, columns, strings.Join(all, " AND "))
	}
	result := &limited{limit: limit}
	return &result.Table, s.reader.Users.SelectForUser(ctx, usersql.Runnable(query), asWritten{result, query})
}

type limited struct {
	export.Table
	limit int
}

func (l *limited) Row(values []export.Value) error {
	if len(l.Rows) == l.limit {
		return project.Usage("sql.too_many_rows", "limit", l.limit)
	}
	return l.Table.Row(values)
}

// Each is Within for each of some sets of one column's values.
func (s *Statement) Each(ctx context.Context, column string, sets [][]string) ([]*export.Table, error) {
	ctx, err := s.reader.AsDefined(ctx, s.Reads...)
	if err != nil {
		return nil, err
	}
	results, err := s.atOnce(ctx, column, sets)
	_, refused := errors.AsType[*warehouse.Error](err) // as it is if the query has an aggregate
	if _, tooLarge := errors.AsType[project.UsageError](err); results != nil || err != nil && !refused && !tooLarge {
		return results, err
	}
	results = make([]*export.Table, len(sets))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(min(runtime.NumCPU(), 4))
	for i, set := range sets {
		group.Go(func() (err error) {
			results[i], err = s.run(ctx, s.text, "*", map[string][]string{column: set}, s.Limit)
			return err
		})
	}
	return results, group.Wait()
}

// atOnce runs a query that only picks and sorts one table's rows a single time, and deals its rows out. It gives nil for any other.
func (s *Statement) atOnce(ctx context.Context, column string, sets [][]string) ([]*export.Table, error) {
	const owner = "_owner"
	query, limit, ok := usersql.WithColumn(s.text, owner+" AS _owner_last")
	if !ok || len(s.tables) != 1 || !slices.Contains(s.tables[0].columns, column) {
		return nil, nil
	} else if limit >= 0 {
		query += fmt.Sprintf("LIMIT %d BY %s", limit, owner)
	}
	takers := map[string][]int{}
	for i, set := range sets {
		for _, value := range set {
			takers[value] = append(takers[value], i)
		}
	}
	all, err := s.run(ctx, query, fmt.Sprintf("*, toString(%s) AS %s", warehouse.Name(column), owner), map[string][]string{column: slices.Sorted(maps.Keys(takers))}, s.Limit)
	if err != nil {
		return nil, err
	}
	last := len(all.Columns) - 1
	columns := all.Columns[:last]
	starred := slices.IndexFunc(columns, func(c export.Column) bool { return c.Name == owner })
	if starred >= 0 {
		columns = slices.Delete(columns, starred, starred+1)
	}
	results := make([]*export.Table, len(sets))
	for i := range results {
		results[i] = &export.Table{Columns: columns}
	}
	for _, row := range all.Rows {
		value := row[last].Text
		if row = row[:last]; starred >= 0 {
			row = slices.Delete(row, starred, starred+1)
		}
		for _, i := range takers[value] {
			if len(results[i].Rows) != limit {
				results[i].Add(row...)
			}
		}
	}
	return results, nil
}
