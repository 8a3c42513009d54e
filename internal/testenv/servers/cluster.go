package servers

import (
	"context"
	"errors"
	"net"
	"os"
	"os/exec"
	"sync"
	"time"

	"github.com/decant-etl/decant/internal/store/embedded"
)

// Cluster is two ClickHouse engines, each a shard. One that dies is started again, unless it is down on purpose.
type Cluster struct {
	URL string

	dir    string
	shards []*shard
	relays []net.Listener
}

type shard struct {
	embedded.Shard
	mu   sync.Mutex
	cmd  *exec.Cmd
	down bool
	gone chan struct{}
}

// Shards starts a cluster.
func Shards(ctx context.Context) (c *Cluster, err error) {
	c = &Cluster{}
	if c.dir, err = os.MkdirTemp("", "decant-shards-"); err != nil {
		return nil, err
	}
	engines, url, err := embedded.NewShards(ctx, c.dir, 2, c.relay)
	for i, engine := range engines {
		c.URL, c.shards = url, append(c.shards, &shard{Shard: engine})
		err = errors.Join(err, c.Start(i))
	}
	return c, err
}

// Start brings a shard up, counted from 0, and returns when it listens.
func (c *Cluster) Start(number int) error {
	s := c.shards[number]
	s.mu.Lock()
	s.down = false
	err := s.start()
	s.mu.Unlock()
	for since := time.Now(); err == nil && !s.Ready(); time.Sleep(20 * time.Millisecond) {
		if time.Since(since) > time.Minute {
			return errors.New("the shard did not start")
		}
	}
	return err
}

func (s *shard) start() error {
	cmd, stop, err := s.Command()
	if err != nil {
		return err
	} else if err := cmd.Start(); err != nil {
		stop()
		return err
	}
	gone := make(chan struct{})
	s.cmd, s.gone = cmd, gone
	go func() {
		defer close(gone)
		_ = cmd.Wait() // it never ends well
		stop()
		s.mu.Lock()
		defer s.mu.Unlock()
		if !s.down {
			_ = s.start() // whatever needs it then fails
		}
	}()
	return nil
}

// Kill sends a shard SIGKILL, and keeps it down.
func (c *Cluster) Kill(number int) {
	s := c.shards[number]
	s.mu.Lock()
	cmd, gone := s.cmd, s.gone
	s.down = true
	s.mu.Unlock()
	if cmd != nil {
		_ = cmd.Process.Kill()
		<-gone
	}
}

// Stop ends the shards and removes their files.
func (c *Cluster) Stop() {
	for number := range c.shards {
		c.Kill(number)
	}
	for _, relay := range c.relays {
		_ = relay.Close()
	}
	_ = os.RemoveAll(c.dir)
}
