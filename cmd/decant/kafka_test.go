package main

import (
	"fmt"
	"testing"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
	"github.com/twmb/franz-go/pkg/sasl/plain"

	"github.com/decant-etl/decant/internal/testenv/servers"
)

func TestKafkaGivesCommittedMessagesOnce(t *testing.T) {
	t.Parallel()
	k := newKafka(t)
	u := newOperator(t, k.project(", timeout: 2s", ""))
	k.begins(counted(1, 2)...)(kgo.TryCommit)
	k.begins(counted(90, 92)...)(kgo.TryAbort)
	k.begins(counted(3, 3)...)(kgo.TryCommit)
	k.sends(1, "not JSON", counted(4, 4)[0])
	u.does("run").has("status read loaded rejected", "published 5 4 1").says("max_rejects").hides("gave no message")
	u.does("rejects", "list").has("class line", "malformed 1").says("partition 1")
	u.does("run").has("status")

	// The last offset below an open transaction is an aborted one, whose marker lies above.
	abort, commit := k.begins(counted(93, 93)...), k.begins(counted(5, 5)...)
	abort(kgo.TryAbort)
	u.does("run").has("status").says("gave no message")
	commit(kgo.TryCommit)
	u.does("connections", "test").has("status", "ok", "ok").says("offsets to read: 4")
	u.does("run").has("id loaded", "2 1")
	u.does("undo", "2")
	u.sees(allSales, "n", "1 2 3 4")
	u.does("run").has("loaded", "1")
	u.sees(allSales, "n", "1 2 3 4 5")
	u.exits(exitUsage, "run", "sales", "--resnapshot").says("doubled")
	u.exits(exitUsage, "reconcile", "sales").says("cannot compare")
}

func TestABusyPartitionDoesNotKeepARunFromEnding(t *testing.T) {
	t.Parallel()
	k := newKafka(t)
	u := newOperator(t, k.project(", timeout: 1s", ""))
	abort := k.begins(counted(1, 1)...)
	k.begins(counted(2, 2)...)
	abort(kgo.TryAbort)
	busy := k.producer()
	k.sendsBy(busy, 1, counted(3, 3)...)
	stop := keepWriting(t, func() error {
		return busy.ProduceSync(t.Context(), &kgo.Record{Partition: 1, Value: []byte(counted(3, 3)[0])}).FirstErr()
	})
	defer stop()
	u.does("run").has("status", "published").says("partitions [0]")
}

func TestKafkaStopsWhenMessagesAreLostAndGoesOnWhenTold(t *testing.T) {
	t.Parallel()
	k := newKafka(t)
	u := newOperator(t, k.project("", ""))
	k.sends(0, counted(1, 2)...)
	k.sends(1, counted(11, 11)...)
	u.does("run").has("loaded", "3")
	k.sends(0, counted(3, 6)...)

	// Retention strikes between the look at the offsets and the fetch.
	k.ControlKey(kmsg.ListOffsets.Int16(), func(kmsg.Request) (kmsg.Response, error, bool) {
		k.DropControl()
		k.ControlKey(kmsg.Fetch.Int16(), func(kmsg.Request) (kmsg.Response, error, bool) {
			k.DropControl()
			k.SleepControl(func() { _ = k.DeleteRecords("sales", 0, 4) })
			return nil, nil, false
		})
		return nil, nil, false
	})
	u.exits(exitFailed, "run").says("retention has overtaken the feed while it read partition 0")
	u.exits(exitFailed, "run").says("offsets 2 to 3 of partition 0", "decant run sales --skip-lost")
	u.exits(exitFailed, "doctor").says("retention has overtaken")
	u.does("run", "sales", "--skip-lost").has("id loaded", "2 2")
	u.does("batches", "show", "2").says("offsets 2 to 3 of partition 0")
	u.sees(allSales, "n", "1 2 5 6 11")

	must(t, k.DeleteTopic("sales"))
	u.exits(exitFailed, "run").says("no such topic")
	must(t, k.CreateTopic("sales", 2, nil))
	k.sends(0, counted(21, 28)...)
	k.sends(1, counted(29, 30)...)
	u.exits(exitFailed, "run").says("deleted and made again")
	u.does("run", "sales", "--skip-lost").has("loaded", "10")
}

