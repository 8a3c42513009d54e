package main

import (
	"io"
	"net"
	"net/http"
	"net/url"
	"sync"
	"testing"

	"github.com/decant-etl/decant/internal/testenv"
)

// cuttable passes connections on to an address until it is cut. It stays connected to the store, which a broken handshake would end.
func cuttable(t *testing.T, to string) (address string, cut func()) {
	listener, err := (&net.ListenConfig{}).Listen(t.Context(), "tcp", "127.0.0.1:0")
	must(t, err)
	ended := make(chan struct{})
	go func() {
		for near, err := listener.Accept(); err == nil; near, err = listener.Accept() {
			if far, err := (&net.Dialer{}).DialContext(t.Context(), "tcp", to); err == nil {
				go func() { _, _ = io.Copy(far, near) }()
				go func() { _, _ = io.Copy(near, far) }()
				go func() { <-ended; _ = near.Close() }()
			}
		}
	}()
	cut = sync.OnceFunc(func() { _ = listener.Close(); close(ended) })
	t.Cleanup(cut)
	return listener.Addr().String(), cut
}

func TestAChangeWhileAStoreIsDownGives503(t *testing.T) {
	t.Parallel()
	u := newOperator(t, files{"feeds/orders.yaml": orders})
	addresses := testenv.Addresses(t)
	clickhouse, err := url.Parse(addresses.ClickHouse)
	must(t, err)
	var cut func()
	clickhouse.Host, cut = cuttable(t, clickhouse.Host)
	addresses.ClickHouse = clickhouse.String()
	c := u.clientOf(u.servesOn(addresses), "--role admin")
	dismiss := func() answer { return c.calls("POST /feeds/orders/dismiss", `{"class": "invalid"}`) }
	eventually(t, "the stores are open", func() bool { return dismiss().status == http.StatusOK })
	_, opened := u.Open()
	ledger := opened.Control.Handle()
	defer func() { _ = ledger.Close() }()
	_, err = ledger.ExecContext(t.Context(), "ALTER TABLE users RENAME password TO lost")
	must(t, err)
	c.calls("POST /tokens", `{"roles": ["analyst"], "user": "li"}`).is(http.StatusServiceUnavailable).hides("SQLSTATE")
	_, err = ledger.ExecContext(t.Context(), "ALTER TABLE users RENAME lost TO password")
	must(t, err)

	cut()
	a := dismiss().is(http.StatusServiceUnavailable)
	a.hides("ClickHouse", "127.0.0.1")
	if a.header.Get("Retry-After") == "" {
		t.Error("there is no Retry-After")
	}
	u.does("audit", "--action", "dismiss failed").has("detail", "a store could not answer")
}
