package stream

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	mqtt "github.com/eclipse/paho.mqtt.golang"

	"github.com/decant-etl/decant/ingest"
	"github.com/decant-etl/decant/internal/project"
)

const (
	atLeastOnce   = 1
	brokerTimeout = 15 * time.Second
	// maxUnacknowledged is more than brokers have in flight by default.
	maxUnacknowledged = 1000
)

// Subscription is a feed's persistent session at an MQTT broker.
type Subscription struct {
	broker *mqtt.ClientOptions
	// levels are those of the feed's topic, where {name} stands for one level and makes it a field.
	levels []string
}

// Subscribe gives nil for a feed whose source is no MQTT topic. It does not connect yet.
func Subscribe(p *project.Project, feed *project.Feed) (*Subscription, error) {
	if feed.Source.Topic == "" {
		return nil, nil
	}
	address, err := p.Address(feed.Source.Connection)
	if err != nil || address.Scheme != "mqtt" && address.Scheme != "mqtts" {
		return nil, err
	}
	broker, err := brokerAt(p, feed.Source.Connection)
	if err != nil {
		return nil, err
	}
	broker.SetClientID(cmp.Or(address.Query().Get("client_id"), strings.TrimSuffix("decant-"+p.Name+"-"+p.Branch, "-")) + "-" + feed.Name)
	return &Subscription{broker.SetCleanSession(false).SetAutoAckDisabled(true), strings.Split(feed.Source.Topic, "/")}, nil
}

func brokerAt(p *project.Project, connection string) (*mqtt.ClientOptions, error) {
	address, err := p.Address(connection)
	if err != nil {
		return nil, err
	}
	if address.Port() == "" {
		address.Host += map[string]string{"mqtt": ":1883", "mqtts": ":8883"}[address.Scheme]
	}
	certificates, err := p.TLS(connection)
	password, _ := address.User.Password()
	return mqtt.NewClientOptions().AddBroker(address.Scheme + "://" + address.Host).SetUsername(address.User.Username()).SetPassword(password).
		SetTLSConfig(certificates).SetCustomOpenConnectionFn(dialBroker).SetAutoReconnect(false).SetConnectTimeout(brokerTimeout), err
}

// ProbeBroker logs in to a broker, and leaves the feeds' sessions alone.
func ProbeBroker(ctx context.Context, p *project.Project, connection string) (string, error) {
	broker, err := brokerAt(p, connection)
	if err != nil {
		return "", err
	}
	client := mqtt.NewClient(broker)
	defer client.Disconnect(0)
	return "an MQTT broker", await(ctx, client.Connect())
}

func (s *Subscription) filter() string {
	levels := slices.Clone(s.levels)
	for i, level := range levels {
		if strings.HasPrefix(level, "{") && strings.HasSuffix(level, "}") {
			levels[i] = "+"
		}
	}
	return strings.Join(levels, "/")
}

func (s *Subscription) entryOf(m mqtt.Message) *Entry {
	entry := &Entry{Message: ingest.Message{From: m.Topic(), Body: m.Payload(), Fields: []ingest.Field{{Name: "topic", Value: m.Topic()}}}}
	for i, value := range strings.Split(m.Topic(), "/") {
		if i < len(s.levels) && strings.HasPrefix(s.levels[i], "{") {
			entry.Fields = append(entry.Fields, ingest.Field{Name: strings.Trim(s.levels[i], "{}"), Value: value})
		}
	}
	if len(entry.Body) > MaxMessage {
		entry.Body, entry.Fault = entry.Body[:MaxMessage], fmt.Sprintf("the message is longer than the limit of %d MiB", MaxMessage>>20)
	}
	return entry
}

// Receive spools messages until the context ends or the connection is lost, or, if quiet is not 0, until none has come for so long
// or the spool is full. The broker sends again what was not acknowledged.
func (s *Subscription) Receive(ctx context.Context, spool *Spool, quiet time.Duration) error {
	ctx, end := context.WithCancelCause(ctx)
	defer end(nil)
	arrivals := make(chan mqtt.Message)
	broker := *s.broker
	client := mqtt.NewClient(broker.
		SetConnectionLostHandler(func(_ mqtt.Client, err error) { end(fmt.Errorf("the connection to the broker was lost: %w", err)) }).
		SetDefaultPublishHandler(func(_ mqtt.Client, m mqtt.Message) {
			select {
			case arrivals <- m:
			case <-ctx.Done():
			}
		}))
	connecting := client.Connect().(*mqtt.ConnectToken)
	defer client.Disconnect(uint(time.Second.Milliseconds()))
	defer end(nil) // frees the handler, for which Disconnect waits
	if err := await(ctx, connecting); err != nil {
		return fmt.Errorf("connect to the broker at %s: %w", broker.Servers[0].Host, err)
	}
	if !connecting.SessionPresent() {
		spool.notify("the broker has no session for this feed, so only what is published from now on will arrive")
	}
	subscribed := make(chan struct{})
	go func() {
		defer close(subscribed)
		token := client.Subscribe(s.filter(), atLeastOnce, nil).(*mqtt.SubscribeToken)
		if err := await(ctx, token); err != nil {
			end(fmt.Errorf("subscribe to %s: %w", s.filter(), err))
		} else if token.Result()[s.filter()] != atLeastOnce {
			end(fmt.Errorf("the broker does not grant QoS 1 on %s", s.filter()))
		}
	}()
	// Each new subscription brings the retained messages again, which a session has had already.
	return s.spoolArrivals(ctx, spool, arrivals, subscribed, quiet, connecting.SessionPresent())
}

func await(ctx context.Context, token mqtt.Token) error {
	select {
	case <-token.Done():
		return token.Error()
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// spoolArrivals acknowledges messages in their order, each once it is on disk.
func (s *Subscription) spoolArrivals(ctx context.Context, spool *Spool, arrivals <-chan mqtt.Message, subscribed <-chan struct{}, quiet time.Duration, skipRetained bool) error {
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	acknowledgements := make(chan func(), maxUnacknowledged)
	var acknowledging sync.WaitGroup
	acknowledging.Go(func() {
		for acknowledge := range acknowledgements {
			acknowledge()
		}
	})
	defer acknowledging.Wait()
	defer close(acknowledgements)
	for {
		if quiet != 0 && spool.Full() {
			return nil
		}
		var silence <-chan time.Time
		if quiet != 0 && subscribed == nil {
			silence = time.After(quiet)
		}
		if spool.awaitRoom(ctx) != nil {
			return context.Cause(ctx)
		}
		select {
		case <-subscribed:
			subscribed = nil
		case <-silence:
			return nil
		case <-ctx.Done():
			return context.Cause(ctx)
		case m := <-arrivals:
			if m.Retained() && skipRetained {
				acknowledgements <- m.Ack
				continue
			}
			done := spool.Append(s.entryOf(m))
			acknowledgements <- func() {
				if err := <-done; err != nil {
					fail(err)
				} else {
					m.Ack()
				}
			}
		}
	}
}
