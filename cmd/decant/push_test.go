package main

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/decant-etl/decant/internal/store/stores"
	"github.com/decant-etl/decant/internal/testenv"
)

func gzipped(text string) string {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = io.WriteString(w, text)
	_ = w.Close()
	return packed.String()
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

func TestSendersGoOnWhileTheStoresAreDownUpToTheLimit(t *testing.T) {
	u := newOperator(t, files{"feeds/orders.yaml": strings.Replace(pushed, "every: 1s", "every: 1s, max_spool: 2kB", 1)})
	token, real := u.senderToken(), testenv.Addresses(t)
	warehouse, _ := url.Parse(real.ClickHouse)
	toClickHouse, toPostgres := linkTo(t, "tcp", warehouse.Host), linkTo(t, "unix", strings.Fields(real.Postgres)[0][len("host="):]+"/.s.PGSQL.5432")
	warehouse.Host = toClickHouse.address
	s := u.servesOn(stores.Addresses{ClickHouse: warehouse.String(), Postgres: fmt.Sprintf("postgres://decant@%s/postgres?sslmode=disable", toPostgres.address)})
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

func TestASilentStreamIsAWarningUntilItSends(t *testing.T) {
	t.Parallel()
	u := newOperator(t, files{"feeds/orders.yaml": pushed + "expect: {every: 5m}"})
	u.exits(exitFailed, "run").has("status").says("Warning: orders: data is expected every 5m")
	u.exits(exitFailed, "doctor").says(`"warning"`, "none has ever been published")
	token := u.senderToken()
	u.serves().posts(http.StatusAccepted, token, sale(1))
	u.comesToSee(allOrders, orderCells, "1 1.00")
	u.does("run").hides("Warning")
}
