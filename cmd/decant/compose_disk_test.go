package main

import (
	"errors"
	"net/url"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// keepsObjectsOnDisk demands that the kernel has no unwritten page of the bucket's volumes and their indexes.
// The filer's journal lies on the same file system, but SeaweedFS writes to that by itself too.
func (s *stack) keepsObjectsOnDisk() {
	s.t.Helper()
	data := s.local("seaweedfs", "/data")
	address, err := url.Parse(s.local("decant", s.services["decant"].Environment["DECANT_ARCHIVE_URL"]))
	must(s.t, err)
	if synced := address.Query().Get("sync"); synced != data {
		s.t.Errorf("Decant syncs %q, and SeaweedFS writes to %s", synced, data)
	}
	volumes, _ := filepath.Glob(filepath.Join(data, "decant_*.[di][ad][tx]"))
	if len(volumes) == 0 {
		s.t.Fatalf("%s has no volume of the bucket", data)
	}
	for _, volume := range volumes {
		file, err := os.Open(volume)
		must(s.t, err)
		var pages unix.Cachestat_t
		err = unix.Cachestat(uint(file.Fd()), &unix.CachestatRange{}, &pages, 0)
		must(s.t, file.Close())
		if errors.Is(err, unix.ENOSYS) {
			s.t.Log("only Linux 6.5 and later count a file's unwritten pages")
			return
		}
		must(s.t, err)
		if unwritten := pages.Dirty + pages.Writeback; unwritten > 0 {
			s.t.Errorf("a power cut would lose %d pages of %s", unwritten, filepath.Base(volume))
		}
	}
}
