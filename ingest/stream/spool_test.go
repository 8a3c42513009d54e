package stream

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"
	"time"

	"gotest.tools/v3/assert"

	"github.com/decant-etl/decant/ingest"
	"github.com/decant-etl/decant/internal/project"
)

func TestLoadedSegmentsDoNotCountTowardsAFullSpool(t *testing.T) {
	p, feed := &project.Project{Dir: t.TempDir()}, &project.Feed{Name: "readings"}
	feed.Source.Every, feed.Source.CutAt, feed.Source.MaxSpool = project.Span(time.Hour), 500, 1000
	warnings := make(chan string, 10)
	spool, err := Open(p, feed, func(message string) { warnings <- message })
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = spool.Close() }()
	sendSegment := func() {
		t.Helper()
		if err := <-spool.Append(&Entry{Message: ingest.Message{Body: make([]byte, 600)}}); err != nil {
			t.Fatal(err)
		}
		<-spool.Sealed
	}

	sendSegment()
	loaded, err := Segments(p, feed)
	if err != nil || len(loaded) != 1 {
		t.Fatalf("segments: %v, %v", loaded, err)
	}
	if err := loaded[0].Remove(); err != nil {
		t.Fatal(err)
	}
	sendSegment()
	if len(warnings) > 0 || spool.Full() {
		t.Fatalf("with one segment of 600 bytes, senders were turned away: %d warnings", len(warnings))
	}
	sendSegment()
	if len(warnings) != 1 || !spool.Full() {
		t.Fatalf("with two segments of 600 bytes: full is %v, after %d warnings", spool.Full(), len(warnings))
	}
}

func TestASnapshotLeavesOutAFrameThatIsStillBeingWritten(t *testing.T) {
	spool, to := t.TempDir(), t.TempDir()
	whole := (&Entry{Message: ingest.Message{Body: []byte("acknowledged")}}).appendTo([]byte(magic))
	longer := (&Entry{Message: ingest.Message{Body: []byte("on its way")}}).appendTo(slices.Clone(whole))
	for end := len(whole); end < len(longer); end++ {
		assert.NilError(t, os.WriteFile(filepath.Join(spool, strconv.Itoa(end)+openSuffix), longer[:end], 0o600))
	}
	assert.NilError(t, os.WriteFile(filepath.Join(spool, "earlier"+sealedSuffix), whole, 0o600))
	assert.NilError(t, Snapshot(spool, to))
	segments, err := list(to, sealedSuffix)
	assert.NilError(t, err)
	assert.Equal(t, len(segments), len(longer)-len(whole)+1)
	for _, segment := range segments {
		assert.Equal(t, segment.Size, int64(len(whole)), segment.Name)
	}
}