func TestKafkaStopsWhenANewLeaderHasCutTheLog(t *testing.T) {
	t.Parallel()
	k := newKafka(t)
	u := newOperator(t, k.project("", "key: [n]"))
	k.sends(0, counted(1, 3)...)
	u.does("run")
	k.sends(0, counted(4, 4)...)
	k.ControlKey(kmsg.OffsetForLeaderEpoch.Int16(), func(request kmsg.Request) (kmsg.Response, error, bool) {
		k.KeepControl()
		response := request.ResponseKind().(*kmsg.OffsetForLeaderEpochResponse)
		response.Topics = []kmsg.OffsetForLeaderEpochResponseTopic{{Topic: "sales", Partitions: []kmsg.OffsetForLeaderEpochResponseTopicPartition{{EndOffset: 2}}}}
		return response, nil, true
	})
	u.exits(exitFailed, "run").says("cut partition 0 back to offset 2", "--skip-lost")
	u.does("run", "sales", "--skip-lost").has("loaded duplicate", "1 1")
}

func TestServeFollowsKafkaAndCutsBatchesBySize(t *testing.T) {
	t.Parallel()
	k := newKafka(t)
	u := newOperator(t, k.project(", every: 1s, cut_at: 100B", "key: [n]"))
	k.sends(0, counted(1, 8)...)
	u.does("run").has("read", "5", "3")
	u.serves()
	k.sends(1, counted(8, 9)...)
	u.comesToSee(allSales, "n", "1 2 3 4 5 6 7 8 9")
	u.does("batches", "show", "3").has("loaded duplicate", "1 1")
}

func TestKafkaOverTLSWithSASLGivesKeysAndHeaders(t *testing.T) {
	t.Parallel()
	certificate, err := servers.NewCertificate()
	must(t, err)
	config, err := certificate.Config()
	must(t, err)
	const password = "p@ss/w:rd"
	k := newKafka(t, kfake.TLS(config), kfake.EnableSASL(), kfake.Superuser("PLAIN", "me", password),
		kfake.Superuser("SCRAM-SHA-256", "me", password), kfake.Superuser("SCRAM-SHA-512", "me", password))
	k.login = []kgo.Opt{kgo.DialTLSConfig(config), kgo.SASL(plain.Auth{User: "me", Pass: password}.AsMechanism())}
	must(t, k.producer().ProduceSync(t.Context(), &kgo.Record{
		Key: []byte{0xff, 1}, Value: []byte("{}"), Partition: 1, Headers: []kgo.RecordHeader{{Key: "till", Value: []byte("七")}},
	}).FirstErr())
	u := newOperator(t, files{"ca.pem": certificate.Cert, "right": password, "wrong": "guess", "feeds/sales.yaml": `
source: {connection: bus, topic: sales, timeout: 2s}
time: at
columns:
  - {name: at, from: _timestamp, type: datetime}
  - {name: whence, from: [_key, _partition, _offset, _header.till], type: string}`})
	connects := func(mechanism, more string) {
		u.Write(files{"decant.yaml": fmt.Sprintf("connections: {bus: {url: 'kafkas://me@%s?sasl=%s', %s}}", k.ListenAddrs()[0], mechanism, more)})
	}
	for _, mechanism := range []string{"plain", "scram-sha-256", "SCRAM-SHA-512"} {
		connects(mechanism, "ca_file: ca.pem, password_file: right")
		u.does("connections", "test").says("brokers: 2").hides(password)
	}
	u.does("run")
	u.sees("SELECT whence, at > now() - 600 AS fresh FROM sales", "whence fresh", "0xff01 1 0 七 1")
	connects("plain", "ca_file: ca.pem, password_file: wrong")
	u.exits(exitFailed, "run").says("SASL").hides("guess")
	connects("plain", "password_file: right")
	u.exits(exitFailed, "run").says("certificate")
	connects("", "password_file: right")
	u.exits(exitUsage, "run").says("scram-sha-512")
}
