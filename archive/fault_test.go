package archive

import (
	"bytes"
	"context"
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/decant-etl/decant/internal/store/objectstore"
	"github.com/decant-etl/decant/kpi"
)

// faulty is a real storage with one fault, which meets the keys that end so.
type faulty struct {
	storage
	fault, suffix string
}

var errOutage = errors.New("the storage is down")

func (f faulty) PutLocked(ctx context.Context, key string, content io.ReaderAt, size int64, until time.Time) (objectstore.Object, error) {
	data, err := io.ReadAll(io.NewSectionReader(content, 0, size))
	if err != nil || !strings.HasSuffix(key, f.suffix) {
		return f.storage.PutLocked(ctx, key, content, size, until)
	}
	switch f.fault {
	case "refuses a write":
		return objectstore.Object{}, errOutage
	case "forgets a write":
		return objectstore.Object{}, nil
	case "cuts a write":
		data = data[:size/2]
	case "alters a write":
		data[size/2] ^= 1
	case "loses an answer":
		err = errOutage
	}
	object, failure := f.storage.PutLocked(ctx, key, bytes.NewReader(data), int64(len(data)), until)
	return object, errors.Join(err, failure)
}

func (f faulty) Get(ctx context.Context, object objectstore.Object, from int64) (io.ReadCloser, error) {
	body, err := f.storage.Get(ctx, object, from)
	if err != nil || !strings.HasSuffix(object.Key, f.suffix) {
		return body, err
	}
	data, err := io.ReadAll(body)
	content := io.Reader(bytes.NewReader(data))
	switch f.fault {
	case "breaks a read off":
		content = io.MultiReader(io.LimitReader(content, 50), iotest.ErrReader(io.EOF))
	case "fails a read":
		content = iotest.ErrReader(errOutage)
	case "alters a read":
		data[len(data)/2] ^= 1
	}
	return io.NopCloser(content), errors.Join(err, body.Close())
}

var (
	readFaults = []string{"breaks a read off", "fails a read", "alters a read"}
	allFaults  = append([]string{"refuses a write", "forgets a write", "cuts a write", "alters a write", "loses an answer"}, readFaults...)
)

// failsUnder demands that work fails under each fault.
func (s *site) failsUnder(faults []string, suffix string, work func() error) {
	s.t.Helper()
	sound := s.open
	for _, fault := range faults {
		s.open = func() (storage, error) { return faulty{s.storage(), fault, suffix}, nil }
		if work() == nil {
			s.t.Fatalf("no error from a storage that %s of %s", fault, suffix)
		}
	}
	s.open = sound
}

func TestAFailingOrCorruptingStorageCostsNoRow(t *testing.T) {
	onBothStorages(t, func(t *testing.T, address string) {
		s := newSite(t, address, nil)
		s.load(someSales...)
		for _, suffix := range []string{fileSuffix, manifestSuffix} {
			s.failsUnder(allFaults, suffix, func() error {
				_, err := s.Archive(t.Context(), s.now, false)
				s.hasIDs("1", "2", "3", "4")
				s.hasObjects(0)
				return err
			})
		}
		moved := s.archives("2024-03 2", "2025-03 1")
		s.failsUnder(readFaults, fileSuffix, func() error {
			_, err := s.restoreAll()
			s.stored("dw", "sales", 1)
			return err
		})
		s.verifies("ok", "ok")
		s.restores(3)

		t.Log("damage in the storage is found, and mended from DW")
		s.overwrite(moved[0].Key)
		s.must(s.storage().Delete(t.Context(), moved[1].Key))
		s.verifies("altered", "missing")
		s.now = s.now.AddDate(0, 0, 7)
		moved = s.archives("2024-03 2", "2025-03 1")
		s.overwrite(manifestKey(moved[1].Key))
		s.verifies("ok", "altered")
		s.answers(kpi.Request{}, "15.30")
	})
}

func (s *site) overwrite(key string) {
	s.t.Helper()
	_, err := s.storage().PutLocked(s.t.Context(), key, strings.NewReader("other"), 5, time.Time{})
	s.must(err)
}

func (s *site) verifies(want ...string) {
	s.t.Helper()
	verdicts, err := s.Verify(s.t.Context())
	var got []string
	sound := true
	for _, v := range verdicts {
		got, sound = append(got, v.Result), sound && v.Result == "ok"
	}
	s.equal("verified", got, want...)
	if sound != (err == nil) {
		s.t.Fatalf("%q came with the error %v", got, err)
	}
}

func TestAFileWithOtherValuesThanDWsIsNoProof(t *testing.T) {
	t.Parallel()
	s := newSite(t, "", nil)
	s.load(someSales[:2]...)
	s.archives("2024-03 2")
	listed, err := s.List(t.Context())
	s.must(err)
	m := listed[0].Manifest
	m.Checksums["shop"] = m.Checksums["id"]
	s.refused(pass{s.Archiver, s.storage()}.prove(t.Context(), m), "count and checksums")
}

func TestALockedFileOutlivesOverwritingAndDeleting(t *testing.T) {
	t.Parallel()
	locked := files{"feeds/sales.yaml": salesFeed + "retention: {lock: 10y}\n"}
	s := newSite(t, bucket(t, "locked"), locked)
	s.load(someSales...)
	moved := s.archives("2024-03 2", "2025-03 1")
	s.verifies("ok", "ok")
	s.overwrite(moved[0].Key)
	s.must(s.storage().Delete(t.Context(), moved[1].Key))
	s.verifies("altered", "missing")
	s.restores(3)

	s.now = s.now.AddDate(0, 0, 7)
	for address, cause := range map[string]string{"": "needs an S3 bucket", bucket(t, "decant"): "object lock"} {
		s.at.Archive = address
		s.change(nil)
		_, err := s.Archive(t.Context(), s.now, false)
		s.refused(err, cause)
	}
	s.hasIDs("1", "2", "3", "4")
}
