package servers

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/decant-etl/decant/internal/store/objectstore"
)

const s3Identities = `{"identities": [{"name": "decant", "actions": ["Admin", "Read", "Write", "List", "Tagging"],
	"credentials": [{"accessKey": "decant", "secretKey": "test-secret"}]}]}`

// SeaweedFS starts an S3 server. Its URL names an empty bucket; add a prefix with url.JoinPath.
func SeaweedFS(ctx context.Context) (*Daemon, error) {
	listeners := []string{"s3.port", "s3.port.grpc", "master.port", "master.port.grpc", "volume.port", "volume.port.grpc", "filer.port", "filer.port.grpc"}
	d, ports, err := newDaemon(len(listeners))
	if err != nil {
		return nil, err
	}
	d.URL = fmt.Sprintf("s3://decant:test-secret@127.0.0.1:%d/decant?secure=false&region=us-east-1", ports[0])
	address, err := url.Parse(d.URL)
	if err := errors.Join(err, os.WriteFile(filepath.Join(d.Dir, "s3.json"), []byte(s3Identities), 0o600)); err != nil {
		return nil, err
	}
	store, err := objectstore.Open(address, nil)
	if err != nil {
		return nil, err
	}
	defer store.Close()
	options := []string{"-logtostderr", "server", "-dir=" + d.Dir, "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false",
		"-master.volumeSizeLimitMB=64", "-volume.max=100", "-volume.minFreeSpace=0", "-master.electionTimeout=200ms", "-master.heartbeatInterval=50ms",
		"-s3", "-s3.config=s3.json", "-s3.port.iceberg=0", "-s3.localSocket=" + filepath.Join(d.Dir, "s3.sock"), "-filer.localSocket=" + filepath.Join(d.Dir, "filer.sock")}
	for i, name := range listeners {
		options = append(options, fmt.Sprintf("-%s=%d", name, ports[i]))
	}
	return d, d.run(ctx, exec.Command(installed("seaweedfs/bin/weed", "weed"), options...), func(ctx context.Context) error {
		if err := store.Prepare(ctx, false); err != nil {
			return err
		}
		if _, err := store.Put(ctx, "ready", strings.NewReader("yes"), 3); err != nil {
			return err
		}
		return store.Delete(ctx, "ready")
	})
}
