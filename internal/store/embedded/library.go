package embedded

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"time"

	"github.com/gofrs/flock"

	"github.com/decant-etl/decant/internal/base/localfile"
	"github.com/decant-etl/decant/internal/base/message"
)

const (
	engineFile    = "libchdb.so"
	engineVersion = "26.7.3-stable.1"
	enginePackage = "@chdb/lib-linux-x64-gnu@" + engineVersion
	engineSHA256  = "36ad4e999882821ef13cf2d0f52c93f48e6ee1b4498b35a201c23ce4b8d15bf5"
)

// FindEngine returns the path of the ClickHouse engine library. It looks in CHDB_LIB_PATH,
// beside the binary and in the user's cache, and else fetches the pinned one into the cache.
func FindEngine(ctx context.Context, notify func(string)) (string, error) {
	if runtime.GOARCH != "amd64" {
		return "", message.Error("embedded.x86_only")
	}
	if path := os.Getenv("CHDB_LIB_PATH"); path != "" {
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			path = filepath.Join(path, engineFile)
		}
		if !localfile.Exists(path) {
			return "", message.Error("embedded.engine_path_missing", "path", path)
		}
		return filepath.Abs(path)
	}
	if binary, err := os.Executable(); err == nil && localfile.Exists(filepath.Join(filepath.Dir(binary), engineFile)) {
		return filepath.Join(filepath.Dir(binary), engineFile), nil
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", message.Error("embedded.engine_not_found", "cause", err)
	}
	path := filepath.Join(cache, "decant", "chdb-"+engineVersion, engineFile)
	if localfile.Exists(path) {
		return path, nil
	}
	notify(message.Text("embedded.fetching_engine"))
	if err := fetchEngine(ctx, path); err != nil {
		return "", message.Error("embedded.engine_fetch_failed", "cause", err, "file", engineFile)
	}
	return path, nil
}

func fetchEngine(ctx context.Context, path string) error {
	work := path + ".download"
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	lock := flock.New(path + ".lock")
	if _, err := lock.TryLockContext(ctx, 100*time.Millisecond); err != nil {
		return err
	}
	defer func() { _, _ = os.RemoveAll(work), lock.Unlock() }()
	if localfile.Exists(path) {
		return nil
	}
	if err := os.MkdirAll(work, 0o755); err != nil {
		return err
	}
	for _, args := range [][]string{
		{"npm", "pack", "--silent", "--ignore-scripts", enginePackage},
		{"tar", "-xzf", "chdb-lib-linux-x64-gnu-" + engineVersion + ".tgz", "--no-same-owner", "package/" + engineFile},
	} {
		// deploy/setup.sh puts npm beside the engine where it cannot install it.
		cmd := exec.CommandContext(ctx, "env", args...)
		cmd.Dir, cmd.Env = work, append(os.Environ(), "PATH="+os.Getenv("PATH")+":"+filepath.Join(path, "..", "..", "nodejs", "bin"))
		if output, err := cmd.CombinedOutput(); err != nil {
			return fmt.Errorf("%s: %w %s", args[0], err, output)
		}
	}
	fetched := filepath.Join(work, "package", engineFile)
	if err := checkPin(fetched); err != nil {
		return err
	}
	return os.Rename(fetched, path)
}

func checkPin(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	hash := sha256.New()
	_, err = io.Copy(hash, file)
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	if got := hex.EncodeToString(hash.Sum(nil)); got != engineSHA256 {
		return message.Error("embedded.checksum_mismatch", "found", got, "expected", engineSHA256)
	}
	return nil
}
