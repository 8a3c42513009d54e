package main

import (
	"net/http"
	"testing"

	"github.com/decant-etl/decant/internal/testenv"
	"github.com/decant-etl/decant/internal/testenv/servers"
)

func TestServeSpeaksHTTPS(t *testing.T) {
	t.Parallel()
	certificate, err := servers.NewCertificate()
	if err != nil {
		t.Fatal(err)
	}
	u := newOperator(t, files{"cert.pem": certificate.Cert, "key.pem": certificate.Key, "decant.yaml": "connections: {self: {url: 'https://x', ca_file: cert.pem}}"})
	u.exits(exitUsage, "serve", "--listen", "0", "--tls-cert", "cert.pem", "--tls-key", "cert.pem").says("--tls-key")
	s := u.servesOn(testenv.Addresses(t), "--tls-cert", "cert.pem", "--tls-key", "key.pem")
	trusting, err := u.Load().TLS("self")
	if err != nil {
		t.Fatal(err)
	}
	request, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, s.url+"/healthz", nil)
	response, err := (&http.Transport{TLSClientConfig: trusting, DisableKeepAlives: true}).RoundTrip(request)
	if err != nil {
		t.Fatal(err)
	}
	if _ = response.Body.Close(); response.TLS == nil || response.StatusCode != http.StatusOK {
		t.Errorf("%s answered %s", s.url, response.Status)
	}
}
