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
	"github.com/decant-etl/decant/internal/base/message"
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
	// topic is the feed's, where {name} stands for one level and makes it a field. Filter has + there.
	topic, filter string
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
	return &Subscription{broker.SetCleanSession(false).SetAutoAckDisabled(true), feed.Source.Topic, filterOf(feed.Source.Topic)}, nil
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
	return message.Text("stream.mqtt_broker"), await(ctx, client.Connect())
}

func filterOf(topic string) string {
	levels := strings.Split(topic, "/")
	for i, level := range levels {
		if strings.HasPrefix(level, "{") && strings.HasSuffix(level, "}") {
			levels[i] = "+"
		}
	}
	return strings.Join(levels, "/")
}

func (s *Subscription) entryOf(m mqtt.Message) *Entry {
	entry := &Entry{Message: ingest.Message{From: m.Topic(), Body: m.Payload(), Fields: []ingest.Field{{Name: "topic", Value: m.Topic()}}}}
	if matches(s.filter, m.Topic()) {
		values := strings.Split(m.Topic(), "/")
		for i, level := range levelsOf(s.topic) {
			if i < len(values) && strings.HasPrefix(level, "{") {
				entry.Fields = append(entry.Fields, ingest.Field{Name: strings.Trim(level, "{}"), Value: values[i]})
			}
		}
	} else {
		entry.Fault = message.New("stream.earlier_subscription", "topic", s.topic)
	}
	if len(entry.Body) > MaxMessage {
		entry.Body, entry.Fault = entry.Body[:MaxMessage], message.New("stream.message_too_long", "limit", MaxMessage>>20)
	}
	return entry
}

// Receive spools messages until the context ends or the connection is lost, or, if quiet is not 0, until none has come for so long
// or the spool is full. The broker sends again what was not acknowledged.
func (s *Subscription) Receive(ctx context.Context, spool *Spool, quiet time.Duration) error {
	known, err := spool.noteFilter(s.filter)
	if err != nil {
		return err
	}
	ctx, end := context.WithCancelCause(ctx)
	defer end(nil)
	arrivals := make(chan mqtt.Message)
	broker := *s.broker
	client := mqtt.NewClient(broker.
		SetConnectionLostHandler(func(_ mqtt.Client, err error) { end(message.Error("stream.connection_lost", "cause", err)) }).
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
		return message.Error("stream.connect_failed", "host", broker.Servers[0].Host, "cause", err)
	}
	if !connecting.SessionPresent() {
		spool.notify(message.Text("stream.no_session"))
	}
	subscribed := make(chan struct{})
	var subscribing sync.WaitGroup
	defer subscribing.Wait()
	defer end(nil)
	subscribing.Go(func() {
		if err := s.subscribe(ctx, client, spool, known); err != nil {
			end(err)
		} else {
			close(subscribed)
		}
	})
	// Subscribing brings the retained messages again, of which a session has had those of its topic.
	had := func(m mqtt.Message) bool {
		return m.Retained() && connecting.SessionPresent() && matches(known.Sole, m.Topic())
	}
	return s.spoolArrivals(ctx, spool, arrivals, subscribed, quiet, had)
}

// subscribe leaves the session with the feed's filter alone. The earlier ones end last, so that a topic which both take misses nothing.
func (s *Subscription) subscribe(ctx context.Context, client mqtt.Client, spool *Spool, known topics) error {
	token := client.Subscribe(s.filter, atLeastOnce, nil).(*mqtt.SubscribeToken)
	if err := await(ctx, token); err != nil {
		return fmt.Errorf("subscribe to %s: %w", s.filter, err)
	} else if token.Result()[s.filter] != atLeastOnce {
		return message.Error("stream.qos_refused", "topic", s.filter)
	}
	earlier := slices.DeleteFunc(slices.Clone(known.Filters), func(filter string) bool { return filter == s.filter })
	if len(earlier) == 0 {
		return nil
	}
	if err := await(ctx, client.Unsubscribe(earlier...)); err != nil {
		return fmt.Errorf("unsubscribe from %s: %w", strings.Join(earlier, ", "), err)
	}
	return spool.saveTopics(topics{Sole: s.filter, Filters: []string{s.filter}})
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
func (s *Subscription) spoolArrivals(ctx context.Context, spool *Spool, arrivals <-chan mqtt.Message, subscribed <-chan struct{}, quiet time.Duration, had func(mqtt.Message) bool) error {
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
			if had(m) {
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
