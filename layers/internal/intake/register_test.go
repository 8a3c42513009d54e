package intake

import (
	"strings"
	"testing"

	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
)

func TestTheRegisterKnowsAFileByItsContentAndItsNamesHistory(t *testing.T) {
	const (
		merge, reused, hold, replace, add = "merge hold", "merge append", "append hold", "append replace", "append append"
	)
	for _, c := range []struct {
		// history has an entry's name, content and status for each batch, and the source has file now.
		feed, history, file string
		want                fileState
	}{
		{merge, "a A published", "a B", fileNew},
		{merge, "a A published", "a A", fileLoaded},
		{merge, "a A published, a B published", "a A", fileNew},
		{reused, "a A published, a B published", "a A", fileNew},
		{merge, "a A published, a B published, a A published", "a A", fileLoaded},
		{merge, "a A published, a B published, a A held", "a A", fileHeld},
		{merge, "a A published, a B published, a A undone", "a A", fileSetAside},
		{merge, "a A published, a B undone", "a A", fileLoaded},
		{merge, "a A published, a B undone", "a B", fileSetAside},
		{merge, "a A published, b B published", "a A", fileLoaded},
		{merge, "a A published", "copy A", fileCopy},
		{merge, "a A published, b B published", "c A", fileNew},
		{merge, "a A published, b B published", "skipped A", fileCopy},
		{merge, "a A published, b B published, c A held", "c A", fileHeld},
		{merge, "a A published, b B published, c A discarded", "c A", fileSetAside},
		{merge, "a A published, b B published, c A published", "a A", fileLoaded},
		{replace, "a A withdrawn, a B published", "a A", fileNew},
		{replace, "a A withdrawn, a B withdrawn, a A published", "a A", fileLoaded},
		{replace, "a A withdrawn, a B published", "copy A", fileCopyOfWithdrawn},
		{replace, "a A withdrawn, a B published, copy A discarded", "copy A", fileSetAside},
		{replace, "a A published, b B published", "a B", fileChangedToCopy},
		{hold, "a A published, a B published", "a A", fileNew},
		{hold, "a A published, b B published", "c A", fileCopy},
		{add, "a A published, a B published", "a A", fileLoaded},
	} {
		mode, resent, _ := strings.Cut(c.feed, " ")
		var known []*control.File
		var last control.Place
		for i, entry := range strings.Split(c.history, ", ") {
			words := strings.Fields(entry)
			known = append(known, &control.File{Counts: control.Counts{Read: 1}, Attempt: uint32(i + 1), Name: words[0], SHA256: words[1], Status: control.Status(words[2])})
			if isPublished(known[i]) {
				last = known[i].Place()
			}
		}
		r := newRegister(&project.Feed{Load: project.Mode(mode), Resent: project.Resent(resent)}, known)
		r.last, r.skipped = last, map[string]string{"skipped": "A"}
		name, content, _ := strings.Cut(c.file, " ")
		if got, _ := r.stateOf(name, content, false); got != c.want {
			t.Errorf("%s, after %s: %s has state %d, want %d", c.feed, c.history, c.file, got, c.want)
		}
	}
}

func TestPathsAreComparedByTheirDates(t *testing.T) {
	for paths, want := range map[string]int{
		"m_20240301.csv m_20240302.csv": -1, "m_20240302.csv m_20240301.csv": 1, "2023/12/31/m.csv 2024/01/01/m.csv": -1,
		"2024年03月01日.csv 2024年03月02日.csv": -1, "m_2024-03-01_v2.csv m_2024-03-01.csv": 0, "m_20240301120000.csv m_20240302.csv": -1,
		"m_202402.csv m_202403.csv": -1, "m_20240305_0900.csv m_20240305_1800.csv": -1, "m_01042024.csv m_31032024.csv": 0,
		"a.csv b.csv": 0, "m.csv m_20240301.csv": 0, "order_120240301.csv order_120240302.csv": 0,
	} {
		if first, second, _ := strings.Cut(paths, " "); compareDates(first, second) != want {
			t.Errorf("%s against %s: want %d", first, second, want)
		}
	}
	if !follows("m_10.csv", "m_9.csv") || follows("m_9.csv", "m_10.csv") || follows("补发.csv", "m_20240301.csv") {
		t.Error("numbered paths are in the wrong order")
	}
}
