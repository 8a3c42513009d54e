// Package servers starts the databases, brokers and file servers that tests and benchmarks need, on loopback.
package servers

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"

	_ "github.com/go-sql-driver/mysql" // the driver
	_ "github.com/jackc/pgx/v5/stdlib" // the driver

	"github.com/decant-etl/decant/internal/store/embedded"
)

// Server is a running database whose account may do anything.
type Server struct {
	URL  string
	Port int
	// DB is a pool on the same database.
	DB *sql.DB

	// command starts a MariaDB.
	command []string
	cmd     *exec.Cmd
	dir     string
	stop    func()
}

func prepare() (*Server, error) {
	ports, err := freePorts(1)
	dir, failure := os.MkdirTemp("", "decant-source-")
	return &Server{Port: ports[0], dir: dir}, errors.Join(err, failure)
}

// Postgres starts a PostgreSQL that can replicate logically, with these further settings.
func Postgres(ctx context.Context, settings ...string) (*Server, error) {
	s, err := prepare()
	if err != nil {
		return nil, err
	}
	options := []string{"-p", strconv.Itoa(s.Port)}
	for _, setting := range append([]string{"listen_addresses=127.0.0.1", "wal_level=logical", "max_replication_slots=50", "fsync=off"}, settings...) {
		options = append(options, "-c", setting)
	}
	if s.cmd, s.stop, err = embedded.PostgresCommand(s.dir, options...); err != nil {
		return nil, err
	}
	s.URL = fmt.Sprintf("postgres://decant@127.0.0.1:%d/postgres?sslmode=disable", s.Port)
	return s, s.start(ctx, "pgx", s.URL)
}

// MariaDB starts a MariaDB that logs rows, with these further options.
func MariaDB(ctx context.Context, more ...string) (*Server, error) {
	s, err := prepare()
	if err != nil {
		return nil, err
	}
	account, err := user.Current()
	if err != nil {
		return nil, err
	}
	base := FindUnpacked()
	options := []string{"--no-defaults", "--basedir=" + base, "--datadir=" + filepath.Join(s.dir, "data"), "--user=" + account.Username,
		"--innodb-log-file-size=8M", "--innodb-flush-method=nosync", "--debug-no-sync"}
	install := exec.CommandContext(ctx, filepath.Join(base, "bin/mariadb-install-db"), append(options, "--auth-root-authentication-method=normal", "--force")...)
	if output, err := install.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("mariadb-install-db (`deploy/setup.sh test` installs it): %w\n%s", err, output)
	}
	s.command = append(append([]string{filepath.Join(base, "sbin/mariadbd")}, options...), "--bind-address=127.0.0.1", "--port="+strconv.Itoa(s.Port),
		"--socket="+filepath.Join(s.dir, "socket"), "--log-bin=binlog", "--binlog-format=ROW", "--server-id=1", "--character-set-server=utf8mb4")
	return s, s.startMariaDB(ctx, more)
}

// Restart shuts a MariaDB down, and starts it on the same data with other further options.
func (s *Server) Restart(ctx context.Context, more ...string) error {
	if err := errors.Join(s.DB.Close(), s.cmd.Process.Signal(syscall.SIGTERM), s.cmd.Wait()); err != nil {
		return err
	}
	return s.startMariaDB(ctx, more)
}

func (s *Server) startMariaDB(ctx context.Context, more []string) error {
	s.cmd = exec.Command(s.command[0], slices.Concat(s.command[1:], more)...)
	s.cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	s.stop = func() { _ = s.cmd.Process.Kill() }
	s.URL = fmt.Sprintf("mysql://root@127.0.0.1:%d/test", s.Port)
	return s.start(ctx, "mysql", fmt.Sprintf("root@tcp(127.0.0.1:%d)/test", s.Port))
}

// FindUnpacked is the folder that has MariaDB's bin and sbin. If deploy/setup.sh had to unpack
// the programs for want of root, it also puts them and their libraries on this process's paths.
func FindUnpacked() string {
	cache, _ := os.UserCacheDir()
	base := filepath.Join(cache, "decant/databases/usr")
	if _, err := os.Stat(base); err != nil {
		return "/usr"
	}
	libraries, _ := filepath.Glob(base + "/lib/*-linux-gnu")
	for _, folder := range libraries {
		_ = os.Setenv("LD_LIBRARY_PATH", folder)
	}
	_ = os.Setenv("PATH", base+"/bin:"+os.Getenv("PATH"))
	return base
}

func (s *Server) start(ctx context.Context, driver, address string) error {
	log, err := os.Create(filepath.Join(s.dir, "log"))
	if err != nil {
		return err
	}
	s.cmd.Stderr = log
	if s.DB, err = sql.Open(driver, address); err == nil {
		err = s.cmd.Start()
	}
	if err := errors.Join(err, log.Close()); err != nil {
		return err
	}
	if err := await(ctx, s.DB.PingContext); err != nil {
		text, _ := os.ReadFile(log.Name())
		s.Stop()
		return fmt.Errorf("%s did not start: %w\n%s", s.cmd.Path, err, text)
	}
	return nil
}

// Stop ends the server and removes its files.
func (s *Server) Stop() {
	_ = s.DB.Close()
	s.stop()
	_ = s.cmd.Wait()
	_ = os.RemoveAll(s.dir)
}
