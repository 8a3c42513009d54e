package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/decant-etl/decant/internal/project"
)

// limitsOfKafka has a feed meet a producer's batch that is too large to fetch. The broker is a stand-in.
func (b *bench) limitsOfKafka(ctx context.Context) error {
	s, err := b.newSite(ctx, nil)
	if err != nil {
		return err
	}
	defer s.close()
	cluster, err := kfake.NewCluster(kfake.NumBrokers(1), kfake.SeedTopics(1, "t"), kfake.BrokerConfigs(map[string]string{"message.max.bytes": fmt.Sprint(farPast)}))
	if err != nil {
		return err
	}
	defer cluster.Close()
	producer, err := kgo.NewClient(kgo.SeedBrokers(cluster.ListenAddrs()...), kgo.ProducerBatchCompression(kgo.NoCompression()),
		kgo.ProducerBatchMaxBytes(farPast/2), kgo.BrokerMaxWriteBytes(farPast))
	if err != nil {
		return err
	}
	defer producer.Close()
	if err := producer.ProduceSync(ctx, &kgo.Record{Topic: "t", Value: make([]byte, farPast/4)}).FirstErr(); err != nil {
		return err
	}
	if err := s.write(map[string]string{
		project.File:     fmt.Sprintf("name: bench\nconnections: {bus: {url: 'kafka://%s'}}", strings.Join(cluster.ListenAddrs(), ",")),
		"feeds/bus.yaml": "source: {connection: bus, topic: t}" + limitColumns,
	}); err != nil {
		return err
	}
	got := s.attempt(ctx, "run", "bus")
	got.megabytes = 0 // the child's peak would be that of this process, which holds the broker
	b.refused("Kafka: a batch of 128 MiB", "limit 104857600", got)
	return nil
}
