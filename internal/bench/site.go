package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"time"

	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/stores"
)

// binary is what `make build` writes.
const binary = "bin/decant"

// site is a fresh project whose embedded stores keep running until it is closed.
type site struct {
	*stores.Stores
	dir string
	// env is added to the environment of its commands.
	env []string
}

// newSite writes a project named bench, in the zone Asia/Shanghai unless files has a decant.yaml.
func (b *bench) newSite(ctx context.Context, files map[string]string) (*site, error) {
	dir, err := os.MkdirTemp(b.dir, "site-")
	if err != nil {
		return nil, err
	}
	s := &site{dir: dir}
	if err := errors.Join(s.write(map[string]string{project.File: "name: bench\ntimezone: Asia/Shanghai\n"}), s.write(files)); err != nil {
		return nil, err
	}
	p, err := project.Load(dir)
	if err != nil {
		return nil, err
	}
	s.Stores, err = stores.Open(ctx, p, stores.Addresses{}, func(string) {})
	return s, err
}

func (s *site) write(files map[string]string) error {
	for name, text := range files {
		path := filepath.Join(s.dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o644)); err != nil {
			return err
		}
	}
	return nil
}

// close stops the stores and frees their disk.
func (s *site) close() {
	s.Close()
	_ = os.RemoveAll(s.dir)
}

// usage is what one command took, from its start to its exit, and what it wrote.
type usage struct {
	seconds, megabytes float64
	stdout, stderr     []byte
	// cpu is the seconds of processor time, without the stores'.
	cpu float64
}

// decant runs a command with --json, as a process of its own.
func (s *site) decant(ctx context.Context, args ...string) (usage, error) {
	cmd := exec.CommandContext(ctx, binary, append([]string{"-C", s.dir, "--json"}, args...)...)
	cmd.Env = append(os.Environ(), s.env...)
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	if os.Getenv("DECANT_TRACE") != "" {
		cmd.Stderr = io.MultiWriter(os.Stderr, &stderr)
	}
	if err := forgetPeak(); err != nil {
		return usage{}, err
	}
	start := time.Now()
	stdout, err := cmd.Output()
	if err != nil {
		return usage{}, fmt.Errorf("decant %q: %w\n%s", args, err, &stderr)
	}
	return usage{time.Since(start).Seconds(), peakOf(cmd), stdout, stderr.Bytes(), (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds()}, nil
}

// load runs a command that makes batches, and demands that their accounts add up to these.
func (s *site) load(ctx context.Context, want control.Counts, args ...string) (usage, error) {
	used, err := s.decant(ctx, args...)
	if err != nil {
		return used, err
	}
	var batches []control.Counts
	if err := json.Unmarshal(used.stdout, &batches); err != nil {
		return used, err
	}
	var got control.Counts
	for _, counts := range batches {
		got = got.Plus(counts)
	}
	if got != want {
		return used, fmt.Errorf("decant %q: the accounts are %+v, and should be %+v", args, got, want)
	}
	return used, nil
}

// token makes one with these flags.
func (s *site) token(ctx context.Context, flags ...string) (string, error) {
	var tokens []struct{ Token string }
	made, err := s.decant(ctx, append([]string{"token", "create"}, flags...)...)
	if err := errors.Join(err, json.Unmarshal(made.stdout, &tokens)); err != nil {
		return "", err
	}
	return tokens[0].Token, nil
}

// serve starts `decant serve`, and returns once it is ready.
func (s *site) serve(ctx context.Context, address string) (server *exec.Cmd, stop func() error, err error) {
	server = exec.CommandContext(ctx, binary, "-C", s.dir, "serve", "--listen", address)
	stop, err = startServer(ctx, server, address)
	return server, stop, err
}

func startServer(ctx context.Context, server *exec.Cmd, address string) (stop func() error, err error) {
	if err := forgetPeak(); err != nil {
		return nil, err
	} else if err := server.Start(); err != nil {
		return nil, err
	}
	stop = sync.OnceValue(func() error { return errors.Join(server.Process.Signal(os.Interrupt), server.Wait()) })
	request, _ := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+address+"/readyz", nil)
	request.Close = true // it must not keep one of the server's connections
	for start := time.Now(); time.Since(start) < time.Minute; time.Sleep(100 * time.Millisecond) {
		if response, err := http.DefaultClient.Do(request); err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK {
			return stop, nil
		}
	}
	return nil, errors.Join(errors.New("the server did not get ready"), stop())
}
