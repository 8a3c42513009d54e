package main

import (
	"crypto/tls"
	"encoding/xml"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"gotest.tools/v3/assert"

	"github.com/decant-etl/decant/internal/store/warehouse"
)

func TestComposeRunsTheExampleOnSeparateStores(t *testing.T) {
	s := newStack(t)
	s.suitsASmallBox()
	s.setsUp().says("decant user add admin --role admin")
	passphrase, readings := s.reads("decant", "/run/decant/backup"), s.reads("decant", "/project/feeds/readings.yaml")+"# edited\n"
	must(t, os.WriteFile(s.local("decant", "/project/feeds/readings.yaml"), []byte(readings), 0o644))
	s.setsUp()
	if s.reads("decant", "/run/decant/backup") != passphrase || s.reads("decant", "/project/feeds/readings.yaml") != readings {
		t.Error("a second start changed a secret or the project")
	}
	if len(passphrase) < 32 || passphrase == s.reads("decant", "/run/decant/dashboards") {
		t.Errorf("the secret %q is short or shared", passphrase)
	}

	s.startsSeaweedFS()
	s.startsPostgres()
	s.startsClickHouse()
	web, live := freeAddress(t), s.reads("decant", "/project/feeds/live.yaml")
	s.addresses = append(s.addresses, "0.0.0.0:8420", web, "127.0.0.1:8420", web, "0.0.0.0:9212", freeAddress(t))
	if !strings.Contains(live, "listen: 0.0.0.0:9212") {
		t.Errorf("the published port would not reach this feed:\n%s", live)
	}
	must(t, os.WriteFile(s.local("decant", "/project/feeds/live.yaml"), []byte(s.local("decant", live)), 0o644))
	s.keeps(s.decant(s.services["decant"].Command...))
	s.becomesHealthy("decant")

	for deadline := time.Now().Add(4 * time.Minute); !slices.Contains(s.does("batches", "list").rows("feed status"), "readings published"); time.Sleep(2 * time.Second) {
		if time.Now().After(deadline) {
			t.Fatal("the example was not loaded")
		}
	}
	s.does("user", "add", "admin", "--role", "admin").has("name", "admin").says("password")
	s.completes(s.command("decant", "curl", "-fsS", "--cacert", "/run/tls/cert.pem", "https://127.0.0.1:8420/readyz"))
	if s.command("decant", "curl", "-fsS", "http://127.0.0.1:8420/readyz").Run() == nil {
		t.Error("the console answers without TLS")
	}
	s.does("kpi", "test", "discharge")
	s.showsOnlyViewsTo("dashboards", "SELECT 1 SETTINGS readonly = 0", "SELECT 1 SETTINGS max_memory_usage = 0",
		"SELECT count() FROM readings SETTINGS additional_table_filters = {'oil_water_dw.readings': '_row = 1'}")
	s.showsOnlyViewsTo("reader")
	s.hasItsClickHouseSettings()

	s.becomesHealthy("seaweedfs")
	taken := s.does("backup").rows("id")
	s.keepsObjectsOnDisk()
	s.does("backup", "list").has("id", taken...)
	anonymous, err := http.Get(s.local("decant", "http://seaweedfs:8333/decant/"))
	must(t, err)
	must(t, anonymous.Body.Close())
	if anonymous.StatusCode != http.StatusForbidden {
		t.Errorf("S3 answers a request without a key with %s", anonymous.Status)
	}
	for _, embedded := range []string{"clickhouse", "postgres", "archive"} {
		if _, err := os.Stat(s.local("decant", "/project/.decant/"+embedded)); err == nil {
			t.Errorf("Decant used its own %s", embedded)
		}
	}
}

func TestComposeKeepsBackupsAndTheirPassphraseOutsideItsVolumes(t *testing.T) {
	t.Parallel()
	s := newStack(t)
	s.services["setup"].Environment["EXAMPLE"], s.services["setup"].Environment["HOST_NAMES"] = "no", "bank.example, 192.0.2.7"
	const passphrase = "that of the last release\n"
	must(t, os.WriteFile(s.local("setup", "/run/decant/backup"), []byte(passphrase), 0o600))
	must(t, os.WriteFile(s.local("setup", "/mnt/old-storage/decant_1.dat"), []byte("old"), 0o600))
	s.setsUp()
	assert.Equal(t, s.reads("seaweedfs", "/data/decant_1.dat"), "old")
	certificate := s.reads("decant", "/run/tls/cert.pem")
	pair, err := tls.X509KeyPair([]byte(certificate), []byte(s.reads("decant", "/run/tls/key.pem")))
	must(t, err)
	must(t, errors.Join(pair.Leaf.VerifyHostname("bank.example"), pair.Leaf.VerifyHostname("192.0.2.7")))

	t.Log("the old volume is copied once, and `down -v` loses nothing")
	must(t, os.WriteFile(s.local("seaweedfs", "/data/decant_1.dat"), []byte("old and new"), 0o600))
	s.setsUp()
	stored, _ := filepath.Glob(filepath.Join(s.dir, "volumes", "*", "*"))
	for _, file := range stored {
		must(t, os.Remove(file))
	}
	s.setsUp()
	assert.Equal(t, s.reads("seaweedfs", "/data/decant_1.dat"), "old and new")
	assert.Equal(t, s.reads("decant", "/run/decant/backup"), passphrase)
	assert.Equal(t, s.reads("decant", "/run/tls/cert.pem"), certificate)
}

