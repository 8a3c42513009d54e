package replay

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/decant-etl/decant/ingest"
	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/warehouse"
	"github.com/decant-etl/decant/layers/internal/pipeline"
	"github.com/decant-etl/decant/layers/transform"
)

// replayedRow is a row of ODS_ERR or DW on its way into a new batch.
// A query for such rows has these fields as its columns, in this order.
type replayedRow struct {
	place     control.Place
	originRow uint64
	source    string
	line      int64
	// tag has the parts from TagOriginRow to TagDigest.
	tag   []string
	cells []string
	// shown has a reject's cells as they show now.
	shown []string
	// total is set for a reject that is a row of totals.
	total bool
	// For a row that came back, these are its cells as they were exported and as they came back,
	// and the columns that were corrected from elsewhere since the export.
	exported, edited, overtaken []string
}

func (r *replayedRow) part(part transform.TagPart) *string { return &r.tag[part-1] }

// successorsOf makes an input for each file that has rows in a query.
func (rp Replayer) successorsOf(ctx context.Context, rows string) ([]*control.File, error) {
	var places []control.Place
	err := rp.Locked.Warehouse.Each(ctx, fmt.Sprintf("SELECT DISTINCT _attempt, _file FROM (%s)", rows), nil, func(row warehouse.Row) error {
		places = append(places, control.Place{})
		return row.Scan(&places[len(places)-1].Attempt, &places[len(places)-1].File)
	})
	if err != nil {
		return nil, err
	}
	successors, err := rp.Locked.Control.SuccessorFiles(ctx, rp.Locked.Feed.Name, places)
	for _, file := range successors {
		// A file from before the feed was dated has the values of its name.
		if values, unfit := rp.Locked.Feed.Source.ValuesOf(file.Name); file.Details.Delivery.Date == "" && unfit == nil {
			file.Details.Delivery.PathValues = values
		}
	}
	if err == nil && len(successors) != len(places) {
		return nil, message.Error("doctor.unknown_batch")
	}
	return successors, err
}

// request is the making of a batch from rows that the feed has already.
type request struct {
	kind control.Kind
	// rows is a query for replayed rows.
	rows string
	// cameBack is nil unless a person has corrected them.
	cameBack *correctionFile
	// fingerprint names a fix, a mend or a file of corrections.
	fingerprint string
	// unasked and accept are as in a pipeline.Request.
	unasked bool
	accept  func(*control.Batch) bool
	// files and inputs are read before those.
	files  []*control.File
	inputs []ingest.Input
}

// run takes the rows as one batch. Without rows there is no batch.
func (rp Replayer) run(ctx context.Context, r request) ([]*control.Batch, error) {
	p, err := rp.Pipeline.Planner.Plan(ctx, rp.Locked.Feed, r.kind)
	if err != nil {
		return nil, err
	}
	successors, err := rp.successorsOf(ctx, r.rows)
	if err != nil || len(successors)+len(r.files) == 0 {
		return nil, err
	}
	next, stop := iter.Pull2(rp.stream(ctx, r.rows))
	defer stop()
	var ahead *replayedRow
	for _, successor := range successors {
		successor.Lineage.ByHand = successor.Lineage.ByHand || r.cameBack != nil
		// The inputs are read in turn, and share the one query.
		records := func(_ context.Context, emit func(*ingest.Record) error) (err error) {
			for more := true; ; ahead = nil {
				if ahead == nil {
					ahead, err, more = next()
				}
				if err != nil || !more || ahead.place != successor.Lineage.Parent {
					return err
				}
				record, err := ahead.record(rp.Locked.Feed, r.cameBack)
				if err == nil {
					err = emit(record)
				}
				if err != nil {
					return err
				}
			}
		}
		r.files = append(r.files, successor)
		r.inputs = append(r.inputs, ingest.Input{Name: successor.Name, Records: records, CommaAmbiguous: successor.Details.CommaAmbiguous})
	}
	batch := rp.Locked.NewBatch(r.kind, project.Append, r.files...)
	batch.Fingerprint = r.fingerprint
	if rp.Locked.Feed.Load.LatestWins() {
		batch.Mode = project.Merge
	}
	outcome, err := rp.Pipeline.Run(ctx, rp.Locked, batch, p, pipeline.Request{Inputs: r.inputs, Scope: rp.Scope, Lenient: true, Unasked: r.unasked, Accept: r.accept})
	if outcome.OutOfScope {
		err = errors.Join(project.Usage("correction.outside_scope"), err)
	}
	if outcome.Batch == nil {
		return nil, err
	}
	return []*control.Batch{batch}, err
}

func (rp Replayer) stream(ctx context.Context, rows string) iter.Seq2[*replayedRow, error] {
	return func(yield func(*replayedRow, error) bool) {
		for row, err := range rp.Locked.Warehouse.Rows(ctx, fmt.Sprintf("SELECT * FROM (%s) ORDER BY _attempt, _file, _origin_row", rows)) {
			r := &replayedRow{}
			if err == nil {
				err = row.Scan(&r.place.Attempt, &r.place.File, &r.originRow, &r.source, &r.line, &r.tag, &r.cells, &r.shown, &r.total, &r.exported, &r.edited, &r.overtaken)
			}
			if !yield(r, err) || err != nil {
				return
			}
		}
	}
}

func (r *replayedRow) record(feed *project.Feed, cameBack *correctionFile) (*ingest.Record, error) {
	corrected, err := r.correct(feed, cameBack)
	if err != nil {
		return nil, fmt.Errorf("reject %s: %w", *r.part(transform.TagID), err)
	}
	var hidden []string
	for i := range r.shown {
		if number := strconv.Itoa(i + 1); r.hidden(feed, i) && !slices.Contains(corrected, number) {
			hidden = append(hidden, number)
		}
	}
	record := ingest.RecordOf(r.line, r.cells)
	record.Part, record.Stored = r.source, *r.part(transform.TagID) == ""
	record.Total = r.total && len(corrected) == 0 && feed.Source.Totals != project.TotalsNone
	record.Tag, record.Masked = []byte(strings.Join(r.tag, " ")+" "+strings.Join(corrected, ",")+" "+strings.Join(hidden, ",")), *r.part(transform.TagMaskedHash) != ""
	return record, nil
}
