package main

import (
	"net/http"
	"strings"
	"testing"

	"github.com/decant-etl/decant/internal/testenv"
	"github.com/decant-etl/decant/internal/testenv/servers"
)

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

func TestServeSpeaksHTTPS(t *testing.T) {
	t.Parallel()
	certificate, err := servers.NewCertificate()
	must(t, err)
	u := newOperator(t, files{"cert.pem": certificate.Cert, "key.pem": certificate.Key, "decant.yaml": "connections: {self: {url: 'https://x', ca_file: cert.pem}}"})
	u.exits(exitUsage, "serve", "--listen", "0", "--tls-cert", "cert.pem", "--tls-key", "cert.pem").says("--tls-key")
	s := u.servesOn(testenv.Addresses(t), "--tls-cert", "cert.pem", "--tls-key", "key.pem")
	trusting, err := u.Load().TLS("self")
	must(t, err)
	request, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, s.url+"/healthz", nil)
	response, err := (&http.Transport{TLSClientConfig: trusting, DisableKeepAlives: true}).RoundTrip(request)
	must(t, err)
	_ = response.Body.Close()
	if response.TLS == nil || response.StatusCode != http.StatusOK {
		t.Errorf("%s answered %s", s.url, response.Status)
	}
}
