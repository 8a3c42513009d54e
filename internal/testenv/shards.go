package testenv

import (
	"context"
	"os"
	"sync"
	"testing"

	"github.com/decant-etl/decant/internal/testenv/servers"
)

// onShards tells whether the tests are to run on a cluster of two, as `make test-shards` asks.
func onShards() bool { return os.Getenv("DECANT_TEST_SHARDS") != "" }

var startCluster = sync.OnceValues(func() (*servers.Cluster, error) {
	cluster, err := servers.Shards(context.Background())
	if cluster != nil {
		AtEnd(cluster.Stop)
	}
	return cluster, err
})

// Cluster starts the package's cluster at its first call.
func Cluster(t testing.TB) *servers.Cluster {
	t.Helper()
	cluster, err := startCluster()
	if err != nil {
		t.Fatal("start the shards:", err)
	}
	return cluster
}

// ShardsURL is the cluster's address if the tests are to run on it, and else empty.
func ShardsURL(t testing.TB) string {
	t.Helper()
	if !onShards() {
		return ""
	}
	return Cluster(t).URL
}
