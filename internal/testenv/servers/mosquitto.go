package servers

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
)

// Broker is a running MQTT broker that keeps its sessions through a restart.
type Broker struct {
	Address string

	dir string
	cmd *exec.Cmd
}

// Mosquitto starts a broker in a folder, with these further lines of configuration.
func Mosquitto(ctx context.Context, dir, more string) (b *Broker, err error) {
	b = &Broker{dir: dir}
	account, failure := user.Current()
	if b.Address, err = FreeAddress(); err != nil || failure != nil {
		return nil, errors.Join(err, failure)
	}
	_, port, _ := net.SplitHostPort(b.Address)
	err = os.WriteFile(filepath.Join(dir, "mosquitto.conf"), fmt.Appendf(nil,
		"user %s\npersistence true\npersistence_location %s/\nmax_queued_messages 0\nallow_anonymous true\nlistener %s 127.0.0.1\n%s\n", account.Username, dir, port, more), 0o600)
	if err != nil {
		return nil, err
	}
	return b, b.Start(ctx)
}

// Start brings a stopped broker back.
func (b *Broker) Start(ctx context.Context) error {
	cache, _ := os.UserCacheDir()
	program, unpacked := "/usr/sbin/mosquitto", filepath.Join(cache, "decant/mqtt/usr")
	if _, err := os.Stat(program); err != nil {
		program = unpacked + "/sbin/mosquitto"
	}
	b.cmd = exec.Command(program, "-c", filepath.Join(b.dir, "mosquitto.conf"))
	if libraries, _ := filepath.Glob(unpacked + "/lib/*-linux-gnu"); libraries != nil {
		b.cmd.Env = append(os.Environ(), "LD_LIBRARY_PATH="+libraries[0]+":"+unpacked+"/lib")
	}
	if err := b.cmd.Start(); err != nil {
		return err
	}
	if err := await(ctx, listening(b.Address)); err != nil {
		b.Stop()
		return fmt.Errorf("mosquitto did not start: %w", err)
	}
	return nil
}

// Stop ends the broker cleanly.
func (b *Broker) Stop() {
	_ = b.cmd.Process.Signal(os.Interrupt)
	_ = b.cmd.Wait()
}
