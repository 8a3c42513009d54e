package feedtable

import (
	"github.com/decant-etl/decant/internal/store/control"
)

// The classes of reject that do not count as rejected, and those that the gate or a replay looks for.
const (
	ClassFiltered  = "filtered"
	ClassDuplicate = "duplicate"
	ClassConflict  = "conflict"
	ClassMalformed = "malformed"
	ClassUnmatched = "unmatched"
)

// CountsAsRejected is SQL that tells that of a row of ODS_ERR.
const CountsAsRejected = "class NOT IN ('" + ClassFiltered + "', '" + ClassDuplicate + "')"

// Rejected stands in a filter for every class that counts as rejected.
const Rejected = "rejected"

// Classes lists those of ODS_ERR, one for each verdict that sends a row there.
var Classes = []string{ClassMalformed, "incomplete", "invalid", ClassFiltered, "invalid", ClassUnmatched, ClassConflict, ClassDuplicate}

// The states of a reject.
const (
	StateOpen      = "open"
	StateFixed     = "fixed"
	StateDismissed = "dismissed"
	// StateSuperseded means that the source has since said something newer of the row.
	StateSuperseded = "superseded"
	// StateRetried ends one version of a reject that failed again; the next has the same id.
	StateRetried = "retried"
)

// RawValue is the key of a malformed reject's whole text among its values.
const RawValue = "_raw"

// Fate names one of a batch's counts, other than those of ODS_ERR.
type Fate string

// The fates. Read is Loaded and Unchanged together, and Replaced has the older rows.
const (
	Read      Fate = "read"
	Loaded    Fate = "loaded"
	Unchanged Fate = "unchanged"
	Repaired  Fate = "repaired"
	Replaced  Fate = "replaced"
	Deleted   Fate = "deleted"
	// Differing is no count. It traces the rows of DW that a snapshot did not simply repeat.
	Differing Fate = "differing"
)

// CountsOf counts some rows of one fate or class. Those with a tombstone are "ended".
func CountsOf(fate string, rows int64) control.Counts {
	switch fate {
	case "loaded":
		return control.Counts{Loaded: rows}
	case "unchanged":
		return control.Counts{Unchanged: rows}
	case "updated": // its old row has a tombstone, and is not a deleted one
		return control.Counts{Updated: rows, Deleted: -rows}
	case "ended":
		return control.Counts{Deleted: rows}
	case ClassDuplicate:
		return control.Counts{Duplicate: rows}
	case ClassFiltered:
		return control.Counts{Filtered: rows}
	default:
		return control.Counts{Rejected: rows}
	}
}
