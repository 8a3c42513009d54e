package model_test

import (
	"testing"

	"gotest.tools/v3/assert"

	"github.com/decant-etl/decant/internal/testenv"
)

func TestWithoutItsStoresAProjectStillHasTheStreamThatLooksAModelUp(t *testing.T) {
	p := testenv.New(t, testenv.Files{
		"models/limits.sql":  "SELECT 'D1' AS device, 5 AS most",
		"models/limits.yaml": "key: device",
		"feeds/readings.yaml": `source: {push: true}
columns: [{name: device, type: string}, {name: value, type: int}]
lookups: [{feed: limits, match: device, take: most}]
derive: [{name: over, type: bool, sql: value > most}]
index: [most]`,
		"kpis/limits.yaml": "feed: limits\nmeasures: [{name: most, max: most}]",
	}).Load()
	readings, err := p.Feed("readings")
	assert.NilError(t, err)
	assert.Assert(t, p.Partial() && readings.Source.Live() && readings.Source.Every > 0)
}
