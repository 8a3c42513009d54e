package layers_test

import (
	"fmt"
	"testing"

	"gotest.tools/v3/assert"

	"github.com/decant-etl/decant/internal/app/apptest"
	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/testenv"
)

func TestARunOfManyFeedsKeepsTheirOrderAndRecoversEach(t *testing.T) {
	const feeds = 10
	s, files := apptest.NewShop(t, ""), testenv.Files{}
	for n := range feeds {
		files[fmt.Sprintf("feeds/f%d.yaml", n)] = fmt.Sprintf("source: {files: f%d/*.csv}\ncolumns: [{name: id, type: int}]\nkey: id", n)
		files[fmt.Sprintf("f%d/1.csv", n)] = "id\n1\n"
	}
	files["feeds/f1.yaml"] += "\nlookups: [{feed: f0, match: id}]"
	s.Change(files)
	run := func() (loaded []string) {
		batches, err := s.Loader.Run(t.Context())
		assert.NilError(t, err)
		for i, batch := range batches {
			assert.Equal(t, batch.Status, control.Published, batch.Reason)
			assert.Assert(t, i == 0 || batch.ID > batches[i-1].ID)
			loaded = append(loaded, fmt.Sprint(batch.Feed, ":", batch.Counts.Loaded))
		}
		return loaded
	}
	assert.DeepEqual(t, run(), []string{"tills:2", "f0:1", "f1:1", "f2:1", "f3:1", "f4:1", "f5:1", "f6:1", "f7:1", "f8:1", "f9:1"})

	// One view is lost before the run lists the tables. Afterwards, another holder of the last feed's lock leaves a table behind.
	w := s.Stores.Warehouse
	assert.NilError(t, w.Exec(t.Context(), "DROP VIEW f5"))
	s.Folder.Write(testenv.Files{"f0/2.csv": "id\n2\n", "f1/2.csv": "id\n2\n"})
	left := fmt.Sprintf("%s.`f9@0@left`", w.STG)
	s.OnStep(func(step string) {
		if step == "attach f0" {
			assert.Check(t, s.Loader.Feeds.Recover(t.Context(), s.Project.Feeds[feeds]))
			assert.Check(t, w.Exec(t.Context(), "CREATE TABLE "+left+" (n UInt8) ENGINE = Memory"))
		}
	})
	assert.DeepEqual(t, run(), []string{"f0:1", "f1:1"})
	var counts export.Table
	assert.NilError(t, s.Loader.Rows.Select(t.Context(), "SELECT count() FROM f5", &counts))
	assert.DeepEqual(t, apptest.Lines(&counts), []string{"1"})
	_, err := w.Count(t.Context(), left)
	assert.ErrorContains(t, err, "f9@0@left")
}
