// Package kafka reads the committed messages of a topic. It joins no consumer group: the offsets are the feed's position.
package kafka

import (
	"context"
	"errors"
	"io"
	"maps"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/sasl"
	"github.com/twmb/franz-go/pkg/sasl/plain"
	"github.com/twmb/franz-go/pkg/sasl/scram"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project"
)

const (
	defaultTimeout = 15 * time.Second
	// fetchBytes is asked of one broker at a time. A broker passes it only to give a single larger batch.
	fetchBytes = 8 << 20
	// defaultUnpacked bounds one of a producer's batches, which is unpacked whole, in memory.
	defaultUnpacked = 32 << 20
)

var mechanisms = map[string]func(user, password string) sasl.Mechanism{
	"plain": func(user, password string) sasl.Mechanism {
		return plain.Auth{User: user, Pass: password}.AsMechanism()
	},
	"scram-sha-256": func(user, password string) sasl.Mechanism {
		return scram.Auth{User: user, Pass: password}.AsSha256Mechanism()
	},
	"scram-sha-512": func(user, password string) sasl.Mechanism {
		return scram.Auth{User: user, Pass: password}.AsSha512Mechanism()
	},
}

func connect(p *project.Project, connection string, timeout time.Duration, more ...kgo.Opt) (*kgo.Client, error) {
	address, err := p.Address(connection)
	if err != nil {
		return nil, err
	}
	options, err := login(address)
	switch settings := p.Connections[connection]; {
	case address.Scheme != "kafka" && address.Scheme != "kafkas":
		return nil, project.Usage("kafka.not_a_broker", "connection", connection)
	case err != nil:
		return nil, project.Usage("kafka.connection_invalid", "connection", connection, "cause", err)
	case address.Scheme == "kafkas":
		certificates, err := p.TLS(connection)
		if err != nil {
			return nil, err
		}
		options = append(options, kgo.DialTLSConfig(certificates))
	case settings.CAFile+settings.CertFile != "":
		return nil, project.Usage("kafka.certificates_need_tls", "connection", connection)
	}
	return kgo.NewClient(append(slices.Concat(options, more),
		kgo.SeedBrokers(strings.Split(address.Host, ",")...), kgo.ClientID("decant-"+p.Name), kgo.DisableClientMetrics(),
		kgo.DialTimeout(timeout), kgo.RetryTimeout(timeout/2),
		kgo.FetchIsolationLevel(kgo.ReadCommitted()), kgo.ConsumeResetOffset(kgo.NoResetOffset()),
		// A transaction's marker takes an offset, and is often a partition's last.
		kgo.KeepControlRecords(),
		kgo.FetchMaxBytes(fetchBytes), kgo.MaxConcurrentFetches(2), kgo.FetchMaxWait(100*time.Millisecond),
	)...)
}

func login(address *url.URL) ([]kgo.Opt, error) {
	parameters := address.Query()
	name, known := strings.ToLower(parameters.Get("sasl")), slices.Sorted(maps.Keys(mechanisms))
	parameters.Del("sasl")
	password, _ := address.User.Password()
	switch {
	case len(parameters) > 0:
		return nil, project.UnknownName("noun.parameter", slices.Sorted(maps.Keys(parameters))[0], []string{"sasl"})
	case name == "" && address.User == nil:
		return nil, nil
	case mechanisms[name] == nil || address.User == nil:
		return nil, message.Error("kafka.login_invalid", "mechanisms", strings.Join(known, ", "))
	}
	return []kgo.Opt{kgo.SASL(mechanisms[name](address.User.Username(), password))}, nil
}

// Probe logs in to a cluster, and says what it found.
func Probe(ctx context.Context, p *project.Project, connection string) (string, error) {
	client, err := connect(p, connection, defaultTimeout)
	if err != nil {
		return "", err
	}
	defer client.Close()
	ctx, cancel := context.WithTimeout(ctx, defaultTimeout)
	defer cancel()
	brokers, err := kadm.NewClient(client).ListBrokers(ctx)
	return message.Text("kafka.brokers", "count", len(brokers)), unreached(err, defaultTimeout)
}

// unreached words the errors that do not speak for themselves.
func unreached(err error, timeout time.Duration) error {
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return message.Error("kafka.timeout", "timeout", timeout)
	case errors.Is(err, io.EOF):
		return message.Error("kafka.connection_closed", "cause", err)
	}
	return err
}
