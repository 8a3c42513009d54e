package main

import (
	"context"
	_ "embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

//go:embed duckdb.sql
var duckScript string

// duckDB times the job as one script on a database file.
func (s *site) duckDB(ctx context.Context, path string, want cardTotals) (seconds float64, err error) {
	program, err := exec.LookPath("duckdb")
	cache, _ := os.UserCacheDir()
	if err != nil {
		program = filepath.Join(cache, "decant/duckdb/bin/duckdb")
	}
	cmd := exec.CommandContext(ctx, program, "-bail", "-csv", "-noheader", "duck.db")
	cmd.Dir, cmd.Env, cmd.Stdin = s.dir, append(os.Environ(), "CARDS="+path), strings.NewReader(duckScript)
	start := time.Now()
	out, err := cmd.CombinedOutput()
	seconds = time.Since(start).Seconds()
	if err != nil {
		return 0, fmt.Errorf("duckdb (`deploy/setup.sh bench` installs it): %w: %s", err, out)
	}
	if got := strings.TrimSpace(string(out)); got != fmt.Sprintf("%d,%d,%d", want.Loaded, want.cents, want.Read-want.Loaded) {
		return 0, fmt.Errorf("DuckDB has the rows, cents and rejects %s, and should have those of %+v", got, want)
	}
	return seconds, nil
}
