// Package serve is the process that stays up: it receives streams, loads the feeds that have an `every`, runs
// the jobs, sends notices, and follows changes to the project's files. It starts, and goes on, while a store is down.
package serve

import (
	"context"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/operate/access"
	"github.com/decant-etl/decant/internal/operate/notify"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/stores"
)

const (
	reloadPoll  = time.Second
	keyringPoll = time.Minute
	// startWait is how long a request may wait for the first try to reach the stores.
	startWait = 30 * time.Second
)

// Server serves one project.
type Server struct {
	Log *slog.Logger

	addresses stores.Addresses
	site      atomic.Pointer[Site]
	refusal   atomic.Pointer[Refusal]
	// stores is set when opened is closed.
	stores *stores.Stores
	opened chan struct{}
	// tried is closed when the first try to open them has ended, either way.
	tried   chan struct{}
	keyring access.Keyring
	recent  *recent

	troubled sync.Mutex
	// troubles has the time since which each piece of work has failed.
	troubles map[string]time.Time

	watching sync.Mutex
	notifier notify.Notifier
	// lastWhole is when the stores last answered a survey, or when the server started.
	lastWhole time.Time
}

// New makes a server that has not started.
func New(addresses stores.Addresses, log *slog.Logger) *Server {
	return &Server{Log: log, addresses: addresses, opened: make(chan struct{}), tried: make(chan struct{}), recent: newRecent(), troubles: map[string]time.Time{}, lastWhole: time.Now()}
}

// Site is the project as it is served now. It is nil before Run has started it.
func (s *Server) Site() *Site { return s.site.Load() }

// Stores is nil until both have been reached.
func (s *Server) Stores() *stores.Stores {
	select {
	case <-s.opened:
		return s.stores
	default:
		return nil
	}
}

func (s *Server) awaitFirstTry(ctx context.Context) {
	select {
	case <-s.tried:
	case <-ctx.Done():
	case <-time.After(startWait):
	}
}

// Token finds whose valid token has this text.
func (s *Server) Token(ctx context.Context, text string) (access.Identity, error) {
	s.awaitFirstTry(ctx)
	var store *control.Store
	if opened := s.Stores(); opened != nil {
		store = opened.Control
	}
	return s.keyring.Check(ctx, store, text)
}

// Run serves until the context ends, and calls started once the listeners are bound.
func (s *Server) Run(ctx context.Context, p *project.Project, started func()) error {
	stamp := stampOf(p)
	ctx, end := context.WithCancel(ctx)
	var keeping sync.WaitGroup
	keeping.Go(func() { s.keepStores(ctx, p) })
	defer func() {
		end()
		if site := s.Site(); site != nil {
			site.stop()
		}
		keeping.Wait()
		if s.Stores() != nil {
			s.stores.Close()
		}
	}()
	whole, err := s.complete(ctx, p)
	if err == nil {
		_, err = s.start(ctx, whole)
	}
	if err != nil {
		return err
	}
	started()
	for pause(ctx, reloadPoll) {
		site := s.Site()
		if now := stampOf(site.Project); now != stamp || site.Project.Partial() && s.Stores() != nil {
			stamp = now
			s.reload(ctx, site)
		}
	}
	return nil
}

// Refusal says why the project's files are not served as they are on disk, and since when.
type Refusal struct {
	Reason string
	Since  time.Time
}

// Refusal is nil while they are.
func (s *Server) Refusal() *Refusal { return s.refusal.Load() }

// reload goes on with the old files if the new ones cannot be served.
func (s *Server) reload(ctx context.Context, old *Site) {
	p, err := project.Load(old.Project.Dir)
	if err == nil && (p.Name != old.Project.Name || p.Timezone != old.Project.Timezone) {
		err = message.Error("serve.needs_restart")
	}
	if err == nil {
		p, err = s.complete(ctx, p)
	}
	if old.Project.Partial() {
		// Nothing is loaded or built meanwhile, so people must hear of it.
		if s.report(ctx, "read the project", err); err != nil || p.Partial() {
			return
		}
	}
	if err == nil {
		old.stop()
		s.refusal.Store(nil)
		if _, err = s.start(ctx, p); err == nil {
			s.Log.Info("the project's files have changed, and are served now")
			return
		}
		s.retry(ctx, "go back to the earlier files", func() error {
			_, err := s.start(ctx, old.Project)
			return err
		})
	}
	s.refusal.Store(&Refusal{err.Error(), time.Now()})
	s.Log.Error("the changed project cannot be served, so the earlier files still are", "error", err)
}

func (s *Server) keepStores(ctx context.Context, p *project.Project) {
	tried := sync.OnceFunc(func() { close(s.tried) })
	defer tried()
	s.retry(ctx, "open the stores", func() (err error) {
		defer tried()
		if s.stores, err = stores.Open(ctx, p, s.addresses, s.warn); err == nil {
			close(s.opened)
		}
		return err
	})
	for going := s.Stores() != nil; going; going = pause(ctx, keyringPoll) {
		_ = s.keyring.Refresh(ctx, s.stores.Control) // it keeps what it had
	}
}

// pause tells whether the context has outlasted it.
func pause(ctx context.Context, length time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(length):
		return true
	}
}
