package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/decant-etl/decant/internal/testenv/servers"
)

func TestMQTTOverTLSChecksBothCertificates(t *testing.T) {
	t.Parallel()
	certificate, err := servers.NewCertificate()
	succeeds(t, err)
	u, secure := newOperator(t, files{"ca.pem": certificate.Cert, "key.pem": certificate.Key}), freeAddress(t)
	started, err := servers.Mosquitto(t.Context(), t.TempDir(), fmt.Sprintf(
		"listener %s 127.0.0.1\ncafile %[2]s/ca.pem\ncertfile %[2]s/ca.pem\nkeyfile %[2]s/key.pem\nrequire_certificate true", strings.TrimPrefix(secure, "127.0.0.1:"), u.Dir))
	succeeds(t, err)
	t.Cleanup(started.Stop)
	b := &broker{started, t}
	u.Write(b.project(""))
	connects := func(settings string) {
		u.Write(files{"decant.yaml": fmt.Sprintf("connections: {broker: {url: 'mqtts://%s', %s}}", secure, settings)})
	}
	b.publishes("city/west/R", true, counted(1, 1)...)
	connects("cert_file: ca.pem, key_file: key.pem")
	u.exits(exitFailed, "connections", "test").says("unknown authority")
	connects("ca_file: ca.pem")
	u.exits(exitFailed, "connections", "test").has("status", "failed")
	connects("ca_file: ca.pem, cert_file: ca.pem, key_file: key.pem")
	u.does("run")
	u.sees(metered, "district device rows", "west R 1")
}
