package main

import (
	"bytes"
	"database/sql"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/decant-etl/decant/internal/testenv"
)

// keepsWriting calls each write again and again, side by side, until stop is called.
func (b *business) keepsWriting(write ...func() error) (stop func()) {
	var group errgroup.Group
	stopped := make(chan struct{})
	for _, write := range write {
		group.Go(func() error {
			for {
				select {
				case <-stopped:
					return nil
				case <-time.After(5 * time.Millisecond):
				}
				if err := write(); err != nil {
					return err
				}
			}
		})
	}
	return func() {
		close(stopped)
		if err := group.Wait(); err != nil {
			b.t.Fatal(err)
		}
	}
}

// randomWriter changes the rows whose id is even, or odd, in transactions that linger, so that they commit out of their order.
func (b *business) randomWriter(parity int, deletes bool) func() error {
	random, options := rand.New(rand.NewPCG(5, uint64(parity))), &sql.TxOptions{}
	if b.kind == mariadb { // its gap locks would deadlock the writers
		options.Isolation = sql.LevelReadCommitted
	}
	return func() error {
		now, id, other := b.at(time.Now().UTC().Format("2006-01-02T15:04:05.000")), parity+2*random.IntN(200), parity+2*random.IntN(200)
		remove := fmt.Sprint("DELETE FROM sales WHERE id = ", id)
		changes := [][]string{
			{remove, fmt.Sprintf("INSERT INTO sales VALUES (%d, %d, %s)", id, random.IntN(100), now)},
			{fmt.Sprintf("UPDATE sales SET amount = amount + 1, stamp = %s WHERE id IN (%d, %d)", now, id, other)},
			{remove, fmt.Sprintf("UPDATE sales SET id = %d WHERE id = %d", id, other)},
			{remove},
		}
		if !deletes {
			changes = changes[:2]
		}
		tx, err := b.db.BeginTx(b.t.Context(), options)
		for _, statement := range changes[random.IntN(len(changes))] {
			if err == nil {
				_, err = tx.Exec(statement)
			}
		}
		if err != nil {
			return err
		}
		if time.Sleep(time.Duration(random.IntN(20)) * time.Millisecond); random.IntN(10) == 0 {
			return tx.Rollback()
		}
		return tx.Commit()
	}
}

// process is `decant` as a process of its own, which keeps its ledger in the source server, since only that can be reached from it.
func (b *business) process(args ...string) (*exec.Cmd, *bytes.Buffer) {
	ledger, err := sourceServers[postgres]()
	if err != nil {
		b.t.Fatal(err)
	}
	cmd, output := exec.CommandContext(b.t.Context(), os.Args[0], append([]string{"-C", b.Dir, "--json"}, args...)...), &bytes.Buffer{}
	cmd.Env = append(os.Environ(), asCommand+"=1", "DECANT_POSTGRES_URL="+ledger.URL, "DECANT_CLICKHOUSE_URL="+testenv.Addresses(b.t).ClickHouse)
	cmd.Stdout, cmd.Stderr = output, output
	return cmd, output
}

// runsFor runs the project, and kills the process if it takes longer than that.
func (b *business) runsFor(limit time.Duration) (killed bool) {
	for patience := time.Now().Add(time.Minute); ; time.Sleep(200 * time.Millisecond) {
		cmd, output := b.process("run")
		if err := cmd.Start(); err != nil {
			b.t.Fatal(err)
		}
		killer := time.AfterFunc(limit, func() { _ = cmd.Process.Kill() })
		err := cmd.Wait()
		if killer.Stop(); err == nil || !cmd.ProcessState.Exited() {
			return err != nil
		}
		// A client that dies in its handshake takes the embedded engine with it, until its supervisor has it back.
		if !engineAway.Match(output.Bytes()) || time.Now().After(patience) {
			b.t.Fatalf("run: %v\n%s", err, output)
		}
	}
}

var engineAway = regexp.MustCompile(`ClickHouse: .*(connection refused|connection reset|broken pipe|EOF)`)

// It runs alone, since a kill in mid-handshake takes down the engine that the tests share.
func TestRandomWritesAndKillsEndWithDWEqualToTheSource(t *testing.T) {
	const cursor = "{cursor: stamp, overlap: 5m}"
	for i, c := range append([]capture{{postgres, cursor}, {mariadb, cursor}, {sqlite, cursor}}, captures...) {
		t.Run(c.kind+" "+c.increment, func(t *testing.T) {
			b := newBusiness(t, c.kind)
			b.keepsSales()
			for id := range 150 {
				b.sells(fmt.Sprint(id, " 1 10:00:00"))
			}
			b.feedsSales("increment: "+c.increment+", chunk_rows: 140", "key: id\nload: merge\nmax_deletes: 100%")
			if c.increment == "trigger" {
				b.does("connections", "capture", "sales", "--install")
			}
			stop := b.keepsWriting(b.randomWriter(0, c.increment != cursor), b.randomWriter(1, c.increment != cursor))
			// The limit follows the machine's speed: it grows with each kill, and shrinks with each run that ends.
			random, limit := rand.New(rand.NewPCG(6, uint64(i))), 500*time.Millisecond
			for kills, ends := 0, 0; kills < 4 || ends < 1; {
				if b.runsFor(time.Duration(float64(limit) * (0.4 + random.Float64()))) {
					kills, limit = kills+1, limit*3/2
				} else {
					ends, limit = ends+1, limit*2/3
				}
			}
			stop()
			b.runsFor(time.Minute)

			cmd, output := b.process("sql", "SELECT id * 1000 + toInt64(amount) AS n FROM sales ORDER BY n")
			if err := cmd.Run(); err != nil {
				t.Fatalf("%v\n%s", err, output)
			}
			got := outcome{t: t, stdout: output.String()}.rows("n")
			if want := b.asks("SELECT round(id * 1000 + amount) FROM sales ORDER BY 1"); !slices.Equal(got, want) {
				t.Errorf("DW and the source differ\n    DW: %s\nsource: %s", got, want)
			}
		})
	}
}
