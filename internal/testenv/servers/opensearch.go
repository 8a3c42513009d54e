package servers

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
)

const openSearchSettings = `
discovery.type: single-node
network.host: 127.0.0.1
http.port: %d
transport.port: %d
cluster.routing.allocation.disk.threshold_enabled: false
`

const openSearchLogging = `
appender.console.type = Console
appender.console.name = console
rootLogger.level = warn
rootLogger.appenderRef.console.ref = console
`

// OpenSearch starts one node with a small heap, from a home that has only the module which HTTP needs.
func OpenSearch(ctx context.Context) (*Daemon, error) {
	d, ports, err := newDaemon(2)
	if err != nil {
		return nil, err
	}
	d.URL = fmt.Sprintf("http://127.0.0.1:%d", ports[0])
	programs, account, err := d.openSearchPrograms(ctx)
	home := filepath.Join(d.Dir, "home")
	for _, folder := range []string{"", "config", "plugins", "modules", "bin", "tmp"} {
		err = errors.Join(err, os.Mkdir(filepath.Join(home, folder), 0o700))
		if account != nil {
			err = errors.Join(err, os.Chown(filepath.Join(home, folder), nobody, nobody))
		}
	}
	for _, part := range []string{"lib", "agent", "modules/transport-netty4"} {
		err = errors.Join(err, os.Symlink(filepath.Join(programs, "libexec/opensearch", part), filepath.Join(home, part)))
	}
	if err = errors.Join(err,
		os.WriteFile(filepath.Join(home, "config/opensearch.yml"), fmt.Appendf(nil, openSearchSettings, ports[0], ports[1]), 0o644),
		os.WriteFile(filepath.Join(home, "config/log4j2.properties"), []byte(openSearchLogging), 0o644),
	); err != nil {
		return nil, errors.Join(err, os.RemoveAll(d.Dir))
	}
	cmd := exec.Command(filepath.Join(programs, "lib/jvm/bin/java"), "-Xmx256m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1",
		"-javaagent:"+home+"/agent/opensearch-agent.jar", "-Djava.io.tmpdir="+home+"/tmp", "-Dlog4j2.disable.jmx=true",
		"-Dopensearch.path.home="+home, "-Dopensearch.path.conf="+home+"/config", "-Dopensearch.distribution.type=tar",
		"-cp", home+"/lib/*", "org.opensearch.bootstrap.OpenSearch")
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: account}
	return d, d.run(ctx, cmd, func(context.Context) error {
		response, err := http.Get(d.URL + "/_cluster/health?wait_for_status=green")
		if err != nil {
			return err
		} else if response.StatusCode != http.StatusOK {
			err = errors.New(response.Status)
		}
		return errors.Join(err, response.Body.Close())
	})
}

// openSearchPrograms is where deploy/setup.sh has put OpenSearch and its Java. It refuses root, so root gets
// another account for it, and a copy that this account can reach.
func (d *Daemon) openSearchPrograms(ctx context.Context) (folder string, account *syscall.Credential, err error) {
	cache, _ := os.UserCacheDir()
	folder = filepath.Join(cache, "decant/opensearch")
	if os.Geteuid() != 0 {
		return folder, nil, nil
	}
	reachable := filepath.Join(d.Dir, "programs")
	if exec.CommandContext(ctx, "cp", "-aT", "--link", folder, reachable).Run() != nil {
		if output, err := exec.CommandContext(ctx, "cp", "-aT", folder, reachable).CombinedOutput(); err != nil {
			return "", nil, fmt.Errorf("copy OpenSearch (`deploy/setup.sh test` installs it): %w: %s", err, output)
		}
	}
	return reachable, &syscall.Credential{Uid: nobody, Gid: nobody}, os.Chmod(d.Dir, 0o755)
}
