package main

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/decant-etl/decant/internal/testenv"
	"github.com/decant-etl/decant/internal/testenv/servers"
)

// sharedServer starts a server at the first call, and stops it after the last test.
func sharedServer[Server interface{ Stop() }](start func(context.Context) (Server, error)) func() (Server, error) {
	return sync.OnceValues(func() (Server, error) {
		server, err := start(context.Background())
		if err == nil {
			testenv.AtEnd(server.Stop)
		}
		return server, err
	})
}

// cachedProgram is where setup.sh unpacks a program, or else its name, for the PATH to find.
func cachedProgram(name string) string {
	cache, _ := os.UserCacheDir()
	if path, err := exec.LookPath(filepath.Join(cache, "decant", name)); err == nil {
		return path
	}
	return filepath.Base(name)
}

func freeAddress(t *testing.T) string {
	t.Helper()
	address, err := servers.FreeAddress()
	must(t, err)
	return address
}

func portOf(address string) string { return address[strings.LastIndex(address, ":")+1:] }
