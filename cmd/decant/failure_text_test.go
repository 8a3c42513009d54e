package main

import "testing"

func TestAFailureThatQuotesHalfACharacterStillEndsItsBatch(t *testing.T) {
	t.Parallel()
	u := newOperator(t, files{
		"feeds/shops.yaml": `source: {files: shops.csv}
columns: [{name: town, type: string}]
derive: [{name: code, type: int, sql: "toInt64(assumeNotNull(substring(town, 1, 1)))"}]`,
		"shops.csv": "town\n杭州\n",
	})
	u.exits(exitFailed, "run").says("Cannot parse string")
	u.does("batches").has("feed status", "shops failed")
}
