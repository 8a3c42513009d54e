package main

import (
	"fmt"
	"strings"
	"testing"

	mqtt "github.com/eclipse/paho.mqtt.golang"

	"github.com/decant-etl/decant/internal/testenv/servers"
)

type broker struct {
	*servers.Broker
	t *testing.T
}

func newBroker(t *testing.T) *broker {
	t.Helper()
	started, err := servers.Mosquitto(t.Context(), t.TempDir(), "")
	must(t, err)
	t.Cleanup(started.Stop)
	return &broker{started, t}
}

func (b *broker) project(source string) files {
	return files{
		"decant.yaml": fmt.Sprintf("connections: {broker: {url: 'mqtt://%s'}}", b.Address),
		"feeds/meters.yaml": "source: {connection: broker, topic: 'city/{district}/{device}', every: 1s" + source + "}\n" +
			"columns: [{name: district, type: string}, {name: device, type: string}, {name: n, type: int, from: values.n}]\n",
	}
}

func (b *broker) publishes(topic string, retained bool, payloads ...string) {
	b.t.Helper()
	client := mqtt.NewClient(mqtt.NewClientOptions().AddBroker(b.Address))
	defer client.Disconnect(100)
	token := client.Connect()
	for i := 0; token.Wait() && token.Error() == nil && i < len(payloads); i++ {
		token = client.Publish(topic, 1, retained, payloads[i])
	}
	if token.Error() != nil {
		b.t.Fatal(token.Error())
	}
}

const metered = "SELECT district, device, count() AS rows, uniqExact(n) AS numbers FROM meters GROUP BY ALL ORDER BY ALL"

func TestMQTTMessagesWaitAtTheBrokerAndArriveOnce(t *testing.T) {
	t.Parallel()
	b := newBroker(t)
	u := newOperator(t, b.project(""))
	b.publishes("city/west/R", true, counted(1, 1)...)
	u.does("run").has("loaded", "1").says("no session")
	u.does("connections", "test").has("status", "ok")

	// Far more than the broker has in flight at once.
	b.publishes("city/east/A", false, append(counted(1, 300), "not JSON")...)
	u.does("run").has("loaded rejected", "300 1")
	u.does("rejects", "list").has("class", "malformed").says("city/east/A")

	s := u.serves()
	b.publishes("city/east/B", false, counted(1, 5)...)
	s.logs("published")
	u.does("run")
	b.Stop()
	s.logs("cannot receive meters")
	must(t, b.Start(t.Context()))
	b.publishes("city/east/B", false, counted(6, 9)...)
	u.comesToSee(metered, "district device rows numbers", "east A 300 300", "east B 9 9", "west R 1 1")
}

func TestWhatIsNotOnDiskIsNotAcknowledgedToTheBroker(t *testing.T) {
	t.Parallel()
	b := newBroker(t)
	u := newOperator(t, b.project(", max_spool: 1kB"))
	u.edits("feeds/meters.yaml", "columns:", "key: [device, n]\ncolumns:")
	u.does("run")
	b.publishes("city/east/A", false, counted(1, 100)...)
	s := u.servesOn(outOfReach(t))
	s.logs("reached max_spool")
	s.stop()
	u.Write(files{"feeds/meters.yaml": strings.Replace(u.read("feeds/meters.yaml"), ", max_spool: 1kB", "", 1)})
	u.does("run")
	u.sees(metered, "rows numbers", "100 100")
}

func TestMQTTOverTLSChecksBothCertificates(t *testing.T) {
	t.Parallel()
	certificate, err := servers.NewCertificate()
	must(t, err)
	u, secure := newOperator(t, files{"ca.pem": certificate.Cert, "key.pem": certificate.Key}), freeAddress(t)
	started, err := servers.Mosquitto(t.Context(), t.TempDir(), fmt.Sprintf(
		"listener %s 127.0.0.1\ncafile %[2]s/ca.pem\ncertfile %[2]s/ca.pem\nkeyfile %[2]s/key.pem\nrequire_certificate true", portOf(secure), u.Dir))
	must(t, err)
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
