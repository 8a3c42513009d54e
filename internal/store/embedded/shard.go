package embedded

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
)

// Shard is one engine of a cluster for tests. No supervisor watches it.
type Shard struct{ store *clickhouseStore }

// NewShards lays out a cluster of engines under dir, and gives the address of the first, which coordinates.
// The others are reached at the ports that front gives for their own.
func NewShards(ctx context.Context, dir string, count int, front func(port int) (int, error)) (shards []Shard, url string, err error) {
	library, err := FindEngine(ctx, func(string) {})
	var ports []int
	for i := 0; i < count && err == nil; i++ {
		store := &clickhouseStore{dir: filepath.Join(dir, fmt.Sprint(i)), library: library, database: "none"}
		err = store.configure()
		shards, ports = append(shards, Shard{store}), append(ports, store.access.Port)
		if i > 0 && err == nil {
			ports[i], err = front(ports[i])
		}
	}
	if err != nil {
		return nil, "", err
	}
	for _, shard := range shards {
		shard.store.cluster = &testCluster{ports, shards[0].store.access.Password}
	}
	return shards, shards[0].store.grant("").ClickHouseURL + "?cluster=Shards", nil
}

// testCluster has one account for all its engines.
type testCluster struct {
	Ports    []int
	Password string
}

// Command prepares the engine's process, which ends when stop is called.
func (s Shard) Command() (cmd *exec.Cmd, stop func(), err error) { return s.store.command() }

// Ready tells whether the engine listens.
func (s Shard) Ready() bool { return s.store.ready(0) }
