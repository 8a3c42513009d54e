// Package layers carries batches through ODS, STG and DW.
//
// Nothing in DW is changed in place. A batch is built in scratch tables, attached under an
// attempt number that readers cannot see yet, and published by one PostgreSQL commit that moves
// the feed's snapshot. Whoever takes a feed's lock first clears up after the last holder.
package layers

import (
	"context"
	"fmt"
	"time"

	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/stores"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// Options are a Loader's optional parts.
type Options struct {
	// Actor is who the ledger says did it.
	Actor string
	// Derived are kept up with each change to a feed.
	Derived []Derived
	// Notify is told what people should know and no batch records, such as a skipped file.
	Notify   func(message string)
	Progress Progress
	// Now dates new batches, whose age retention goes by. Without it, PostgreSQL's clock does.
	Now func() time.Time
}

// Progress follows one batch at a time. Advance is called from several goroutines.
type Progress interface {
	Start(feed string, bytes int64)
	Advance(rows, bytes int64)
	Step(name string)
	Finish()
}

type silent struct{}

func (silent) Start(string, int64)  {}
func (silent) Advance(int64, int64) {}
func (silent) Step(string)          {}
func (silent) Finish()              {}

// Loader changes and reads one project's feeds. Any number of them may work at once, in any number of processes.
type Loader struct {
	project   *project.Project
	warehouse *warehouse.Client
	reader    *warehouse.Client
	control   *control.Store
	options   Options
	secret    [16]byte
	maskKey   maskKey
	remarks   *remarks

	declared *declaredFeeds
	// unlocked is set for a Loader that only looks.
	unlocked bool
	// rehearsal is set for a dry run.
	rehearsal *Rehearsal
	// borrowed is set for a trial, and has a query for each feed that is looked up outside it.
	borrowed map[*project.Feed]string
	// reached is called before each step of an attempt; tests stop a load there.
	reached func(step string)
}

// New makes a Loader on open stores.
func New(ctx context.Context, p *project.Project, s *stores.Stores, options Options) (*Loader, error) {
	if options.Notify == nil {
		options.Notify = func(string) {}
	}
	if options.Progress == nil {
		options.Progress = silent{}
	}
	secret, err := s.Control.Secret(ctx)
	if err != nil {
		return nil, err
	}
	maskKey, err := maskKeyOf(ctx, p, s.Control)
	return &Loader{
		project: p, warehouse: s.Warehouse, reader: s.Reader, control: s.Control,
		options: options, secret: secret, maskKey: maskKey, reached: func(string) {},
		declared: &declaredFeeds{feeds: map[string]*project.Feed{}},
		remarks:  &remarks{byFeed: map[string][]string{}},
	}, err
}

// As gives a Loader that works in another's name, tells notify what it has to say, and shows no progress.
func (l *Loader) As(actor string, notify func(message string)) *Loader {
	other := *l
	other.options.Actor, other.options.Notify, other.options.Progress = actor, notify, silent{}
	return &other
}

func (l *Loader) notify(feed *project.Feed, format string, args ...any) {
	l.options.Notify(feed.Name + ": " + fmt.Sprintf(format, args...))
}
