package transform

import (
	"github.com/decant-etl/decant/ingest"
	"github.com/decant-etl/decant/internal/project"
)

// Verdict is what is to become of a row that is not simply loaded. The lowest that applies wins.
type Verdict uint8

const (
	Malformed  = Verdict(ingest.Malformed)
	Incomplete = Verdict(ingest.Incomplete)
	Mistyped   = Verdict(ingest.Invalid)
	// Filtered is a row of totals, or one that the filter takes.
	Filtered = Verdict(ingest.Total)
)

const (
	RuleFailed Verdict = iota + Filtered + 1
	Unmatched
	Conflict
	// duplicate is the last verdict that sends a row to ODS_ERR.
	Duplicate
	Unchanged
	// updates is a row that is loaded in place of an older one.
	Updates
)

// RuleScope rejects a record with which a sender would overwrite a row outside its scope. It is never retried unchanged.
const RuleScope = "scope"

// GuardsKeys tells whether senders with a scope may change the feed's rows.
func GuardsKeys(feed *project.Feed) bool { return feed.Source.Push && feed.Load.LatestWins() }
