package kpi

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// split asks one question for each of some sets of a dimension's values, in the statements of one.
type split struct {
	dimension *project.Dimension
	sets      [][]string
	// cells has what the statements gave for each set.
	cells [][]cell
}

// cell is a statement's row, without the number of its set.
type cell struct {
	family *family
	level  int
	values []export.Value
}

// QueryEach gives, for each set of a dimension's values, what Query gives with that set as its scope.
func (e *Engine) QueryEach(ctx context.Context, k *project.KPI, request Request, dimension string, sets [][]string) (answers []*Answer, err error) {
	by, err := k.Dimension(dimension)
	if err != nil || len(sets) == 0 {
		return nil, err
	}
	request.split = &split{dimension: by, sets: sets}
	res, r, err := e.read(ctx, k, request)
	if half := len(sets) / 2; errors.Is(err, errTooLarge) && half == 0 {
		request.split, request.Scope = nil, map[string][]string{dimension: sets[0]}
		answer, err := e.Query(ctx, k, request)
		return []*Answer{answer}, err
	} else if errors.Is(err, errTooLarge) {
		first, err := e.QueryEach(ctx, k, request, dimension, sets[:half])
		if err == nil {
			answers, err = e.QueryEach(ctx, k, request, dimension, sets[half:])
		}
		return append(first, answers...), err
	}
	for i := 0; i < len(sets) && err == nil; i++ {
		var own *result
		if own, err = res.ofSet(i); err == nil {
			if answers = append(answers, r.answerOf(own)); dimension == project.BranchColumn {
				answers[i].Basis.Only(sets[i])
			}
		}
	}
	return answers, err
}

// numbered repeats each row of a query for every set that has its value, with that set's number as _set.
func (s *split) numbered(rows string, feed *project.Feed) string {
	var members []string
	var places []int
	for i, set := range s.sets {
		members, places = append(members, set...), append(places, slices.Repeat([]int{i}, len(set))...)
	}
	return fmt.Sprintf(`(SELECT * EXCEPT (_in_set) FROM %s AS _all INNER JOIN (SELECT _in_set, _set FROM system.one
  ARRAY JOIN arrayMap(_text -> accurateCastOrNull(_text, %s), [%s]) AS _in_set, %s AS _set) AS _sets ON %s = _in_set)`,
		rows, warehouse.Text(warehouse.BaseType(s.dimension.Field, feed.Zone)), listEach(members, warehouse.Text), numbers(places, "UInt32"), warehouse.Name(s.dimension.Name))
}

func (s *split) keep(f *family, level int, values []export.Value) error {
	set, err := strconv.Atoi(values[0].Text)
	if err == nil {
		s.cells[set] = append(s.cells[set], cell{f, level, slices.Clone(values[1:])})
	}
	return err
}

// rollsSplit tells whether each set has a tree of its own.
func (q *query) rollsSplit() bool { return q.split != nil && q.split.dimension == q.rolled }

// ofSet makes the result of one set.
func (res *result) ofSet(set int) (*result, error) {
	q, own := res.query, *res
	own.groups, own.families = map[string]*group{}, make([]*family, len(res.families))
	for i, f := range res.families {
		fresh := *f
		fresh.found = make([]map[*group][]export.Value, len(f.found))
		own.families[i] = &fresh
	}
	members, rolled := map[string]bool{}, slices.Index(q.by, q.rolled)
	if q.rollsSplit() {
		own.tree = res.tree.Only(q.split.sets[set])
		for _, member := range q.split.sets[set] {
			members[member] = q.Depth == 0 || q.Depth == len(own.tree.Line(member))
		}
	}
	for _, c := range q.split.cells[set] {
		if q.rollsSplit() && rolled < c.level && !members[c.values[1+rolled].Text] {
			continue
		} else if err := own.file(own.families[slices.Index(res.families, c.family)], c.level, c.values); err != nil {
			return nil, err
		}
	}
	periods, err := own.makeRows()
	own.rankRows(periods)
	own.rows = q.ordered(periods)
	return &own, err
}
