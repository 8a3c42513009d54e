package servers

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"
)

// Daemon is a running server that holds files.
type Daemon struct {
	URL string
	// Dir is the server's own folder, which goes when it stops.
	Dir string

	cmd *exec.Cmd
}

// newDaemon also finds so many free ports.
func newDaemon(count int) (d *Daemon, ports []int, err error) {
	for range count {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return nil, nil, err
		}
		defer func() { _ = listener.Close() }()
		ports = append(ports, listener.Addr().(*net.TCPAddr).Port)
	}
	dir, err := os.MkdirTemp("", "decant-daemon-")
	return &Daemon{Dir: dir}, ports, err
}

// installed finds a program where deploy/setup.sh puts it in the user's cache, or else takes its usual place.
func installed(inCache, usual string) string {
	cache, _ := os.UserCacheDir()
	if path, err := exec.LookPath(filepath.Join(cache, "decant", inCache)); err == nil {
		return path
	}
	return usual
}

// run starts the command, and waits until ready succeeds.
func (d *Daemon) run(ctx context.Context, cmd *exec.Cmd, ready func(context.Context) error) error {
	log, err := os.Create(filepath.Join(d.Dir, "log"))
	if err != nil {
		return err
	}
	d.cmd, cmd.Dir, cmd.Stdout, cmd.Stderr = cmd, d.Dir, log, log
	cmd.SysProcAttr = cmp.Or(cmd.SysProcAttr, &syscall.SysProcAttr{})
	cmd.SysProcAttr.Pdeathsig, cmd.SysProcAttr.Setpgid = syscall.SIGKILL, true
	if err := errors.Join(cmd.Start(), log.Close()); err != nil {
		return errors.Join(fmt.Errorf("%w (`deploy/setup.sh test` installs it)", err), os.RemoveAll(d.Dir))
	}
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	for err := ready(ctx); err != nil; err = ready(ctx) {
		select {
		case <-ctx.Done():
			text, _ := os.ReadFile(log.Name())
			d.Stop()
			return fmt.Errorf("%s did not start: %w\n%s", cmd.Path, err, text)
		case <-time.After(50 * time.Millisecond):
		}
	}
	return nil
}

// Stop ends the server with its children, and removes its files.
func (d *Daemon) Stop() {
	_ = syscall.Kill(-d.cmd.Process.Pid, syscall.SIGKILL)
	_ = d.cmd.Wait()
	_ = os.RemoveAll(d.Dir)
}
