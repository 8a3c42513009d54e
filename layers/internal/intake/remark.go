package intake

import (
	"slices"
	"sync"

	"github.com/decant-etl/decant/internal/base/message"
)

// Remarks has what the last look at each feed's files found worth saying, so that a poll says only what is new.
type Remarks struct{ byFeed sync.Map }

// remark notifies of a state of the files, unless the last run found it too and nobody has asked.
func (in *intake) remark(code message.Code, args ...any) {
	text := message.Text(code, args...)
	stored, _ := in.remarks.byFeed.Load(in.feed.Name)
	last, _ := stored.([]string)
	in.remarked = append(in.remarked, text)
	if _, repeated := slices.BinarySearch(last, text); in.asked || !repeated {
		in.locked.Report(text)
	}
}

func (in *intake) keepRemarks() {
	slices.Sort(in.remarked)
	in.remarks.byFeed.Store(in.feed.Name, in.remarked)
}
