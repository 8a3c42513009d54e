package intake

import (
	"reflect"
	"strings"
	"testing"

	"gotest.tools/v3/assert"

	"github.com/decant-etl/decant/ingest/database"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/testenv"
)

func TestEachKindOfSourceServesItsOwnRequests(t *testing.T) {
	const columns = "\ncolumns: [{name: id, type: int}]\nkey: id"
	p := testenv.New(t, testenv.Files{
		project.File:               "connections: {db: {url: 'sqlite:shop.db'}, bus: {url: 'kafka://localhost:9092'}, site: {url: 'https://localhost'}}\nbranches: {names: [east]}",
		"feeds/files.yaml":         "source: {files: '*.csv'}" + columns,
		"feeds/table.yaml":         "source: {connection: db, table: orders}" + columns,
		"feeds/topic.yaml":         "source: {connection: bus, topic: orders}" + columns,
		"feeds/api.yaml":           "source: {connection: site, api: /orders}" + columns,
		"feeds/posted.yaml":        "source: {push: true}" + columns,
		"feeds/gathered.yaml":      "source: {branches: all}" + columns,
		"dictionaries/inline.yaml": "rows: [[1]]" + columns,
	}).Load()
	requests := []Request{{}, {Paths: []string{"a.csv"}}, {Anew: true}, {Span: &database.Span{}}, {SkipLost: true}, {Repair: &Damage{}}}
	for name, want := range map[string]string{
		"files":    "file file - - - file",
		"table":    "table file table table - table",
		"topic":    "pulled file pulled - pulled file",
		"api":      "pulled file pulled - - file",
		"posted":   "spool file - - - file",
		"gathered": "branch file - - - file",
		"inline":   "made file - - - file",
	} {
		feed, err := p.Feed(name)
		assert.NilError(t, err)
		kinds := make([]string, len(requests))
		for i, request := range requests {
			kinds[i] = "-"
			if source, err := sourceOf(p, feed, request); err == nil {
				kinds[i] = strings.TrimSuffix(reflect.TypeOf(source).Name(), "Source")
			}
		}
		assert.Check(t, strings.Join(kinds, " ") == want, "%s: %q", name, kinds)
	}
}
