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
	for _, file := range a.batch.Files {
		faults[file.Number] = controlMismatches(file)
		filtered, err := a.filteredTotals(ctx, file.Details.Doubts)
		if err != nil {
			return nil, err
		}
		doubts := slices.DeleteFunc(slices.Clone(file.Details.Doubts), func(d control.Doubt) bool { return slices.Contains(filtered, fmt.Sprint(d.Row)) })
		file.Details.Doubts = doubts[:min(len(doubts), mostDoubts)]
		for _, doubt := range file.Details.Doubts {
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
