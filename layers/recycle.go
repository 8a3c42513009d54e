package layers

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/decant-etl/decant/ingest"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// recycled is a row of ODS_ERR or DW on its way into a new batch.
// A query for such rows has these fields as its columns, in this order.
type recycled struct {
	place     control.Place
	originRow uint64
	source    string
	line      int64
	// tag has the parts from tagOriginRow to tagDigest.
	tag   []string
	cells []string
	// shown has a reject's cells as they show now.
	shown []string
	// For a row that came back, these are its cells as they were exported and as they came back,
	// and the columns that were corrected from elsewhere since the export.
	exported, edited, overtaken []string
}

func (r *recycled) part(part tagPart) *string { return &r.tag[part-1] }

// heirsOf makes an input for each file that has rows in a query.
func (c *custody) heirsOf(ctx context.Context, rows string) ([]*control.File, error) {
	var places []control.Place
	err := c.warehouse.Each(ctx, fmt.Sprintf("SELECT DISTINCT _attempt, _file FROM (%s)", rows), nil, func(row warehouse.Row) error {
		places = append(places, control.Place{})
		return row.Scan(&places[len(places)-1].Attempt, &places[len(places)-1].File)
	})
	if err != nil {
		return nil, err
	}
	heirs, err := c.control.Heirs(ctx, c.feed.Name, places)
	if err == nil && len(heirs) != len(places) {
		return nil, errors.New("ClickHouse has rows of a batch that the ledger does not list as published; run `decant doctor`")
	}
	return heirs, err
}

// recycling is the making of a batch from rows that the feed has already.
type recycling struct {
	kind control.Kind
	// rows is a query for recycled rows.
	rows string
	// cameBack is nil unless a person has corrected them.
	cameBack *correctionFile
	// fingerprint names a fix, or a file of corrections.
	fingerprint string
	// unasked is as in an order.
	unasked bool
	// files and inputs are read before those.
	files  []*control.File
	inputs []ingest.Input
}

// recycle carries the rows as one batch, which no tolerance holds. Without rows there is no batch.
func (c *custody) recycle(ctx context.Context, r recycling) ([]*control.Batch, error) {
	p, err := c.planFor(ctx, c.feed, r.kind)
	if err != nil {
		return nil, err
	}
	heirs, err := c.heirsOf(ctx, r.rows)
	if err != nil || len(heirs)+len(r.files) == 0 {
		return nil, err
	}
	next, stop := iter.Pull2(c.stream(ctx, r.rows))
	defer stop()
	var ahead *recycled
	for _, heir := range heirs {
		heir.Lineage.ByHand = heir.Lineage.ByHand || r.cameBack != nil
		// The inputs are read in turn, and share the one query.
		records := func(_ context.Context, emit func(*ingest.Record) error) (err error) {
			for more := true; ; ahead = nil {
				if ahead == nil {
					ahead, err, more = next()
				}
				if err != nil || !more || ahead.place != heir.Lineage.Parent {
					return err
				}
				record, err := ahead.record(c.feed, r.cameBack)
				if err == nil {
					err = emit(record)
				}
				if err != nil {
					return err
				}
			}
		}
		r.files = append(r.files, heir)
		r.inputs = append(r.inputs, ingest.Input{Name: heir.Name, Records: records, CommaAmbiguous: heir.Details.CommaAmbiguous})
	}
	batch := c.newBatch(r.kind, p, r.files)
	batch.Mode, batch.Fingerprint = project.Append, r.fingerprint
	if c.feed.Load.LatestWins() {
		batch.Mode = project.Merge
	}
	err = c.carry(ctx, batch, p, order{inputs: r.inputs, lenient: true, unasked: r.unasked})
	if batch.Attempt == 0 {
		return nil, err
	}
	return []*control.Batch{batch}, err
}

var errEnough = errors.New("no more rows are wanted")

func (c *custody) stream(ctx context.Context, rows string) iter.Seq2[*recycled, error] {
	return func(yield func(*recycled, error) bool) {
		err := c.warehouse.Each(ctx, fmt.Sprintf("SELECT * FROM (%s) ORDER BY _attempt, _file, _origin_row", rows), nil, func(row warehouse.Row) error {
			r := &recycled{}
			if err := row.Scan(&r.place.Attempt, &r.place.File, &r.originRow, &r.source, &r.line, &r.tag, &r.cells, &r.shown, &r.exported, &r.edited, &r.overtaken); err != nil {
				return err
			}
			if !yield(r, nil) {
				return errEnough
			}
			return nil
		})
		if err != nil && !errors.Is(err, errEnough) {
			yield(nil, err)
		}
	}
}

func (r *recycled) record(feed *project.Feed, cameBack *correctionFile) (*ingest.Record, error) {
	corrected, err := r.correct(feed, cameBack)
	if err != nil {
		return nil, fmt.Errorf("reject %s: %w", *r.part(tagID), err)
	}
	var hidden []string
	for i := range r.shown {
		if number := strconv.Itoa(i + 1); r.hidden(feed, i) && !slices.Contains(corrected, number) {
			hidden = append(hidden, number)
		}
	}
	record := recordOf(r.line, r.cells)
	record.Part = r.source
	record.Tag, record.Masked = []byte(strings.Join(r.tag, " ")+" "+strings.Join(corrected, ",")+" "+strings.Join(hidden, ",")), *r.part(tagMaskedHash) != ""
	return record, nil
}
