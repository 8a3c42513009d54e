package transform

import (
	"fmt"

	"github.com/decant-etl/decant/ingest"
)

// TagPart is one word of the tag that a row from ODS_ERR or DW has in ODS_TMP.
// It prints as SQL for that word, which is empty where it does not apply.
type TagPart int

const (
	TagOriginRow TagPart = iota + 1
	// TagParentRow is the row's number where it was last.
	TagParentRow
	// TagID is a reject's id.
	TagID
	// TagMaskedKey and TagMaskedHash are the hashes of a row whose clear values are gone.
	TagMaskedKey
	TagMaskedHash
	// TagDigest tells whether a row from DW comes out as it went in.
	TagDigest
	// TagCorrected lists the numbers of the columns that a person changed, from 1.
	TagCorrected
	// TagHidden lists in the same way the cells that were hidden in the reject, and stay so.
	TagHidden
)

func (part TagPart) String() string {
	return fmt.Sprintf("splitByChar(' ', _received[%d])[%d]", ingest.TagKey, int(part))
}

// CorrectedBy is the key of the mark of a file of corrections in a closure's corrected row.
const CorrectedBy = "_by"
