package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
)

// kafkaCluster is franz-go's stand-in for Kafka, with the topic sales in two partitions.
type kafkaCluster struct {
	*kfake.Cluster
	t     *testing.T
	login []kgo.Opt
}

func newKafka(t *testing.T, options ...kfake.Opt) *kafkaCluster {
	t.Helper()
	cluster, err := kfake.NewCluster(append(options, kfake.NumBrokers(2), kfake.SeedTopics(2, "sales"))...)
	must(t, err)
	t.Cleanup(cluster.Close)
	return &kafkaCluster{Cluster: cluster, t: t}
}

func (k *kafkaCluster) project(source, more string) files {
	return files{
		"decant.yaml":      fmt.Sprintf("connections: {bus: {url: 'kafka://%s'}}", strings.Join(k.ListenAddrs(), ",")),
		"feeds/sales.yaml": "source: {connection: bus, topic: sales" + source + "}\ncolumns: [{name: n, type: int, from: values.n}]\n" + more,
	}
}

func (k *kafkaCluster) producer(options ...kgo.Opt) *kgo.Client {
	k.t.Helper()
	options = append(options, kgo.SeedBrokers(k.ListenAddrs()...), kgo.DefaultProduceTopic("sales"), kgo.RecordPartitioner(kgo.ManualPartitioner()))
	client, err := kgo.NewClient(append(options, k.login...)...)
	must(k.t, err)
	k.t.Cleanup(client.Close)
	return client
}

func (k *kafkaCluster) sendsBy(client *kgo.Client, partition int32, payloads ...string) {
	k.t.Helper()
	var records []*kgo.Record
	for _, payload := range payloads {
		records = append(records, &kgo.Record{Partition: partition, Value: []byte(payload)})
	}
	must(k.t, client.ProduceSync(k.t.Context(), records...).FirstErr())
}

func (k *kafkaCluster) sends(partition int32, payloads ...string) {
	k.t.Helper()
	k.sendsBy(k.producer(), partition, payloads...)
}

// begins sends to partition 0 in a transaction, and gives the function that ends it.
func (k *kafkaCluster) begins(payloads ...string) func(kgo.TransactionEndTry) {
	k.t.Helper()
	client := k.producer(kgo.TransactionalID(payloads[0]))
	must(k.t, client.BeginTransaction())
	k.sendsBy(client, 0, payloads...)
	return func(how kgo.TransactionEndTry) { must(k.t, client.EndTransaction(k.t.Context(), how)) }
}
