package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/decant-etl/decant/internal/store/embedded"
	"github.com/decant-etl/decant/internal/testenv/servers"
)

// composeService is a service as docker-compose resolves it.
type composeService struct {
	Image, User, Restart string
	Command, Entrypoint  []string
	Environment          map[string]string
	WorkingDir           string `json:"working_dir"`
	MemLimit             int64  `json:"mem_limit,string"`
	Volumes              []struct{ Type, Source, Target string }
	Healthcheck          struct{ Test []string }
	Logging              struct{ Options map[string]string }
	Ports                []struct {
		HostIP string `json:"host_ip"`
		Target int
	}
}

// stack runs docker-compose.yml without containers. Mounts become folders, and addresses move to loopback.
type stack struct {
	t        *testing.T
	dir      string
	services map[string]composeService
	// addresses has each address of the file, and then the one that stands in for it.
	addresses []string
	// withHTTP opens ClickHouse's HTTP port, which only outside tools use.
	withHTTP bool
}

func newStack(t *testing.T) *stack {
	t.Helper()
	s := &stack{t: t, dir: t.TempDir()}
	must(t, os.Chmod(filepath.Dir(s.dir), 0o755)) // Decant is not root
	must(t, os.CopyFS(filepath.Join(s.dir, "deploy"), os.DirFS("../../deploy")))
	config := exec.Command(cachedProgram("compose/bin/docker-compose"), "-f", "../../docker-compose.yml", "--project-directory", s.dir, "config", "--format", "json")
	config.Env = []string{"HOME=" + s.dir}
	if os.Getuid() != 0 {
		config.Env = append(config.Env, fmt.Sprintf("DECANT_USER=%d:%d", os.Getuid(), os.Getgid()))
	}
	var file struct{ Services map[string]composeService }
	must(t, json.Unmarshal([]byte(s.completes(config).stdout), &file))
	s.services = file.Services

	self, err := os.ReadFile("/proc/self/exe")
	must(t, err)
	must(t, os.WriteFile(filepath.Join(s.dir, "decant"), self, 0o755))
	for _, service := range s.services {
		for _, volume := range service.Volumes {
			if source := s.folder(volume.Type, volume.Source); !strings.HasSuffix(source, ".xml") {
				must(t, os.MkdirAll(source, 0o755))
			}
		}
	}
	must(t, os.Symlink(s.local("decant", "/project/inbox"), s.local("decant", "/project")+"/inbox"))
	return s
}

func (s *stack) folder(kind, source string) string {
	if kind == "volume" {
		return filepath.Join(s.dir, "volumes", source)
	}
	return source
}

// local turns a service's paths and addresses into this machine's.
func (s *stack) local(service, text string) string {
	pairs := slices.Clone(s.addresses)
	for _, volume := range slices.Backward(s.services[service].Volumes) { // a later mount lies over an earlier one
		pairs = append(pairs, volume.Target, s.folder(volume.Type, volume.Source))
	}
	return strings.NewReplacer(append(pairs, "0.0.0.0", "127.0.0.1")...).Replace(text)
}

func (s *stack) reads(service, path string) string {
	s.t.Helper()
	text, err := os.ReadFile(s.local(service, path))
	must(s.t, err)
	return string(text)
}

// command is a program in a service's container: it has that environment and no other.
func (s *stack) command(name, program string, args ...string) *exec.Cmd {
	if program == "curl" {
		program = cachedProgram("curl/bin/curl")
	}
	service, cmd := s.services[name], exec.Command(program)
	for _, arg := range args {
		cmd.Args = append(cmd.Args, s.local(name, arg))
	}
	cmd.Dir, cmd.Env = s.local(name, service.WorkingDir), []string{asCommand + "=1", "PATH=" + s.dir + ":" + os.Getenv("PATH")}
	for variable, value := range service.Environment {
		cmd.Env = append(cmd.Env, variable+"="+s.local(name, value))
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	var account syscall.Credential
	if _, err := fmt.Sscanf(service.User, "%d:%d", &account.Uid, &account.Gid); err == nil && os.Getuid() == 0 {
		cmd.SysProcAttr.Credential = &account
	}
	return cmd
}

func (s *stack) decant(args ...string) *exec.Cmd {
	return s.command("decant", filepath.Join(s.dir, "decant"), args...)
}

// does is `docker compose exec decant decant`.
func (s *stack) does(args ...string) outcome {
	s.t.Helper()
	return s.completes(s.decant(append(args, "--json")...))
}

func (s *stack) completes(cmd *exec.Cmd) outcome {
	s.t.Helper()
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); err != nil {
		s.t.Fatalf("%q: %v\n%s%s", cmd.Args, err, &stdout, &stderr)
	}
	return outcome{s.t, cmd.Args, exitDone, stdout.String(), stderr.String()}
}

