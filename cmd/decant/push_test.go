package main

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/decant-etl/decant/internal/stores"
	"github.com/decant-etl/decant/internal/testenv"
)

var pushed = strings.Replace(orders, "files: inbox/*.csv", "push: true, every: 1s", 1)

func sale(id int) string {
	return fmt.Sprintf(`{"id": %d, "day": "2024-01-01", "amount": %[1]d}`+"\n", id)
}

// posts demands a status, and gives the answer. Headers are pairs of name and value.
func (s *serving) posts(status int, token, body string, headers ...string) string {
	s.t.Helper()
	got, answer := s.post(token, body, headers...)
	if got != status {
		s.t.Fatalf("posting %.60q with %q: %d %s, want %d", body, headers, got, answer, status)
	}
	return answer
}

func (s *serving) post(token, body string, headers ...string) (status int, answer string) {
	s.t.Helper()
	request, _ := http.NewRequestWithContext(s.t.Context(), http.MethodPost, s.url+"/api/v1/feeds/orders/records", strings.NewReader(body))
	request.Header.Set("Authorization", "Bearer "+token)
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		s.t.Error(err)
		return 0, ""
	}
	defer func() { _ = response.Body.Close() }()
	text, _ := io.ReadAll(response.Body)
	return response.StatusCode, string(text)
}

func gzipped(text string) string {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = io.WriteString(w, text)
	_ = w.Close()
	return packed.String()
}

func (u *operator) senderToken(more ...string) string {
	return u.does(append([]string{"token", "create", "--role", "sender"}, more...)...).has("role", "sender").rows("token")[0]
}

func TestPostedRecordsLoadOnce(t *testing.T) {
	u := newOperator(t, files{"feeds/orders.yaml": pushed, "feeds/other.yaml": pushed})
	token, foreign, expired := u.senderToken("--name", "till"), u.senderToken("--feed", "other"), u.senderToken("--days", "0")
	s := u.serves()
	eventually(t, "the server is ready", func() bool { status, _ := s.post(expired, sale(9)); return status == http.StatusUnauthorized })
	const accepted, key = http.StatusAccepted, "Idempotency-Key"
	s.posts(accepted, token, sale(1)+"{oops\n"+sale(2), key, "first")
	s.posts(accepted, token, gzipped(header+"3,2024-01-01,3"), "Content-Type", "text/csv; charset=utf-8", "Content-Encoding", "gzip")
	var racing sync.WaitGroup
	for range 8 {
		racing.Go(func() { s.post(token, sale(4), key, "raced") })
	}
	racing.Wait()
	u.comesToSee(allOrders, orderCells, "1 1.00", "2 2.00", "3 3.00", "4 4.00")
	u.does("rejects", "list").has("line class", "2 malformed").says(", till first")

	s.stop()
	s = u.serves()
	eventually(t, "the server is ready", func() bool { status, _ := s.post(foreign, sale(9)); return status == http.StatusForbidden })
	if answer := s.posts(accepted, token, sale(4), key, "raced"); !strings.Contains(answer, `"repeat":true`) {
		t.Errorf("a repeat got %s", answer)
	}
	s.posts(http.StatusUnprocessableEntity, token, sale(5), key, "raced")
	s.posts(http.StatusUnauthorized, "", sale(5))
	s.posts(http.StatusBadRequest, token, gzipped(sale(5))[:30], "Content-Encoding", "gzip")
	s.posts(http.StatusUnsupportedMediaType, token, gzipped(sale(5)))
	s.posts(http.StatusRequestEntityTooLarge, token, gzipped(strings.Repeat(" ", 33<<20)), "Content-Encoding", "gzip")
	u.does("token", "revoke", "1").has("revoked", "true", "false", "false").hides(token)
	s.posts(http.StatusUnauthorized, token, sale(5))
	s.stop()
	u.sees("SELECT count() AS n FROM orders", "n", "4")
}

