package archive

import (
	"context"
	"log"
	"os"
	"os/exec"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/decant-etl/decant/internal/feed/feedtx"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/stores"
	"github.com/decant-etl/decant/internal/testenv"
	"github.com/decant-etl/decant/kpi"
)

// doom kills its process at one step.
type doom string

func (doom) Start(string, int64)  {}
func (doom) Advance(int64, int64) {}
func (doom) Finish()              {}

func (d doom) Step(name string) {
	if name == string(d) {
		_ = syscall.Kill(os.Getpid(), syscall.SIGKILL)
		select {}
	}
}

// dieIfAsked makes the test binary run one pass when its arguments are: die, the step, the pass, the project, the storage and the time.
func dieIfAsked() {
	if len(os.Args) != 7 || os.Args[1] != "die" {
		return
	}
	must := func(err error) {
		if err != nil {
			log.Fatal(err)
		}
	}
	ctx, step, now := context.Background(), doom(os.Args[2]), day(os.Args[6])
	p, err := project.Load(os.Args[4])
	must(err)
	opened, err := stores.Open(ctx, p, stores.Addresses{Archive: os.Args[5], ClickHouse: os.Getenv("DECANT_CLICKHOUSE_URL")}, func(string) {})
	must(err)
	_, loader, err := kpi.Open(ctx, p, opened, feedtx.Options{Progress: step})
	must(err)
	a := New(p, opened, loader.Feeds)
	a.reached = step.Step
	switch os.Args[3] {
	case "archive":
		_, err = a.Archive(ctx, now, false)
	case "restore":
		_, err = a.Restore(ctx, p.Feeds[0], day("1900-01-01"), now, now.AddDate(0, 0, 7))
	case "backup":
		_, err = a.Backup(ctx, now, passphrase, BackupOptions{})
	case "verify backup":
		_, err = a.VerifyBackup(ctx, now, passphrase, "")
	case "restore backup":
		_, err = a.restoreBackup(ctx, "", passphrase)
	case "expire":
		_, err = a.Expire(ctx, now, false)
	}
	log.Fatalf("the pass ended without reaching the step: %v", err)
}

func (s *site) kill(pass, step string) {
	s.t.Helper()
	s.t.Logf("killing %s at %q", pass, step)
	cmd := exec.CommandContext(s.t.Context(), os.Args[0], "die", step, pass, s.Dir, s.at.Archive, s.now.Format(time.DateOnly))
	cmd.Env = append(os.Environ(), "DECANT_CLICKHOUSE_URL="+s.at.ClickHouse)
	out, err := cmd.CombinedOutput()
	if cmd.ProcessState == nil || cmd.ProcessState.String() != "signal: killed" {
		s.t.Fatalf("%v: %s", err, out)
	}
}

// seesOneOf reads the view as the dead process left it, with no recovery.
func (s *site) seesOneOf(counts ...int64) {
	s.t.Helper()
	got, err := s.stores.Warehouse.Count(s.t.Context(), "sales")
	s.must(err)
	if !slices.Contains(counts, got) {
		s.t.Fatalf("a reader sees %d rows, and should see one of %d", got, counts)
	}
}

func TestAKillAtEachStepLosesAndDoublesNothing(t *testing.T) {
	onBothStorages(t, func(t *testing.T, address string) {
		s := siteOn(t, stores.Addresses{Archive: address, ClickHouse: testenv.ShardsURL(t)}, files{"feeds/sales.yaml": salesFeed + "load: merge\n"})
		s.load(someSales[0], someSales[1], someSales[3])
		const checksum = "SELECT count(), sum(cityHash64(toString(tuple(*)))) FROM sales"
		original := s.sql(checksum)
		// Each pass has to clear up after the one that died before it.
		for _, step := range []string{"claim key", "write file", "upload file", "read file back", "write manifest", "catalogue file", "record month"} {
			s.kill("archive", step)
			s.seesOneOf(3)
		}
		for round, step := range []string{"hide month", "drop month", "end transit"} {
			s.kill("archive", step)
			s.seesOneOf(3, 1)
			s.answers(kpi.Request{}, "11.30")
			s.archives()
			s.hasIDs("4")
			s.stored("dw", "sales", 1)
			s.hasObjects(2)
			for _, step := range [][]string{{"stage file", "attach month"}, {"commit month"}, {"roll month up"}}[round] {
				s.kill("restore", step)
				s.seesOneOf(1, 3)
				s.answers(kpi.Request{}, "11.30")
			}
			_, err := s.restoreAll()
			s.must(err)
			s.equal("the restored rows", s.sql(checksum), original...)
			s.stored("dw", "sales", 3)
			s.now = s.now.AddDate(0, 0, 7)
		}
		s.now = day("2030-04-29")
		s.load("4,2025-04-01,a,16")
		s.now = day("2030-06-01")
		for _, step := range []string{"erase dead rows", "erase tombstones", "shorten view"} {
			s.kill("expire", step)
			s.seesOneOf(3)
		}
		s.expires("2030-06-01", false, "0 0 0 0 0")
		s.equal("the total", s.sql("SELECT sum(amount) FROM sales"), "19.30")
		s.sound()
	})
}
