package main

import (
	"bytes"
	"os"
	"os/exec"
	"regexp"
	"testing"
	"time"

	"github.com/decant-etl/decant/internal/testenv"
)

type process struct {
	*exec.Cmd
	t              *testing.T
	stdout, stderr bytes.Buffer
}

func (p *process) ends(status int) outcome {
	p.t.Helper()
	if _ = p.Wait(); p.ProcessState.ExitCode() != status {
		p.t.Fatalf("%q: %s, want exit %d\n%s%s", p.Args, p.ProcessState, status, &p.stdout, &p.stderr)
	}
	return outcome{p.t, p.Args, status, p.stdout.String(), p.stderr.String()}
}

// process is `decant` as a process of its own, which keeps its ledger in the source server, since only that can be reached from it.
func (b *business) process(args ...string) (*exec.Cmd, *bytes.Buffer) {
	ledger, err := sourceServers[postgres]()
	if err != nil {
		b.t.Fatal(err)
	}
	cmd, output := exec.CommandContext(b.t.Context(), os.Args[0], append([]string{"-C", b.Dir, "--json"}, args...)...), &bytes.Buffer{}
	cmd.Env = append(os.Environ(), asCommand+"=1", "DECANT_POSTGRES_URL="+ledger.URL, "DECANT_CLICKHOUSE_URL="+testenv.Addresses(b.t).ClickHouse)
	cmd.Stdout, cmd.Stderr = output, output
	return cmd, output
}

// runsFor runs the project, and kills the process if it takes longer than that.
func (b *business) runsFor(limit time.Duration) (killed bool) {
	for patience := time.Now().Add(time.Minute); ; time.Sleep(200 * time.Millisecond) {
		cmd, output := b.process("run")
		if err := cmd.Start(); err != nil {
			b.t.Fatal(err)
		}
		killer := time.AfterFunc(limit, func() { _ = cmd.Process.Kill() })
		err := cmd.Wait()
		if killer.Stop(); err == nil || !cmd.ProcessState.Exited() {
			return err != nil
		}
		// A client that dies in its handshake takes the embedded engine with it, until its supervisor has it back.
		if !engineAway.Match(output.Bytes()) || time.Now().After(patience) {
			b.t.Fatalf("run: %v\n%s", err, output)
		}
	}
}

var engineAway = regexp.MustCompile(`ClickHouse: .*(connection refused|connection reset|broken pipe|EOF)`)
