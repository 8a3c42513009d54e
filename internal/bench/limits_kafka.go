package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/decant-etl/decant/internal/project"
)

// limitsOfKafka has feeds meet a producer's batch that is too large to fetch, or to unpack. The broker is a stand-in.
func (b *bench) limitsOfKafka(ctx context.Context, s *site) error {
	cluster, err := kfake.NewCluster(kfake.NumBrokers(1), kfake.AllowAutoTopicCreation(), kfake.BrokerConfigs(map[string]string{"message.max.bytes": fmt.Sprint(farPast)}))
	if err != nil {
		return err
	}
	defer cluster.Close()
	for _, c := range []struct {
		what, topic, says string
		codec             kgo.CompressionCodec
		size              int
	}{
		{"Kafka: a batch of 128 MiB", "plain", "limit 104857600", kgo.NoCompression(), farPast / 4},
		{"Kafka: 512 MiB in gzip", "gzip", "unpacks to more than", kgo.GzipCompression(), farPast},
		{"Kafka: 512 MiB in Snappy", "snappy", "unpacks to more than", kgo.SnappyCompression(), farPast},
		{"Kafka: 512 MiB in LZ4", "lz4", "unpacks to more than", kgo.Lz4Compression(), farPast},
		{"Kafka: 512 MiB in zstd", "zstd", "unpacks to more than", kgo.ZstdCompression(), farPast},
	} {
		producer, err := kgo.NewClient(kgo.SeedBrokers(cluster.ListenAddrs()...), kgo.AllowAutoTopicCreation(), kgo.ProducerBatchCompression(c.codec),
			kgo.ProducerBatchMaxBytes(2*farPast), kgo.BrokerMaxWriteBytes(2*farPast))
		if err != nil {
			return err
		}
		err = producer.ProduceSync(ctx, &kgo.Record{Topic: c.topic, Value: make([]byte, c.size)}).FirstErr()
		producer.Close()
		if err != nil {
			return err
		}
		if err := s.write(map[string]string{
			project.File:                 fmt.Sprintf("name: bench\nconnections: {bus: {url: 'kafka://%s'}}", strings.Join(cluster.ListenAddrs(), ",")),
			"feeds/" + c.topic + ".yaml": "source: {connection: bus, topic: " + c.topic + "}" + limitColumns,
		}); err != nil {
			return err
		}
		got := s.attempt(ctx, "run", c.topic)
		got.megabytes = 0 // the child's peak would be that of this process, which holds the broker
		b.refused(c.what, c.says, got)
	}
	return nil
}
