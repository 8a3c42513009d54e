package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/decant-etl/decant/internal/store/stores"
	"github.com/decant-etl/decant/internal/testenv"
)

// operator runs commands on a project of its own, through the same code as main.
type operator struct {
	chinese bool
	*testenv.Project
	t *testing.T
	// archive is the address of its storage, or empty for its own folder.
	archive string
	// servers take the place of the stores that the tests share.
	servers *stores.Addresses
	// input is what its commands read.
	input string
}

func newOperator(t *testing.T, project files) *operator {
	t.Helper()
	return &operator{Project: testenv.New(t, project), t: t}
}

// types runs a command as it is given.
func (u *operator) types(args ...string) outcome {
	u.t.Helper()
	var stdout, stderr sharedBuffer
	a := &cli{stdin: strings.NewReader(u.input), stdout: &stdout, stderr: &stderr, addresses: u.Addresses(), chinese: u.chinese}
	if u.servers != nil {
		a.addresses = *u.servers
	}
	a.addresses.Archive = u.archive
	status := a.execute(u.t.Context(), append([]string{"-C", u.Dir}, args...))
	return outcome{u.t, args, status, stdout.String(), stderr.String()}
}

// exits runs a command with --json, and demands its exit status.
func (u *operator) exits(status int, args ...string) outcome {
	u.t.Helper()
	o := u.types(append(args, "--json")...)
	if o.status != status {
		u.t.Fatalf("%q: exit %d, want %d\n%s%s", args, o.status, status, o.stdout, o.stderr)
	}
	return o
}

// does runs a command that must succeed.
func (u *operator) does(args ...string) outcome {
	u.t.Helper()
	return u.exits(exitDone, args...)
}

// sees demands the values of a query's one column, or of several joined by spaces.
func (u *operator) sees(query, columns string, want ...string) {
	u.t.Helper()
	u.does("sql", query).has(columns, want...)
}

// comesToSee is sees for rows that are on their way.
func (u *operator) comesToSee(query, columns string, want ...string) {
	u.t.Helper()
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline) && !slices.Equal(u.does("sql", query).rows(columns), want); {
		time.Sleep(200 * time.Millisecond)
	}
	u.sees(query, columns, want...)
}

func (u *operator) read(name string) string {
	u.t.Helper()
	text, err := os.ReadFile(filepath.Join(u.Dir, name))
	must(u.t, err)
	return string(text)
}

// edits replaces the last occurrence of each piece of a file, given as pairs of old and new.
func (u *operator) edits(name string, pairs ...string) {
	u.t.Helper()
	text := u.read(name)
	for i := 0; i < len(pairs); i += 2 {
		at := strings.LastIndex(text, pairs[i])
		if at < 0 {
			u.t.Fatalf("%s lacks %q:\n%s", name, pairs[i], text)
		}
		text = text[:at] + pairs[i+1] + text[at+len(pairs[i]):]
	}
	u.Write(files{name: text})
}

// rewrites changes the control store, as time or a restore would.
func (u *operator) rewrites(statement string) {
	u.t.Helper()
	_, stores := u.Open()
	handle := stores.Control.Handle()
	defer func() { _ = handle.Close() }()
	if _, err := handle.ExecContext(u.t.Context(), statement); err != nil {
		u.t.Fatal(err)
	}
}

func flipAByte(t *testing.T, path string) {
	t.Helper()
	data, err := os.ReadFile(path)
	if err == nil {
		data[len(data)/2] ^= 1
		err = os.WriteFile(path, data, 0o600)
	}
	must(t, err)
}
