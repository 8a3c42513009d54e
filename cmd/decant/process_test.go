package main

import (
	"bytes"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"testing"
	"time"

	"github.com/decant-etl/decant/internal/testenv"
)

// process is `decant` as a process of its own, which a test can kill.
type process struct {
	*exec.Cmd
	t              *testing.T
	stdout, stderr bytes.Buffer
}

func (u *operator) spawns(environment []string, args ...string) *process {
	p := &process{Cmd: exec.CommandContext(u.t.Context(), os.Args[0], append([]string{"-C", u.Dir, "--json"}, args...)...), t: u.t}
	p.Env, p.Stdout, p.Stderr = slices.Concat(os.Environ(), environment, []string{asCommand + "=1"}), &p.stdout, &p.stderr
	must(u.t, p.Start())
	return p
}

func (p *process) kill() { _, _ = p.Process.Kill(), p.Wait() }

func (p *process) ends(status int) outcome {
	p.t.Helper()
	_ = p.Wait()
	if p.ProcessState.ExitCode() != status {
		p.t.Fatalf("%q: %s, want exit %d\n%s%s", p.Args, p.ProcessState, status, &p.stdout, &p.stderr)
	}
	return outcome{p.t, p.Args, status, p.stdout.String(), p.stderr.String()}
}

// startOnSharedStores keeps the ledger in the sources' PostgreSQL, since no other process can reach that of the tests.
func (u *operator) startOnSharedStores(args ...string) *process {
	ledger, err := sourceServers[postgres]()
	must(u.t, err)
	return u.spawns([]string{"DECANT_POSTGRES_URL=" + ledger.URL, "DECANT_CLICKHOUSE_URL=" + testenv.Addresses(u.t).ClickHouse}, args...)
}

// runsFor runs the project, and kills the process if it takes longer than that.
func (u *operator) runsFor(limit time.Duration) (killed bool) {
	for patience := time.Now().Add(time.Minute); ; time.Sleep(200 * time.Millisecond) {
		p := u.startOnSharedStores("run")
		killer := time.AfterFunc(limit, func() { _ = p.Process.Kill() })
		err := p.Wait()
		killer.Stop()
		if err == nil || !p.ProcessState.Exited() {
			return err != nil
		}
		// A client that dies in its handshake takes the embedded engine with it, until its supervisor has it back.
		if output := p.stdout.String() + p.stderr.String(); !engineAway.MatchString(output) || time.Now().After(patience) {
			u.t.Fatalf("run: %v\n%s", err, output)
		}
	}
}

var engineAway = regexp.MustCompile(`ClickHouse: .*(connection refused|connection reset|broken pipe|EOF)`)
