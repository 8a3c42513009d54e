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
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"time"

	mqtt "github.com/eclipse/paho.mqtt.golang"

	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/testenv/servers"
)

// limitsOfPages has a feed read an API whose answers do not end.
func (b *bench) limitsOfPages(ctx context.Context, s *site) error {
	page := repeated("[", `{"id": 1, "note": "x"},`, farPast, "{}]")
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/long":
			_ = page(w) // the reader hangs up
		case "/packed":
			w.Header().Set("Content-Encoding", "gzip")
			_ = gzipped(page)(w)
		default:
			http.Redirect(w, r, r.URL.Path+"x", http.StatusFound)
		}
	}))
	defer api.Close()
	for _, c := range [][3]string{{"API: a page of 512 MiB", "long", "32 MiB"}, {"API: the same in gzip", "packed", "32 MiB"}, {"API: redirects without end", "away", "redirect"}} {
		if err := s.write(map[string]string{
			project.File:       fmt.Sprintf("name: bench\nconnections: {api: {url: %q}}", api.URL),
			"feeds/pages.yaml": "source: {connection: api, api: " + c[1] + "}" + limitColumns,
		}); err != nil {
			return err
		}
		b.refused(c[0], c[2], s.attempt(ctx, "run", "pages"))
	}
	return os.Remove(filepath.Join(s.dir, "feeds/pages.yaml"))
}

// listeners are the ways into a `serve`.
type listeners struct {
	*site
	web, devices, broker, token, method string
}

func (b *bench) limitsOfServe(ctx context.Context, s *site) error {
	broker, err := servers.Mosquitto(ctx, b.dir, "")
	if err != nil {
		return err
	}
	defer broker.Stop()
	web, webErr := servers.FreeAddress()
	devices, devicesErr := servers.FreeAddress()
	err = s.write(map[string]string{
		project.File:          "name: bench\nbranches: {names: east}\nconnections: {broker: {url: 'mqtt://" + broker.Address + "'}}",
		"feeds/posted.yaml":   "source: {push: true}" + limitColumns,
		"feeds/devices.yaml":  "source: {every: 1s, listen: '" + devices + "'}" + limitColumns,
		"feeds/topic.yaml":    "source: {every: 1s, connection: broker, topic: t}" + limitColumns,
		"feeds/gathered.yaml": "source: {branches: all}" + limitColumns,
	})
	var tokens []struct{ Token string }
	made, failure := s.decant(ctx, "token", "create", "--role", "admin")
	if err := errors.Join(err, webErr, devicesErr, failure, json.Unmarshal(made.stdout, &tokens)); err != nil {
		return err
	}
	l, long := listeners{s, web, devices, broker.Address, tokens[0].Token, http.MethodPost}, repeated(`{"ids": ["`, "x", farPast, `"]}`)
	branch := l
	made, err = s.decant(ctx, "token", "create", "--role", "sender", "--scope", "branch=east")
	if err := errors.Join(err, json.Unmarshal(made.stdout, &tokens)); err != nil {
		return err
	}
	branch.token, branch.method = tokens[0].Token, http.MethodPut
	for _, c := range []struct {
		what, says string
		send       func(context.Context) (string, error)
	}{
		{"HTTP: records of 512 MiB", "32 MiB", l.request("feeds/posted/records", long, nil)},
		{"HTTP: the same in gzip", "32 MiB", l.request("feeds/posted/records", gzipped(long), http.Header{"Content-Encoding": {"gzip"}})},
		{"HTTP: a worksheet of 512 MiB", "64 MiB", l.request("feeds/posted/worksheet?format=csv", long, nil)},
		{"HTTP: a JSON request of 512 MiB", "413", l.request("feeds/posted/replay", long, http.Header{"Content-Type": {"application/json"}})},
		{"HTTP: a header of 128 KiB", "431", l.request("feeds/posted/records", literal("{}"), http.Header{"X-Long": {strings.Repeat("x", 128<<10)}})},
		{"HTTP: a bundle's piece of 512 MiB", "more than 1 MiB", branch.request("branch/pieces/gathered.20240101000000000.1."+strings.Repeat("0", 64)+".1-of-1", long, nil)},
		{"HJ 212: a packet of 512 MiB", "hung up", l.sendPacket},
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
func (l listeners) served(ctx context.Context, send func(context.Context) (string, error)) (got refusal, err error) {
	server := l.capped(ctx, "serve", "--listen", l.web)
	stop, err := startServer(ctx, server, l.web)
	if err != nil {
		return got, err
	}
	ctx, cancel := context.WithTimeout(ctx, 6*refusalSeconds*time.Second)
	defer cancel()
	start := time.Now()
	got.words, err = send(ctx)
	got.seconds = time.Since(start).Seconds()
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", server.Process.Pid)) // a server that has died fails the scan
	_, peak, _ := strings.Cut(string(status), "VmHWM:")
	_, died := fmt.Sscan(peak, &got.megabytes)
	got.megabytes *= 1024 / 1e6
	return got, cmp.Or(stop(), died, err)
}

func (l listeners) request(path string, body content, header http.Header) func(context.Context) (string, error) {
	return func(ctx context.Context) (string, error) {
		from, to := io.Pipe()
		go func() { to.CloseWithError(body(to)) }()
		request, err := http.NewRequestWithContext(ctx, l.method, "http://"+l.web+"/api/v1/"+path, from)
		if err != nil {
			return "", err
		} else if header != nil {
			request.Header = header
		}
		request.Header.Set("Authorization", "Bearer "+l.token)
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			return "", err
		}
		text, _ := io.ReadAll(response.Body) // the server may hang up behind its answer
		return response.Status + " " + string(text), response.Body.Close()
	}
}

func (l listeners) sendPacket(ctx context.Context) (string, error) {
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", l.devices)
	if err != nil {
		return "", err
	}
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	if repeated("##9999QN=1;CP=&&", "x", farPast, "&&0000\r\n")(conn) == nil {
		return "it took all", conn.Close()
	}
	return "it hung up", cmp.Or(ctx.Err(), conn.Close())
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
