package main

import (
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"
)

func TestKafkaStopsAtABatchThatUnpacksTooFarUntilThatIsAllowed(t *testing.T) {
	t.Parallel()
	k := newKafka(t)
	u := newOperator(t, k.project(", max_unpacked: 64KiB", ""))
	k.sendsBy(k.producer(kgo.ProducerBatchCompression(kgo.GzipCompression())), 1, `{"values": {"n": 7}}`+strings.Repeat(" ", 100<<10))
	u.exits(exitFailed, "run").says("offset 0 of partition 1 unpacks to more than 64 KiB", "max_unpacked")
	u.Write(files{"feeds/sales.yaml": k.project("", "")["feeds/sales.yaml"]})
	u.does("run").has("loaded", "1")
	u.sees(allSales, "n", "7")
}
