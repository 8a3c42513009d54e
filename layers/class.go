package layers

import "github.com/decant-etl/decant/ingest"

// verdict is what is to become of a row that is not simply loaded. The lowest that applies wins.
type verdict uint8

const (
	malformed  = verdict(ingest.Malformed)
	incomplete = verdict(ingest.Incomplete)
	mistyped   = verdict(ingest.Invalid)
)

const (
	filtered verdict = iota + mistyped + 1
	ruleFailed
	unmatched
	conflict
	// duplicate is the last verdict that sends a row to ODS_ERR.
	duplicate
	unchanged
	// updates is a row that is loaded in place of an older one.
	updates
)

// The classes of reject that do not count as rejected, and those that the gate or a replay looks for.
const (
	classFiltered  = "filtered"
	classDuplicate = "duplicate"
	classConflict  = "conflict"
	classMalformed = "malformed"
	classUnmatched = "unmatched"
)

// countsAsRejected is SQL that tells that of a row of ODS_ERR.
const countsAsRejected = "class NOT IN ('" + classFiltered + "', '" + classDuplicate + "')"

// Rejected stands in a filter for every class that counts as rejected.
const Rejected = "rejected"

// classes has the class of each verdict from malformed to duplicate.
var classes = []string{classMalformed, "incomplete", "invalid", classFiltered, "invalid", classUnmatched, classConflict, classDuplicate}
