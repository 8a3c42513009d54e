package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"strings"
	"time"

	mqtt "github.com/eclipse/paho.mqtt.golang"

	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/testenv/servers"
)

// listeners are the ways into a `serve`.
type listeners struct {
	*site
	web, devices, broker, token, method string
	// client keeps the console's cookie.
	client *http.Client
}

// sending gives the words of the answer.
type sending func(context.Context) (string, error)

func (b *bench) limitsOfServe(ctx context.Context, s *site) error {
	broker, err := servers.Mosquitto(ctx, b.dir, "")
	if err != nil {
		return err
	}
	defer broker.Stop()
	web, webErr := servers.FreeAddress()
	devices, devicesErr := servers.FreeAddress()
	if err := errors.Join(webErr, devicesErr, s.write(map[string]string{
		project.File:          "name: bench\nbranches: {names: east}\nconnections: {broker: {url: 'mqtt://" + broker.Address + "'}}",
		"feeds/posted.yaml":   "source: {push: true}" + limitColumns,
		"feeds/small.yaml":    "source: {push: true, every: 1h, cut_at: 32MiB, max_spool: 32MiB}" + limitColumns,
		"feeds/devices.yaml":  "source: {every: 1s, listen: '" + devices + "'}" + limitColumns,
		"feeds/topic.yaml":    "source: {every: 1s, connection: broker, topic: t}" + limitColumns,
		"feeds/gathered.yaml": "source: {branches: all}" + limitColumns,
	})); err != nil {
		return err
	}
	var users []struct{ Password string }
	user, err := s.decant(ctx, "user", "add", "owner", "--role", "admin")
	admin, adminErr := s.token(ctx, "--role", "admin")
	east, eastErr := s.token(ctx, "--role", "sender", "--scope", "branch=east")
	jar, jarErr := cookiejar.New(nil)
	if err := errors.Join(err, adminErr, eastErr, jarErr, json.Unmarshal(user.stdout, &users)); err != nil {
		return err
	}
	l := listeners{s, web, devices, broker.Address, admin, http.MethodPost, &http.Client{Jar: jar}}
	reader, branch := l, l
	reader.method, branch.method, branch.token = http.MethodGet, http.MethodPut, east
	const records, worksheet = "api/v1/feeds/posted/records", "api/v1/feeds/posted/worksheet?format=csv"
	long, inGzip := repeated(`{"ids": ["`, "x", farPast, `"]}`), http.Header{"Content-Encoding": {"gzip"}}
	file := repeated("--b\r\nContent-Disposition: form-data; name=file; filename=a.csv\r\n\r\n", "x", farPast, "\r\n--b--\r\n")
	multipart := http.Header{"Content-Type": {"multipart/form-data; boundary=b"}}
	owner := func(send sending) sending { return after(l.logIn("owner", users[0].Password), send) }
	for _, c := range []struct {
		what, says string
		send       sending
	}{
		{"HTTP: records of 512 MiB", "32 MiB", l.request(records, long, nil)},
		{"HTTP: the same in gzip", "32 MiB", l.request(records, gzipped(long), inGzip)},
		{"HTTP: the same from 16 at once", "16 times 413", atOnce(16, l.request(records, long, nil))},
		{"HTTP: more than the spool takes", "times 503", atOnce(16, l.request("api/v1/feeds/small/records", repeated(`{"note": "`, "x", 8<<20, `"}`), nil))},
		{"HTTP: a worksheet of 512 MiB", "64 MiB", l.request(worksheet, long, nil)},
		{"HTTP: the same from 8 at once", "8 times 413", atOnce(8, l.request(worksheet, long, nil))},
		{"HTTP: a JSON request of 512 MiB", "413", l.request("api/v1/feeds/posted/replay", long, http.Header{"Content-Type": {"application/json"}})},
		{"HTTP: the same from 32 at once", "32 times 413", atOnce(32, l.request("api/v1/feeds/posted/replay", long, http.Header{"Content-Type": {"application/json"}}))},
		{"HTTP: a header of 128 KiB", "431", l.request(records, literal("{}"), http.Header{"X-Long": {strings.Repeat("x", 128<<10)}})},
		{"HTTP: a bundle's piece of 512 MiB", "more than 1 MiB", branch.request("api/v1/branch/pieces/gathered.20240101000000000.1."+strings.Repeat("0", 64)+".1-of-1", long, nil)},
		{"HTTP: a list's page of a billion", "100000", reader.request("api/v1/batches?limit=1000000000", nil, nil)},
		{"HTTP: 1,000 requests at once", "times 429", atOnce(1000, reader.request("api/v1/kpis", nil, nil))},
		{"HTTP: a connection behind 1,024", waitedItsTurn, behind(1024, web, "GET /healthz HTTP/1.1\r\nHost: a\r\n\r\n")},
		{"console: a worksheet of 512 MiB", "64 MiB", owner(l.request("rejects/upload", file, multipart))},
		{"console: a sample of 512 MiB", "64 MiB", owner(l.request("editor/sample", file, multipart))},
		{"console: the same from 8 at once", "8 times 400", owner(atOnce(8, l.request("editor/sample", file, multipart)))},
		{"console: a login of 512 MiB", "400", l.request("login", file, multipart)},
		{"console: 100 wrong passwords at once", "95 times 429", atOnce(100, l.logIn("owner", "not the password"))},
		{"HJ 212: a packet of 512 MiB", "hung up", l.sendPackets(repeated("##9999QN=1;CP=&&", "x", farPast, "&&0000\r\n"))},
		{"HJ 212: 24 million bad packets", "hung up", l.sendPackets(repeated("", "##0010QN=1;CP=&&0000\r\n", farPast, ""))},
		{"HJ 212: a connection behind 4,096", waitedItsTurn, behind(4096, devices, goodPacket)},
		{"MQTT: a message of 128 MiB", "limit of 32 MiB", l.publish},
	} {
		got, err := l.served(ctx, c.send)
		if err != nil {
			got.words = "nothing: " + err.Error()
		}
		b.refused(c.what, c.says, got)
	}
	return nil
}

