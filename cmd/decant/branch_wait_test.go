package main

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/jonboulle/clockwork"
)

// night is a run of head office's job, on a clock that the test moves.
type night struct {
	t     *testing.T
	clock *clockwork.FakeClock
	// waits has the length of each wait, as the job begins it.
	waits chan time.Duration
	ended chan struct{}
}

type watchedClock struct {
	clockwork.Clock
	waits chan<- time.Duration
}

func (w watchedClock) After(length time.Duration) <-chan time.Time {
	over := w.Clock.After(length)
	w.waits <- length
	return over
}

// beginsNight starts the job so long before 06:00 today.
func (c *company) beginsNight(before time.Duration) *night {
	p, stores := c.Open()
	a := &cli{project: p, stores: stores, stderr: c.t.Output()}
	must(c.t, a.wire(c.t.Context()))
	year, month, day := time.Now().In(p.Zone).Date()
	n := &night{c.t, clockwork.NewFakeClockAt(time.Date(year, month, day, 6, 0, 0, 0, p.Zone).Add(-before)), make(chan time.Duration, 100), make(chan struct{})}
	runner := a.app.Jobs
	runner.Clock = watchedClock{n.clock, n.waits}
	go func() {
		defer close(n.ended)
		if _, err := runner.Run(c.t.Context(), p.Jobs[0], "test"); err != nil && context.Cause(c.t.Context()) == nil {
			c.t.Error(err)
		}
	}()
	c.t.Cleanup(func() { <-n.ended })
	return n
}

// waitsFor demands that the job's next act is a wait of this length, or its end for 0.
func (n *night) waitsFor(want time.Duration) {
	n.t.Helper()
	var got time.Duration
	select {
	case got = <-n.waits:
	case <-n.ended:
	}
	if got != want {
		n.t.Fatalf("at %s the job waits for %s, want %s", n.clock.Now().Format(time.TimeOnly), got, want)
	}
}

// newWaitingCompany has two branches that ship through SFTP, each with a row. East has shipped.
func newWaitingCompany(t *testing.T) (c *company, east, west *operator) {
	drop := newPlace(t, "sftp")
	connection := fmt.Sprintf("url: %q, %s", drop.url, drop.keys)
	c = newCompany(t, fmt.Sprintf("branches: {NAMES, connection: drop}\nconnections: {drop: {%s}}", connection), "east", "west")
	c.Write(files{"jobs/night.yaml": `steps:
  - {name: gather, wait_branches: {day: "yesterday", until: "06:00"}}
  - {name: whole, check: SELECT sum(amount) = 3 FROM takings, if: gather.rows = 0}
  - {name: anyway, check: SELECT count() > 0 FROM takings, after: gather}`})
	east, west = c.opens("east", connection, ""), c.opens("west", connection, "")
	east.takes("1", cardA+",2024-01-01,1")
	west.takes("1", cardA+",2024-01-01,2")
	east.does("branch", "ship", "--complete", "today")
	return c, east, west
}

func TestAJobWaitsForALateBranch(t *testing.T) {
	t.Parallel()
	c, _, west := newWaitingCompany(t)
	n := c.beginsNight(time.Hour)
	n.waitsFor(10 * time.Second)
	c.sees("SELECT branch FROM takings", "branch", "east")

	// Its rows alone do not end the wait.
	west.does("branch", "ship")
	n.clock.Advance(10 * time.Second)
	n.waitsFor(10 * time.Second)
	c.sees("SELECT branch FROM takings ORDER BY branch", "branch", "east", "west")
	c.does("jobs", "logs", "night").says("waiting for west").hides("waiting for east")

	west.does("branch", "ship", "--complete", "today")
	n.clock.Advance(10 * time.Second)
	n.waitsFor(0)
	c.does("jobs", "show", "night").has("step status", "gather succeeded", "whole succeeded", "anyway succeeded").says("every branch has called")
	c.types("status").hides("incomplete")
	c.agrees()
}

func TestADeadlineEndsTheWaitAndNamesWhoIsMissing(t *testing.T) {
	t.Parallel()
	c, _, west := newWaitingCompany(t)
	n := c.beginsNight(14 * time.Second)
	n.waitsFor(10 * time.Second)
	n.clock.Advance(10 * time.Second)
	n.waitsFor(4 * time.Second)
	c.types("status").hides("incomplete")
	n.clock.Advance(4 * time.Second)
	n.waitsFor(0)
	yesterday := n.clock.Now().AddDate(0, 0, -1).Format(time.DateOnly)
	c.does("jobs", "show", "night").has("step status", "gather succeeded", "whole skipped", "anyway succeeded").says(yesterday + " is incomplete, without west")
	c.exits(exitFailed, "status").says(yesterday, "it is incomplete, without west")

	west.does("branch", "ship", "--complete", "today")
	c.does("branch", "receive")
	c.types("status").hides("incomplete")
}
