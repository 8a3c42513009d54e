package layers

import (
	"fmt"
	"slices"
	"sync"
)

// remarks has what the last look at each feed's files found worth saying, so that a poll says only what is new.
type remarks struct {
	mu     sync.Mutex
	byFeed map[string][]string
}

// remark notifies of a state of the files, unless the last run found it too and nobody has asked.
func (in *intake) remark(format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	in.remarks.mu.Lock()
	_, repeated := slices.BinarySearch(in.remarks.byFeed[in.feed.Name], text)
	in.remarks.mu.Unlock()
	in.remarked = append(in.remarked, text)
	if in.asked || !repeated {
		in.notify(in.feed, "%s", text)
	}
}

func (in *intake) keepRemarks() {
	slices.Sort(in.remarked)
	in.remarks.mu.Lock()
	defer in.remarks.mu.Unlock()
	in.remarks.byFeed[in.feed.Name] = in.remarked
}
