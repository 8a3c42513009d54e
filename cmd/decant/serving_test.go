package main

import (
	"context"
	"io"
	"net/http"
	"regexp"
	"sync"
	"testing"

	"github.com/decant-etl/decant/internal/store/stores"
	"github.com/decant-etl/decant/internal/testenv"
)

// serving is `decant serve` within the test's process.
type serving struct {
	t *testing.T
	// url is the root of its HTTP routes.
	url  string
	stop func()

	// sharedBuffer holds its log.
	sharedBuffer
}

func (u *operator) serves() *serving {
	u.t.Helper()
	return u.servesOn(testenv.Addresses(u.t))
}

func (u *operator) servesOn(addresses stores.Addresses, flags ...string) *serving {
	u.t.Helper()
	s, ended := &serving{t: u.t}, make(chan int, 1)
	ctx, cancel := context.WithCancel(context.WithoutCancel(u.t.Context()))
	go func() {
		ended <- (&cli{stdout: io.Discard, stderr: s, addresses: addresses}).execute(ctx, append([]string{"-C", u.Dir, "serve", "--listen", "0"}, flags...))
	}()
	s.stop = sync.OnceFunc(func() {
		cancel()
		if <-ended != exitDone || u.t.Failed() {
			u.t.Errorf("serve logged:\n%s", s)
		}
	})
	u.t.Cleanup(s.stop)
	s.url = s.logs(`address=(https?://\S+)`)
	return s
}

func (u *operator) servesWhenReady() *serving {
	u.t.Helper()
	s := u.serves()
	eventually(u.t, "the server is ready", func() bool { return client{serving: s}.sends(http.MethodGet, "/readyz", "").status == http.StatusOK })
	return s
}

// logs waits for a pattern in the log, and gives its last group.
func (s *serving) logs(pattern string) string {
	s.t.Helper()
	var found []string
	eventually(s.t, "the log has "+pattern, func() bool {
		found = regexp.MustCompile(pattern).FindStringSubmatch(s.String())
		return found != nil
	})
	return found[len(found)-1]
}

// outOfReach has addresses at which no store listens.
func outOfReach(t *testing.T) stores.Addresses {
	return stores.Addresses{ClickHouse: "clickhouse://" + freeAddress(t), Postgres: "postgres://" + freeAddress(t) + "/none"}
}
