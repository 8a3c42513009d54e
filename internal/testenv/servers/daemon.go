package servers

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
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
	if ports, err = freePorts(count); err != nil {
		return nil, nil, err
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
	if err := await(ctx, ready); err != nil {
		text, _ := os.ReadFile(log.Name())
		d.Stop()
		return fmt.Errorf("%s did not start: %w\n%s", cmd.Path, err, text)
	}
	return nil
}

// Stop ends the server with its children, and removes its files.
func (d *Daemon) Stop() {
	_ = syscall.Kill(-d.cmd.Process.Pid, syscall.SIGKILL)
	_ = d.cmd.Wait()
	_ = os.RemoveAll(d.Dir)
}

// furnish writes the server's own files, and makes the folder that it serves.
func (d *Daemon) furnish(files map[string][]byte) error {
	err := os.Mkdir(filepath.Join(d.Dir, "files"), 0o755)
	for name, content := range files {
		err = errors.Join(err, os.WriteFile(filepath.Join(d.Dir, name), content, 0o600))
	}
	return err
}

// unpackedCommand runs a server that deploy/setup.sh has unpacked, or else the machine's own.
func unpackedCommand(program string, arguments ...string) *exec.Cmd {
	cmd := exec.Command(installed("drops/usr/sbin/"+program, "/usr/sbin/"+program), arguments...)
	if libraries, _ := filepath.Glob(filepath.Join(cmd.Path, "../../lib/*-linux-gnu")); libraries != nil {
		cmd.Env = append(os.Environ(), "LD_LIBRARY_PATH="+libraries[0])
	}
	return cmd
}

// nobody is the account of servers that refuse root.
const nobody = 65534