// served sends to a capped server of its own, which must be ready before and after.
func (l listeners) served(ctx context.Context, send sending) (got refusal, err error) {
	server := l.capped(ctx, "serve", "--listen", l.web)
	stop, err := startServer(ctx, server, l.web)
	if err != nil {
		return got, err
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	start := time.Now()
	got.words, err = send(ctx)
	got.seconds = time.Since(start).Seconds()
	l.client.CloseIdleConnections()
	var died error
	got.megabytes, died = peakSoFar(fmt.Sprint(server.Process.Pid))
	return got, cmp.Or(died, stop(), err)
}

// request sends a body of no stated length, so that the server must read up to its limit.
func (l listeners) request(path string, body content, header http.Header) sending {
	return func(ctx context.Context) (string, error) {
		request, err := http.NewRequestWithContext(ctx, l.method, "http://"+l.web+"/"+path, nil)
		if err != nil {
			return "", err
		} else if header != nil {
			request.Header = header.Clone()
		}
		if body != nil {
			from, to := io.Pipe()
			go func() { to.CloseWithError(body(to)) }()
			request.Body = from
		}
		request.Header.Set("Authorization", "Bearer "+l.token)
		response, err := l.client.Do(request)
		if err != nil {
			return "", err
		}
		text, _ := io.ReadAll(response.Body) // the server may hang up behind its answer
		return response.Status + " " + string(text), response.Body.Close()
	}
}

func (l listeners) logIn(name, password string) sending {
	form := url.Values{"name": {name}, "password": {password}}
	return l.request("login", literal(form.Encode()), http.Header{"Content-Type": {"application/x-www-form-urlencoded"}})
}

func after(first, then sending) sending {
	return func(ctx context.Context) (string, error) {
		if _, err := first(ctx); err != nil {
			return "", err
		}
		return then(ctx)
	}
}

func (l listeners) sendPackets(packets content) sending {
	return func(ctx context.Context) (string, error) {
		conn, err := new(net.Dialer).DialContext(ctx, "tcp", l.devices)
		if err != nil {
			return "", err
		}
		defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
		if packets(conn) == nil {
			return "it took all", conn.Close()
		}
		return "it hung up", cmp.Or(ctx.Err(), conn.Close())
	}
}

// publish gives the reject that the message becomes. It is retained, since the server may not have subscribed yet.
func (l listeners) publish(ctx context.Context) (string, error) {
	client := mqtt.NewClient(mqtt.NewClientOptions().AddBroker("tcp://" + l.broker))
	defer client.Disconnect(0)
	if token := client.Connect(); token.Wait() && token.Error() != nil {
		return "", token.Error()
	} else if token := client.Publish("t", 1, true, strings.Repeat("x", farPast/4)); token.Wait() && token.Error() != nil {
		return "", token.Error()
	}
	for ; ; time.Sleep(100 * time.Millisecond) {
		problems, err := l.Warehouse.Strings(ctx, "SELECT toString(problems) FROM "+l.Warehouse.ODS+".rejects WHERE feed = 'topic'")
		if err != nil || len(problems) > 0 {
			return strings.Join(problems, " "), err
		}
	}
}