// outOfReach has addresses at which no store listens.
func outOfReach(t *testing.T) stores.Addresses {
	return stores.Addresses{ClickHouse: "clickhouse://" + freeAddress(t), Postgres: "postgres://" + freeAddress(t) + "/none"}
}

// link is a way to a store that a test can cut.
type link struct {
	net.Listener
	mu          sync.Mutex
	cut         bool
	connections []net.Conn
}

func linkTo(t *testing.T, network, address string) *link {
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	l := &link{Listener: listener}
	t.Cleanup(func() { _ = l.Close() })
	go func() {
		for near, err := l.Accept(); err == nil; near, err = l.Accept() {
			l.join(near, network, address)
		}
	}()
	return l
}

func (l *link) join(near net.Conn, network, address string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.cut {
		_ = near.Close()
	} else if far, err := net.Dial(network, address); err == nil {
		l.connections = append(l.connections, near)
		for _, ends := range [][2]net.Conn{{near, far}, {far, near}} {
			go func() {
				_, _ = io.Copy(ends[0], ends[1])
				_ = ends[0].Close()
			}()
		}
	}
}

func (l *link) setCut(cut bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for l.cut = cut; cut && len(l.connections) > 0; l.connections = l.connections[1:] {
		_ = l.connections[0].Close()
	}
}

func TestSendersGoOnWhileTheStoresAreDownUpToTheLimit(t *testing.T) {
	u := newOperator(t, files{"feeds/orders.yaml": strings.Replace(pushed, "every: 1s", "every: 1s, max_spool: 2kB", 1)})
	token, real := u.senderToken(), testenv.Addresses(t)
	warehouse, _ := url.Parse(real.ClickHouse)
	toClickHouse, toPostgres := linkTo(t, "tcp", warehouse.Host), linkTo(t, "unix", strings.Fields(real.Postgres)[0][len("host="):]+"/.s.PGSQL.5432")
	warehouse.Host = toClickHouse.Addr().String()
	s := u.servesOn(stores.Addresses{ClickHouse: warehouse.String(), Postgres: fmt.Sprintf("postgres://decant@%s/postgres?sslmode=disable", toPostgres.Addr())})
	eventually(t, "the server is ready", func() bool {
		status, _ := s.post(token, sale(0), "Idempotency-Key", "0")
		return status == http.StatusAccepted
	})
	s.logs("published")
	eventually(t, "the loaded segment has left the spool", func() bool {
		segments, _ := filepath.Glob(filepath.Join(u.Dir, ".decant/spool/orders/*.sealed"))
		return segments == nil
	})

	toClickHouse.setCut(true)
	toPostgres.setCut(true)
	sent := 1
	for status := http.StatusAccepted; status == http.StatusAccepted && sent < 100; sent++ {
		status, _ = s.post(token, sale(sent), "Idempotency-Key", fmt.Sprint(sent))
	}
	if answer := s.posts(http.StatusServiceUnavailable, token, sale(99)); sent < 5 || !strings.Contains(answer, "spool is full") {
		t.Fatalf("after %d requests: %s", sent, answer)
	}
	s.logs("cannot load orders")
	toClickHouse.setCut(false)
	toPostgres.setCut(false)
	eventually(t, "there is room again", func() bool { status, _ := s.post(token, sale(sent-1)); return status == http.StatusAccepted })
	u.comesToSee("SELECT count() AS n, uniqExact(id) AS ids FROM orders", "n ids", fmt.Sprint(sent, sent))
}

func TestAnOutlierRaisesAnAlertAndHoldsNoStream(t *testing.T) {
	u := newOperator(t, files{
		"feeds/orders.yaml": pushed,
		"kpis/sales.yaml":   "feed: orders\nmeasures: [{name: top, max: amount}]\nbounds: [{measure: top, max: 100}]",
	})
	token, s := u.senderToken(), u.serves()
	eventually(t, "the server is ready", func() bool { status, _ := s.post(token, sale(1)+sale(999)); return status == http.StatusAccepted })
	s.logs("alert: KPI sales fails its bounds test")
	u.sees(allOrders, orderCells, "1 1.00", "999 999.00")
}
