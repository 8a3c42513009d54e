package main

import (
	"bytes"
	"context"
	"io"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/decant-etl/decant/internal/stores"
	"github.com/decant-etl/decant/internal/testenv"
	"github.com/decant-etl/decant/internal/testenv/servers"
)

// serving is `decant serve` within the test's process.
type serving struct {
	t *testing.T
	// url is the root of its HTTP routes.
	url  string
	stop func()

	mu  sync.Mutex
	log bytes.Buffer
}

func (s *serving) Write(text []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.log.Write(text)
}

func (s *serving) String() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.log.String()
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
		ended <- (&app{stdout: io.Discard, stderr: s, addresses: addresses}).execute(ctx, append([]string{"-C", u.Dir, "serve", "--listen", "0"}, flags...))
	}()
	s.stop = sync.OnceFunc(func() {
		if cancel(); <-ended != exitDone || u.t.Failed() {
			u.t.Errorf("serve logged:\n%s", s)
		}
	})
	u.t.Cleanup(s.stop)
	s.url = s.logs(`address=(https?://\S+)`)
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

func eventually(t *testing.T, what string, met func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !met(); time.Sleep(100 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("waited in vain until %s", what)
		}
	}
}

// comesToSee is sees for rows that are on their way.
func (u *operator) comesToSee(query, columns string, want ...string) {
	u.t.Helper()
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline) && !slices.Equal(u.does("sql", query).rows(columns), want); {
		time.Sleep(200 * time.Millisecond)
	}
	u.sees(query, columns, want...)
}

func freeAddress(t *testing.T) string {
	t.Helper()
	address, err := servers.FreeAddress()
	if err != nil {
		t.Fatal(err)
	}
	return address
}

func TestServePollsAFeedAndFollowsItsFile(t *testing.T) {
	t.Parallel()
	polled := strings.Replace(orders, "inbox/*.csv", "inbox/*.csv, every: 1s", 1)
	u := newOperator(t, files{"feeds/orders.yaml": polled, "inbox/1.csv": header + "1,2024-01-01,1\n"})
	s := u.serves()
	u.comesToSee(allOrders, orderCells, "1 1.00")
	u.Write(files{"feeds/orders.yaml": polled + "filtre: id > 2"})
	s.logs("cannot be served.*filtre")
	u.Write(files{"feeds/orders.yaml": polled + "filter: id > 2"})
	s.logs("are served now")
	u.Write(files{"inbox/2.csv": header + "2,2024-01-01,2\n3,2024-01-01,3\n"})
	u.comesToSee(allOrders, orderCells, "1 1.00", "3 3.00")
	u.exits(exitFailed, "serve", "--listen", strings.TrimPrefix(s.url, "http://")).says("address already in use")
}

func TestTheSimulatorsReadingsReachTheKPI(t *testing.T) {
	t.Parallel()
	u := newOperator(t, nil)
	u.Remove("decant.yaml")
	u.does("init", "--example", "oil-water")
	u.Write(files{"decant.yaml": "timezone: Asia/Shanghai"})
	u.edits("feeds/live.yaml", "listen: 9212", "listen: "+freeAddress(t))
	s := u.serves()
	packets := u.does("simulate", "--every", "1s", "--for", "2s").rows("acknowledged")[0]
	s.logs("published.*feed=live")
	s.stop()
	u.sees("SELECT count() >= "+packets+" AND count() > 0 AS all FROM live WHERE factor = 'flow'", "all", "1")
	u.does("kpi", "query", "now", "--by", "factor").has("factor", "flow", "oil", "temperature")
}