func (s *stack) suitsASmallBox() {
	var memory int64
	var ports []string
	pinned := regexp.MustCompile(`^(decant:local|[a-z/-]+:\d+\.\d+.*)$`)
	for name, service := range s.services {
		lasting := service.Restart == "unless-stopped" && service.MemLimit > 0 && len(service.Healthcheck.Test) > 0
		if !pinned.MatchString(service.Image) || service.Logging.Options["max-size"] == "" || !lasting && name != "setup" {
			s.t.Errorf("%s lacks a pinned image, log rotation, a restart policy, a memory limit or a health check", name)
		}
		memory += service.MemLimit
		for _, port := range service.Ports {
			ports = append(ports, fmt.Sprintf("%s %s:%d", name, port.HostIP, port.Target))
		}
	}
	if want := []string{"decant 0.0.0.0:8420", "decant 127.0.0.1:9212"}; !slices.Equal(ports, want) {
		s.t.Errorf("published ports = %q, want %q", ports, want)
	}
	if user := s.services["decant"].User; memory > 4e9 || user == "" || strings.HasPrefix(user, "0:") {
		s.t.Errorf("the services may take %d bytes, and Decant runs as %q", memory, user)
	}
}

func (s *stack) logsIn(account, secret string) *warehouse.Client {
	s.t.Helper()
	password := strings.TrimSpace(s.reads("decant", "/run/decant/"+secret))
	client, err := warehouse.Open("clickhouse://"+account+":"+password+s.local("decant", "@clickhouse:9000"), "oil_water", time.UTC)
	must(s.t, err)
	s.t.Cleanup(func() { _ = client.Close() })
	return client
}

func (s *stack) showsOnlyViewsTo(account string, alsoRefused ...string) {
	client, ctx := s.logsIn(account, account), s.t.Context()
	var inFeed, inKPI string
	must(s.t, client.One(ctx, "SELECT toString(count()) FROM readings", &inFeed))
	must(s.t, client.One(ctx, "SELECT toString(sum(_rows)) FROM kpi_discharge", &inKPI))
	s.does("sql", "SELECT count() AS n FROM readings").has("n", inFeed)
	if inFeed == "0" || inKPI != inFeed {
		s.t.Errorf("%s sees %s readings, and %s in the KPI", account, inFeed, inKPI)
	}
	var open string
	must(s.t, client.One(ctx, "SELECT toString(count()) FROM _rejects_readings WHERE state = 'open' AND notEmpty(cells)", &open))
	if listed := len(s.does("rejects", "list", "readings").rows("id")); listed == 0 || open != strconv.Itoa(listed) {
		s.t.Errorf("%s sees %s of %d rejects", account, open, listed)
	}
	const accessDenied, readOnly, constrained = 497, 164, 452
	for _, statement := range append(alsoRefused,
		"SELECT * FROM oil_water_ods.rejects", "SELECT * FROM oil_water_dw.readings", "SELECT * FROM file('config.xml', LineAsString)",
		"DROP VIEW readings", "CREATE TABLE mine (n Int8) ENGINE = Memory",
	) {
		err := client.Exec(ctx, statement)
		if refusal, ok := errors.AsType[*warehouse.Error](err); !ok || !slices.Contains([]int{accessDenied, readOnly, constrained}, refusal.Code) {
			s.t.Errorf("%s: %s gives %v", account, statement, err)
		}
	}
}

// hasItsClickHouseSettings demands that the engine knows each numeric setting of the file, and has its value.
func (s *stack) hasItsClickHouseSettings() {
	var file struct {
		Settings []struct {
			XMLName xml.Name
			Value   string `xml:",chardata"`
		} `xml:",any"`
	}
	must(s.t, xml.Unmarshal([]byte(s.reads("clickhouse", clickhouseSettings)), &file))
	inForce, err := s.logsIn("decant", "clickhouse").Strings(s.t.Context(), "SELECT name || '=' || value FROM system.server_settings WHERE changed")
	must(s.t, err)
	for _, setting := range file.Settings {
		if _, err := strconv.Atoi(setting.Value); err == nil && !slices.Contains(inForce, setting.XMLName.Local+"="+setting.Value) {
			s.t.Errorf("%s is not %s in %q", setting.XMLName.Local, setting.Value, inForce)
		}
	}
}
