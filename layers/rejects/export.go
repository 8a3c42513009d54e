package rejects

import (
	"cmp"
	"context"
	"fmt"
	"golang.org/x/text/language"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/decant-etl/decant/ingest"
	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

const (
	// HeadingID heads the column by which a corrected row finds its reject.
	HeadingID = "_id"
	// HeadingVersion heads the version of the reject that was exported, against which a person's changes are found.
	HeadingVersion = "_version"
	// InDW is the id of a row that is only there to compare with.
	InDW = "in DW"
	// splitByMissing splits an export by the first required value that each row lacks.
	splitByMissing = "missing"
)

// Export says how rejects are written for people to correct.
type Export struct {
	// Path ends in .xlsx or .csv. With SplitBy, each value is added to its name.
	Path string
	// SplitBy is a declared or looked-up column, or "missing".
	SplitBy string
	// Due is zero for a week after each row's load.
	Due time.Time
	// Language is that of the reasons, and of the headings that Replay does not read. It is the project's unless it is set.
	Language language.Tag

	// sheetRows lets tests fill a sheet.
	sheetRows int
}

// ExportedFile is one file of an export.
type ExportedFile struct {
	Path string
	Rows int64
	// Due is the earliest of its due dates.
	Due time.Time
}

// Export writes the rejects that a filter keeps as files that Replay reads back, with a sheet for each class.
func (rd Reader) Export(ctx context.Context, feed *project.Feed, filter Filter, to Export) ([]ExportedFile, error) {
	if format := export.FormatOf(to.Path); format != "xlsx" && format != "csv" {
		return nil, project.Usage("correction.path_invalid", "file", filepath.Base(to.Path))
	}
	params := warehouse.Params{}
	from, err := rd.rejectsToExport(ctx, feed, filter.ToChange(), to.SplitBy, params)
	if err != nil {
		return nil, err
	}
	to.Language = cmp.Or(to.Language, rd.feeds.Project.Language())
	w := &worksheets{feed: feed, Export: to, labels: map[string]map[string]string{}}
	for _, column := range feed.Columns {
		if w.labels[column.Name], err = rd.feeds.AllLabels(ctx, rd.feeds.Project.LabelsOf(feed, column.Name)); err != nil {
			return nil, err
		}
	}
	defer func() { w.book.Abandon() }()
	if from != "" {
		order := fmt.Sprintf("_group, indexOf([%s], toString(class)), %s", warehouse.List(feedtable.Classes, warehouse.Text), bySource)
		err = rd.visitRejects(ctx, feed, rejectQuery{from: from, order: order, params: params}, w.add)
	}
	if err == nil && w.book == nil && to.SplitBy == "" {
		err = w.start("")
	}
	if err == nil && w.book != nil {
		err = w.book.Save()
	}
	return w.files, err
}

// rejectsToExport is rejectsOf with each reject's group, and with the row that it repeats.
func (rd Reader) rejectsToExport(ctx context.Context, feed *project.Feed, filter Filter, splitBy string, params warehouse.Params) (string, error) {
	t := feedtable.Of(rd.feeds.Warehouse.Databases, feed)
	splits := feedtable.ColumnNames(feed)
	for _, field := range t.LookedUp() {
		splits = append(splits, field.Name)
	}
	group := "''"
	if feed.Declares(splitBy) {
		group = fmt.Sprintf("trimBoth(%s)", t.ShownCell(splitBy))
	} else if slices.Contains(splits, splitBy) {
		group = fmt.Sprintf("trimBoth(found[%s])", warehouse.Text(splitBy))
	} else if splitBy == splitByMissing {
		group = "arrayFirst(p -> p.2 = 'required', problems).1"
	} else if splitBy != "" {
		return "", project.AsUsage(project.UnknownName("noun.column_to_split_by", splitBy, append(splits, splitByMissing)))
	}
	contents, err := rd.feeds.Published(ctx, feed)
	if err != nil {
		return "", err
	}
	from, err := rd.rejectsOf(ctx, feed, filter, params)
	if err != nil || from == "" {
		return "", err
	}
	repeating := fmt.Sprintf("class IN ('%s', '%s')", feedtable.ClassConflict, feedtable.ClassDuplicate)
	inScope, err := feedtable.RowsInScope(feed, filter.Scope, params)
	if err != nil {
		return "", err
	}
	keys := fmt.Sprintf("%s AND _key IN (SELECT _key FROM (%s) WHERE %s)", contents.Tables.LiveKeys(contents.Snapshot), from, repeating)
	cells := warehouse.List(feed.Columns, func(c *project.Column) string { return warehouse.Text(c.Name) + ", " + ingest.Spelling(feed, &c.Field) })
	return fmt.Sprintf(`SELECT _rejects.* REPLACE (%s AS _group, mapFilter((_name, _text) -> %s, _cells) AS _repeats)
		FROM (%s) AS _rejects LEFT ANY JOIN (
			SELECT _key AS _taken, map(%s) AS _cells FROM %s AS _rows INNER JOIN (%s) AS _keys ON _rows._attempt = _keys._attempt AND _rows._row = _keys._row WHERE %s
		) AS _twins ON _key = _taken`, group, repeating, from, cells, contents.Tables.From(t.Rows), keys, inScope), nil
}

// worksheets writes rejects that come in the order of their groups and classes.
type worksheets struct {
	Export
	feed  *project.Feed
	files []ExportedFile
	book  *export.Worklist
	group string
	// labels has the words for the codes of those columns that have some. Each gets a column of them after it.
	labels map[string]map[string]string
}

var unsafeInName = regexp.MustCompile(`[^\pL\pN_-]+`)

func (w *worksheets) start(group string) (err error) {
	if w.book != nil {
		if err := w.book.Save(); err != nil {
			return err
		}
	}
	path, extension := w.Path, filepath.Ext(w.Path)
	if w.SplitBy != "" {
		stem := fmt.Sprintf("%s-%.40s", strings.TrimSuffix(w.Path, extension), cmp.Or(unsafeInName.ReplaceAllString(group, "_"), "other"))
		path = stem + extension
		for n := 2; slices.ContainsFunc(w.files, func(file ExportedFile) bool { return strings.EqualFold(file.Path, path) }); n++ {
			path = fmt.Sprintf("%s-%d%s", stem, n, extension)
		}
	}
	w.group, w.files = group, append(w.files, ExportedFile{Path: path})
	own := func(name string) string { return "_" + message.Heading(name, w.Language) }
	headings := []string{HeadingID, own("reason"), message.New("correction.due_heading").In(w.Language)}
	for _, column := range w.feed.Columns {
		if headings = append(headings, column.Name); w.labels[column.Name] != nil {
			headings = append(headings, "_"+column.Name+own("label"))
		}
	}
	headings = append(headings, own("class"), own("source"), own("line"), feedtable.RawValue, HeadingVersion)
	w.book, err = export.NewWorklist(path, export.Columns(headings...), cmp.Or(w.sheetRows, export.SheetRows))
	return err
}

func (w *worksheets) add(r *Reject) error {
	if w.book == nil || r.group != w.group {
		if err := w.start(r.group); err != nil {
			return err
		}
	}
	due := cmp.Or(w.Due, DueDate(r.LoadedAt.In(w.feed.Zone)))
	file := &w.files[len(w.files)-1]
	if file.Rows++; file.Rows == 1 || due.Before(file.Due) {
		file.Due = due
	}
	row, places := w.cells(r.ID, r.ReasonIn(w.Language), due.Format(time.DateOnly), r.Values)
	marked := map[int]bool{}
	for i, column := range w.feed.Columns {
		marked[places[i]] = slices.ContainsFunc(r.Problems, func(p Problem) bool {
			return slices.Contains(strings.Split(p.Column, ", "), column.Name)
		}) || r.Class == feedtable.ClassMalformed
	}
	class := r.Class
	if w.Language != language.English {
		class = message.Term(class, w.Language)
	}
	const rawCharacters = 10000 // it is only there to copy from, and a cell cannot hold every record
	raw := fmt.Sprintf("%.*s", rawCharacters, r.Values[feedtable.RawValue])
	err := w.book.Task(class, append(row, export.Text(class), export.Text(r.Source), export.Int(r.Line), export.Text(raw), VersionCell(r.Version)), marked)
	if err != nil || len(r.repeats) == 0 {
		return err
	}
	row, _ = w.cells(InDW, message.New("correction.repeated_row").In(w.Language), "", r.repeats)
	return w.book.Aside(append(row, make([]export.Value, 5)...))
}

// VersionCell is no number, so that no spreadsheet formats it.
func VersionCell(version uint32) export.Value { return export.Text(fmt.Sprint("v", version)) }

// cells begins a row, and says where it has each of the feed's columns.
func (w *worksheets) cells(id, reason, due string, values map[string]string) (row []export.Value, places []int) {
	row = []export.Value{export.Text(id), export.Text(reason), export.Text(due)}
	for _, column := range w.feed.Columns {
		places, row = append(places, len(row)), append(row, export.Text(values[column.Name]))
		if labels := w.labels[column.Name]; labels != nil {
			row = append(row, export.Text(labels[strings.TrimSpace(values[column.Name])]))
		}
	}
	return row, places
}
