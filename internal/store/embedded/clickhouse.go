package embedded

import (
	"bytes"
	"crypto/rand"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"text/template"

	"github.com/decant-etl/decant/internal/base/freeport"
	"github.com/decant-etl/decant/internal/base/localfile"
)

//go:embed clickhouse.xml
var configXML string

//go:embed users.xml
var usersXML string

// listening is a file that the engine writes once its port is open.
const listening = "listening"

// access survives a restart, so that running commands can reconnect.
type access struct {
	Port           int
	Password       string
	ReaderPassword string
}

type clickhouseStore struct {
	dir      string
	library  string
	database string
	cluster  *testCluster

	mu     sync.Mutex
	access access
}

func (c *clickhouseStore) logPath() string { return filepath.Join(c.dir, "engine.log") }

func (c *clickhouseStore) grant(database string) grant {
	c.mu.Lock()
	defer c.mu.Unlock()
	url := func(user, password string) string {
		return fmt.Sprintf("clickhouse://%s:%s@127.0.0.1:%d", user, password, c.access.Port)
	}
	granted := grant{ClickHouseURL: url("decant", c.access.Password)}
	if database == c.database {
		granted.ReaderURL = url("reader", c.access.ReaderPassword)
	}
	return granted
}

func (c *clickhouseStore) command() (*exec.Cmd, func(), error) {
	if err := c.configure(); err != nil {
		return nil, nil, err
	}
	// The engine serves until its standard input closes, which also happens if the supervisor dies.
	lifeline, holder, err := os.Pipe()
	if err != nil {
		return nil, nil, err
	}
	cmd := self(engineCommand, c.library, "--config-file=config.xml", "--path="+filepath.Join(c.dir, "data"), "--queries-file", "start.sql", "/dev/stdin")
	cmd.Dir, cmd.Stdin = c.dir, lifeline
	return cmd, func() { _, _ = holder.Close(), lifeline.Close() }, nil
}

// ready does not knock at the port, because a refused handshake aborts the engine.
func (c *clickhouseStore) ready(int) bool { return localfile.Exists(filepath.Join(c.dir, listening)) }

func (c *clickhouseStore) configure() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if err := errors.Join(os.MkdirAll(c.dir, 0o700), os.RemoveAll(filepath.Join(c.dir, listening))); err != nil {
		return err
	}
	// Running commands keep the address that they were given, so only the first start may choose one.
	if c.access.Port == 0 {
		if err := c.chooseAccess(); err != nil {
			return err
		}
	}
	if c.cluster != nil {
		c.access.Password = c.cluster.Password
	}
	saved, err := json.Marshal(c.access)
	if err != nil {
		return err
	}
	settings := struct {
		access
		Database string
		Cluster  *testCluster
	}{c.access, c.database, c.cluster}
	files := map[string]string{
		"access.json": string(saved),
		"config.xml":  configXML,
		"users.xml":   usersXML,
		"start.sql":   "SYSTEM START LISTEN TCP; SELECT 1 INTO OUTFILE '" + listening + "'",
	}
	for name, text := range files {
		var filled bytes.Buffer
		if err := template.Must(template.New(name).Parse(text)).Execute(&filled, settings); err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(c.dir, name), filled.Bytes(), 0o600); err != nil {
			return err
		}
	}
	return nil
}

func (c *clickhouseStore) chooseAccess() (err error) {
	saved, _ := os.ReadFile(filepath.Join(c.dir, "access.json"))
	if json.Unmarshal(saved, &c.access) != nil {
		c.access = access{Password: rand.Text(), ReaderPassword: rand.Text()}
	}
	c.access.Port, err = freeport.Reserve(c.access.Port)
	return err
}
