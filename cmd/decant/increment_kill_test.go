package main

import (
	"database/sql"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"
)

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
		time.Sleep(time.Duration(random.IntN(20)) * time.Millisecond)
		if random.IntN(10) == 0 {
			return tx.Rollback()
		}
		return tx.Commit()
	}
}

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
			stop := keepWriting(t, b.randomWriter(0, c.increment != cursor), b.randomWriter(1, c.increment != cursor))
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

			got := b.startOnSharedStores("sql", "SELECT id * 1000 + toInt64(amount) AS n FROM sales ORDER BY n").ends(exitDone).rows("n")
			if want := b.asks("SELECT round(id * 1000 + amount) FROM sales ORDER BY 1"); !slices.Equal(got, want) {
				t.Errorf("DW and the source differ\n    DW: %s\nsource: %s", got, want)
			}
		})
	}
}