// keeps runs a server until the test ends.
func (s *stack) keeps(cmd *exec.Cmd) *serving {
	s.t.Helper()
	log := &serving{t: s.t}
	cmd.Stdout, cmd.Stderr = log, log
	must(s.t, cmd.Start())
	s.t.Cleanup(func() {
		_, _ = cmd.Process.Kill(), cmd.Wait()
		if s.t.Failed() {
			s.t.Logf("%q logged:\n%s", cmd.Args, log)
		}
	})
	return log
}

func (s *stack) becomesHealthy(service string) {
	s.t.Helper()
	check := s.services[service].Healthcheck.Test
	eventually(s.t, service+" is healthy", func() bool { return s.command(service, check[1], check[2:]...).Run() == nil })
}

func (s *stack) setsUp() outcome {
	s.t.Helper()
	entry := s.services["setup"].Entrypoint
	return s.completes(s.command("setup", entry[0], entry[1:]...))
}

// startsClickHouse gives the embedded engine the server's two files. The engine needs `default` to start, so that account stays.
func (s *stack) startsClickHouse() {
	s.t.Helper()
	dir := s.local("clickhouse", "/var/lib/clickhouse")
	before, after, removed := strings.Cut(s.reads("clickhouse", "/etc/clickhouse-server/users.d/decant.xml"), `<default remove="remove"/>`)
	if !removed {
		s.t.Error("the server keeps its account that has no password")
	}
	for folder, text := range map[string]string{"users.d": before + after, "config.d": s.reads("clickhouse", clickhouseSettings)} {
		must(s.t, os.Mkdir(filepath.Join(dir, folder), 0o700))
		must(s.t, os.WriteFile(filepath.Join(dir, folder, "decant.xml"), []byte(text), 0o600))
	}
	cmd, address, ready, stop, err := embedded.ClickHouseCommand(s.t.Context(), dir)
	must(s.t, err)
	s.t.Cleanup(stop)
	if s.withHTTP {
		web := freeAddress(s.t)
		start := "SYSTEM START LISTEN HTTP; " + s.reads("clickhouse", "/var/lib/clickhouse/start.sql")
		must(s.t, os.WriteFile(filepath.Join(dir, "start.sql"), []byte(start), 0o600))
		must(s.t, os.WriteFile(filepath.Join(dir, "config.d", "http.xml"), []byte("<clickhouse><http_port>"+portOf(web)+"</http_port></clickhouse>"), 0o600))
		s.addresses = append(s.addresses, "clickhouse:8123", web)
	}
	s.keeps(cmd)
	eventually(s.t, "ClickHouse listens", ready)
	s.addresses = append(s.addresses, "clickhouse:9000", address)
}

const clickhouseSettings = "/etc/clickhouse-server/config.d/zz-decant.xml"

// startsPostgres does what the image's entry point does: it makes the account's database, and demands its password.
func (s *stack) startsPostgres() {
	s.t.Helper()
	service, rules := s.services["postgres"], filepath.Join(s.dir, "pg_hba.conf")
	must(s.t, os.WriteFile(rules, []byte("host postgres all all trust\nhost all all all scram-sha-256\n"), 0o644))
	settings := slices.DeleteFunc(slices.Clone(service.Command[1:]), func(arg string) bool { return arg == "-c" })
	server, err := servers.Postgres(s.t.Context(), append(settings, "fsync=on", "hba_file="+rules)...)
	must(s.t, err)
	s.t.Cleanup(server.Stop)
	account, password := service.Environment["POSTGRES_USER"], s.reads("postgres", service.Environment["POSTGRES_PASSWORD_FILE"])
	for _, statement := range []string{"CREATE DATABASE " + account, fmt.Sprintf("ALTER ROLE %s PASSWORD '%s'", account, strings.TrimSpace(password))} {
		_, err := server.DB.ExecContext(s.t.Context(), statement)
		must(s.t, err)
	}
	s.addresses = append(s.addresses, "postgres:5432", fmt.Sprint("127.0.0.1:", server.Port))
}

func (s *stack) startsSeaweedFS() {
	s.t.Helper()
	cmd := s.command("seaweedfs", cachedProgram("seaweedfs/bin/weed"), append([]string{"-logtostderr"}, s.services["seaweedfs"].Command...)...)
	s3 := freeAddress(s.t)
	for _, listener := range []string{"s3.port.grpc", "master.port", "master.port.grpc", "volume.port", "volume.port.grpc", "filer.port", "filer.port.grpc"} {
		cmd.Args = append(cmd.Args, "-"+listener+"="+portOf(freeAddress(s.t)))
	}
	cmd.Args = append(cmd.Args, "-s3.port="+portOf(s3), "-s3.localSocket=s3.sock", "-filer.localSocket=filer.sock")
	cmd.Dir, s.addresses = s.dir, append(s.addresses, "seaweedfs:8333", s3, "127.0.0.1:8333", s3)
	s.keeps(cmd)
}
