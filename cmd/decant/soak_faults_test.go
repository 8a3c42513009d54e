package main

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"
)

// reach runs a command under faults, and again until it succeeds. The stores must then have the next books.
func (c *campaign) reach(next books, args ...string) {
	c.mu.Lock()
	c.states = append(c.states, next)
	c.mu.Unlock()
	kind := strings.TrimRight(strings.Join(args, " "), "0123456789")
	for tries, faults := 0, 1+c.random.IntN(3); ; tries++ {
		began, p, ended := time.Now(), c.start(args...), make(chan struct{})
		go func() {
			_ = p.Wait() // the status is looked at below
			close(ended)
		}()
		if tries < faults {
			select {
			case <-ended:
			case <-time.After(time.Duration(c.random.Float64() * float64(cmp.Or(c.took[kind], time.Second)))):
				c.strike(p, ended)
			}
		}
		<-ended
		if p.ProcessState.Success() || strings.Contains(p.stderr.String(), "is undone") {
			if tries >= faults {
				c.took[kind] = max(time.Since(began), c.took[kind]*9/10)
			}
			break
		} else if tries > faults+5 {
			c.t.Fatalf("%q keeps failing: %s", args, &p.stderr)
		} else if tries >= faults {
			time.Sleep(time.Second) // a store is on its way back
		}
	}
	c.holdsBooks(args)
}

// strike causes one fault while a command runs.
func (c *campaign) strike(p *process, ended <-chan struct{}) {
	kinds := []string{"loader", "ClickHouse", "PostgreSQL", "PostgreSQL's connections", "ClickHouse's statements"}
	if *soakFills {
		kinds = append(kinds, "disk")
	}
	kind := kinds[c.faultsSoFar()%len(kinds)]
	c.faults[kind]++
	switch kind {
	case "loader":
		_ = p.Process.Kill()
	case "PostgreSQL's connections":
		_, _ = c.ledger.ExecContext(c.t.Context(), "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE application_name = 'decant' AND pid != pg_backend_pid()")
	case "ClickHouse's statements":
		for range 10 {
			_ = c.stores.Warehouse.Exec(c.t.Context(), "KILL QUERY WHERE query_id != queryID() ASYNC")
		}
	case "disk":
		defer c.fillDisk()()
		select {
		case <-ended:
		case <-time.After(5 * time.Second):
		}
	default:
		c.killStore(kind)
	}
}

func (c *campaign) fillDisk() (free func()) {
	filler, err := os.Create(filepath.Join(c.Dir, "filler"))
	for chunk := make([]byte, 1<<20); err == nil; {
		_, err = filler.Write(chunk)
	}
	if !errors.Is(err, syscall.ENOSPC) {
		c.t.Error("fill the disk:", err)
	}
	return func() { _, _ = filler.Close(), os.Remove(filler.Name()) }
}

func (c *campaign) faultsSoFar() (n int) {
	for _, count := range c.faults {
		n += count
	}
	return n
}
