package embedded

import (
	"errors"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/decant-etl/decant/internal/base/localfile"
	"github.com/decant-etl/decant/internal/base/message"
)

const postgresFolder = "postgres"

// inherited is the data folder as PostgreSQL sees it. Passing it open lets an unprivileged
// account use a folder that it could not walk to, such as one in root's home.
const inherited = "/proc/self/fd/3"

// FindPostgres returns the folder that holds initdb and postgres.
func FindPostgres() (string, error) {
	var folders []string
	if path, err := exec.LookPath("initdb"); err == nil {
		if path, err = filepath.EvalSymlinks(path); err == nil {
			folders = append(folders, filepath.Dir(path))
		}
	}
	patterns := []string{"/usr/lib/postgresql/*/bin", "/usr/pgsql-*/bin"}
	if cache, err := os.UserCacheDir(); err == nil {
		unpacked := filepath.Join(cache, "decant", "postgresql") // by deploy/setup.sh, without root
		patterns = append(patterns, unpacked+"/bin", unpacked+"/usr/lib/postgresql/*/bin")
	}
	for _, pattern := range patterns {
		matches, _ := filepath.Glob(pattern)
		slices.Reverse(matches)
		folders = append(folders, matches...)
	}
	for _, folder := range folders {
		if localfile.Exists(filepath.Join(folder, "initdb")) && localfile.Exists(filepath.Join(folder, "postgres")) {
			return folder, nil
		}
	}
	return "", message.Error("embedded.postgres_missing")
}

type postgresStore struct {
	dir string
	bin string
}

func (p *postgresStore) data() string    { return filepath.Join(p.dir, postgresFolder) }
func (p *postgresStore) logPath() string { return filepath.Join(p.dir, "postgres.log") }

func (p *postgresStore) command() (*exec.Cmd, func(), error) {
	if !localfile.Exists(p.data()) {
		if err := p.initialise(); err != nil {
			return nil, nil, err
		}
	}
	// After an upgrade of the machine, the programs that wrote the data are often still there.
	version, _ := os.ReadFile(filepath.Join(p.data(), "PG_VERSION"))
	if own := filepath.Join(p.bin, "..", "..", strings.TrimSpace(string(version)), "bin"); localfile.Exists(filepath.Join(own, "postgres")) {
		p.bin = own
	}
	p.clearStaleLocks()
	cmd, folder, err := p.program(p.data(), "postgres", "-D", inherited, "-k", inherited, "-p", "5432",
		"-c", "listen_addresses=", "-c", "shared_buffers=32MB", "-c", "max_connections=100")
	if err != nil {
		return nil, nil, err
	}
	return cmd, func() {
		if cmd.Process != nil {
			_ = cmd.Process.Signal(syscall.SIGINT) // fast shutdown; fails only if it has ended
		}
		_ = folder.Close()
	}, nil
}

// clearStaleLocks removes the locks of a server that was killed, if its number now belongs to
// another program or to a corpse: PostgreSQL would take that for a running server.
func (p *postgresStore) clearStaleLocks() {
	pid := p.pidFile()[0]
	if _, err := os.Stat("/proc/" + pid); pid == "" || err != nil {
		return
	}
	running, _ := os.Stat("/proc/" + pid + "/cwd")
	if ours, err := os.Stat(p.data()); err == nil && !os.SameFile(running, ours) {
		_ = os.Remove(filepath.Join(p.data(), "postmaster.pid"))
		_ = os.Remove(filepath.Join(p.data(), ".s.PGSQL.5432.lock"))
	}
}

func (p *postgresStore) pidFile() []string {
	text, _ := os.ReadFile(filepath.Join(p.data(), "postmaster.pid"))
	return strings.Split(string(text), "\n")
}

func (p *postgresStore) ready(pid int) bool {
	const statusLine = 7
	lines := p.pidFile()
	return len(lines) > statusLine && lines[0] == strconv.Itoa(pid) && strings.TrimSpace(lines[statusLine]) == "ready"
}

// initialise builds the data folder aside, so that an interruption leaves no half of one.
func (p *postgresStore) initialise() error {
	aside := p.data() + ".new"
	if err := errors.Join(os.RemoveAll(aside), os.Mkdir(aside, 0o700)); err != nil {
		return err
	}
	cmd, folder, err := p.program(aside, "initdb", "-D", inherited, "-U", "decant", "-A", "trust", "-E", "UTF8", "--no-locale")
	if err != nil {
		return err
	}
	output, err := cmd.CombinedOutput()
	if err := errors.Join(err, folder.Close()); err != nil {
		return message.Error("embedded.initdb_failed", "cause", err, "output", output)
	}
	return os.Rename(aside, p.data())
}

func (p *postgresStore) program(data, name string, args ...string) (*exec.Cmd, *os.File, error) {
	cmd := exec.Command(filepath.Join(p.bin, name), args...)
	cmd.Dir, cmd.Env = "/", []string{"LC_ALL=C", "PATH=" + os.Getenv("PATH")}
	if unpacked, _, ok := strings.Cut(p.bin, "/usr/lib/postgresql/"); ok && unpacked != "" {
		cmd.Env = append(cmd.Env, "LD_LIBRARY_PATH="+unpacked+"/usr/lib/x86_64-linux-gnu")
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGINT}
	var err error
	if os.Geteuid() == 0 {
		if cmd.SysProcAttr.Credential, err = unprivilegedOwner(data); err != nil {
			return nil, nil, err
		}
	}
	folder, err := os.Open(data)
	cmd.ExtraFiles = []*os.File{folder}
	return cmd, folder, err
}

// unprivilegedOwner returns the data folder's owner, after handing it over if that is root.
func unprivilegedOwner(data string) (*syscall.Credential, error) {
	var stat syscall.Stat_t
	if err := syscall.Stat(data, &stat); err != nil {
		return nil, err
	}
	if stat.Uid != 0 {
		return &syscall.Credential{Uid: stat.Uid, Gid: stat.Gid}, nil
	}
	for _, name := range []string{"decant", "postgres", "nobody"} {
		account, err := user.Lookup(name)
		if err != nil || account.Uid == "0" {
			continue
		}
		if output, err := exec.Command("chown", "-R", account.Uid+":"+account.Gid, data).CombinedOutput(); err != nil {
			return nil, message.Error("embedded.chown_failed", "cause", err, "output", output)
		}
		return unprivilegedOwner(data)
	}
	return nil, message.Error("embedded.root_refused")
}
