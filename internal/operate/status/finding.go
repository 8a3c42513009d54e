package status

import (
	"slices"
	"time"
)

// State is how something stands.
type State string

// The states, gravest first. Those up to Warning need a person.
const (
	Failing State = "failing"
	Held    State = "held"
	Late    State = "late"
	Warning State = "warning"
	Stale   State = "stale"
	Running State = "running"
	Paused  State = "paused"
	Idle    State = "idle"
	OK      State = "ok"
)

var states = []State{Failing, Held, Late, Warning, Stale, Running, Paused, Idle, OK}

// NeedsAttention tells whether a person should look.
func (s State) NeedsAttention() bool { return slices.Index(states, s) <= slices.Index(states, Warning) }

// Finding is how one job, feed, batch or store stands.
type Finding struct {
	// Kind is job, feed, model, batch, branch, day, report, approval, backup, store or server.
	Kind, Name string
	// Feed and Batch are set where it is about one.
	Feed  string
	Batch int64
	State State
	// At is when it last ran, or since when it is so. It may be zero.
	At     time.Time
	Detail string
	// Advice says what to do, if anything.
	Advice string
	// Mendable is set for stale rows that `reprocess --stale` can mend.
	Mendable bool
	// Topic tells apart the findings on one subject. Occasion changes when the trouble has happened anew.
	Topic, Occasion string
	// Unsettled has the subjects whose trouble is not over yet, though they have no finding of it just now.
	Unsettled []string
	// Used and Size are the bytes of a disk.
	Used, Size int64
}

// Subject names what the finding is about.
func (f Finding) Subject() string { return f.Kind + " " + f.Name }
