package pipeline

import (
	"context"
	"fmt"
	"slices"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// fileFaults gives the reasons to hold each file that its own content or its control file gives.
func (a *attempt) fileFaults(ctx context.Context) (map[uint32][]string, error) {
	faults := map[uint32][]string{}
	changes, err := a.currencyChanges(ctx)
	if err != nil {
		return nil, err
	}
	for _, file := range a.batch.Files {
		faults[file.Number] = controlMismatches(file)
		filtered, err := a.filteredTotals(ctx, file.Details.Doubts)
		if err != nil {
			return nil, err
		}
		doubts := slices.DeleteFunc(slices.Clone(file.Details.Doubts), func(d control.Doubt) bool { return slices.Contains(filtered, fmt.Sprint(d.Row)) })
		file.Details.Doubts = doubts[:min(len(doubts), mostDoubts)]
		for _, doubt := range slices.Concat(file.Details.Doubts, changes[file.Number]) {
			reason := message.Text("gate.file_doubt", "file", file.Name, "doubt", doubt.Reason)
			if a.streaming() {
				a.alert(reason)
			} else {
				faults[file.Number] = append(faults[file.Number], reason)
			}
		}
	}
	return faults, nil
}

// currencyChanges doubts the files whose amounts are marked as another currency than the rows that they will be added to.
func (a *attempt) currencyChanges(ctx context.Context) (map[uint32][]control.Doubt, error) {
	if !slices.ContainsFunc(a.batch.Files, func(file *control.File) bool { return file.Details.Currencies != nil }) {
		return nil, nil
	}
	known, err := a.tx.Locked.Control.LastCurrencies(ctx, a.tx.Feed.Name)
	doubts := map[uint32][]control.Doubt{}
	for _, file := range a.batch.Files {
		for _, found := range file.Details.Currencies {
			if at := slices.IndexFunc(known, func(c control.Currency) bool { return c.Column == found.Column }); at < 0 {
				known = append(known, found)
			} else if known[at].Code != found.Code {
				reason := message.Text("file.currency_changed", "column", found.Column, "currency", found.Code, "earlier", known[at].Code)
				doubts[file.Number] = append(doubts[file.Number], control.Doubt{Reason: reason})
			}
		}
	}
	return doubts, err
}

// mostDoubts keeps a batch's reason short enough to read.
const mostDoubts = 3

// filteredTotals lists those of the doubted rows that the feed's filter takes.
func (a *attempt) filteredTotals(ctx context.Context, doubts []control.Doubt) ([]string, error) {
	if len(doubts) == 0 {
		return nil, nil
	}
	rows := warehouse.List(doubts, func(d control.Doubt) string { return fmt.Sprint(d.Row) })
	return a.tx.Warehouse.Strings(ctx, fmt.Sprintf("SELECT toString(_row) FROM %s WHERE %s", a.sql.Rows("_row IN ("+rows+")"), a.sql.Plan.TakenByFilter()))
}
