// Package notify tells a project's channels of each trouble once, and once more when it is over.
package notify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/language"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/operate/status"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
)

const (
	sendTimeout = 20 * time.Second
	// slowestLine is in bytes a second.
	slowestLine = 16 << 10
	// mostAtOnce keeps under the 20 messages a minute that DingTalk and WeCom allow. The rest goes with the next pass.
	mostAtOnce = 8
	recovered  = "recovered"
)

// Message is one notice. A plain webhook gets it as JSON.
type Message struct {
	Project string `json:"project"`
	Branch  string `json:"branch,omitempty"`
	Subject string `json:"subject"`
	// State is a status.State, or "recovered".
	State  string    `json:"state"`
	Detail string    `json:"detail"`
	Advice string    `json:"advice,omitempty"`
	Link   string    `json:"link,omitempty"`
	At     time.Time `json:"at"`

	// Title stands in for the usual first line, and HTML for a mail's text.
	Title string       `json:"-"`
	HTML  string       `json:"-"`
	Files []Attachment `json:"-"`

	language language.Tag
}

// in words a notice in the project's language. A message that has a Title is worded already, and may hold users' text.
func (m Message) in(p *project.Project) Message {
	if m.language = p.Language(); m.Title == "" {
		m.Detail, m.Advice = message.Reword(m.Detail, m.language), message.Reword(m.Advice, m.language)
	}
	return m
}

func (m Message) title() string {
	if m.Title != "" {
		return strings.Join(strings.Fields(m.Title), " ")
	}
	subject, state := m.Subject, m.State
	if kind, name, _ := strings.Cut(subject, " "); m.language == language.Chinese {
		subject, state = message.Heading(kind, m.language)+" "+message.Reword(name, m.language), message.Term(state, m.language)
	}
	return fmt.Sprintf("[Decant %s] %s: %s", strings.TrimSpace(m.Project+" "+m.Branch), subject, state)
}

func (m Message) text() string {
	text := m.title() + "\n" + m.Detail
	if m.Advice != "" {
		text = message.New("notify.text", "title", m.title(), "detail", m.Detail, "advice", m.Advice).In(m.language)
	}
	return strings.TrimSpace(text + "\n" + m.Link)
}

// Notifier remembers what it has told, for the times when PostgreSQL cannot. It is for one goroutine.
type Notifier struct {
	open map[string][]control.Notice
	// unsaved has the channels that were told something which PostgreSQL does not know.
	unsaved map[string]bool
}

// Tell brings each channel up to date with the findings. What could not be sent is sent by a later call.
// Unless the findings are whole, no trouble counts as over. The store is nil while it has not been reached.
func (n *Notifier) Tell(ctx context.Context, p *project.Project, store *control.Store, findings []status.Finding, whole bool, now time.Time) error {
	if n.open == nil {
		n.open, n.unsaved = map[string][]control.Notice{}, map[string]bool{}
	}
	var failures []error
	for _, channel := range p.Notify {
		id, told := channel.Identity(), false
		tell := func(open []control.Notice) (_ []control.Notice, err error) {
			told = true
			if n.unsaved[id] {
				open = slices.Concat(n.open[id], slices.DeleteFunc(slices.Clone(open), func(saved control.Notice) bool { return indexOf(n.open[id], saved.Key) >= 0 }))
			}
			n.open[id], err = update(open, findings, whole, func(m Message) error { return Send(ctx, p, channel, m, now) })
			failures = append(failures, err)
			return n.open[id], nil
		}
		saved := store != nil && store.Notifying(ctx, id, tell) == nil
		if !saved && !told {
			_, _ = tell(n.open[id]) // its error is among the failures
		}
		n.unsaved[id] = !saved || !told && n.unsaved[id]
	}
	return errors.Join(failures...)
}

func indexOf(notices []control.Notice, key string) int {
	return slices.IndexFunc(notices, func(n control.Notice) bool { return n.Key == key })
}

// update sends what is new and what is over, and gives the notices that are open then.
func update(before []control.Notice, findings []status.Finding, whole bool, send func(Message) error) (open []control.Notice, err error) {
	open = slices.Clone(before)
	sent, lasting := 0, map[string]bool{}
	delivered := func(m Message) bool {
		if sent++; err != nil || sent > mostAtOnce {
			return false
		}
		err = send(m)
		return err == nil
	}
	for _, f := range findings {
		for _, subject := range f.Unsettled {
			lasting[subject+"/"] = true
		}
		if !f.State.NeedsAttention() {
			continue
		}
		notice := control.Notice{Key: f.Subject() + "/" + f.Topic, Occasion: f.Occasion, Subject: f.Subject(), State: string(f.State)}
		lasting[notice.Key] = true
		if !slices.Contains(open, notice) && delivered(Message{Subject: notice.Subject, State: notice.State, Detail: f.Detail, Advice: f.Advice}) {
			open = append(slices.DeleteFunc(open, func(old control.Notice) bool { return old.Key == notice.Key }), notice)
		}
	}
	open = slices.DeleteFunc(open, func(old control.Notice) bool {
		return whole && !lasting[old.Key] && delivered(Message{Subject: old.Subject, State: recovered, Detail: message.Text("notify.state_ended", "state", old.State)})
	})
	return open, err
}

// Send delivers one message. Its error never quotes the channel's address, which is a secret.
func Send(ctx context.Context, p *project.Project, channel project.Channel, m Message, now time.Time) error {
	address, err := p.Address(channel.Connection)
	if err != nil {
		return err
	}
	secure, err := p.TLS(channel.Connection)
	if err != nil {
		return err
	}
	timeout := sendTimeout
	for _, file := range m.Files {
		timeout += time.Duration(len(file.Content)/slowestLine) * time.Second
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	m = m.in(p)
	m.Project, m.Branch, m.At = p.Name, p.Branch, now.In(p.Zone).Truncate(time.Second)
	if channel.Format == project.EmailFormat || channel.To != nil || strings.HasPrefix(address.Scheme, "smtp") {
		err = sendMail(ctx, address, secure, channel, m)
	} else {
		err = post(ctx, address, secure, cmp.Or(channel.Format, project.PlainFormat), m)
	}
	if err != nil {
		return fmt.Errorf("notify %s: %w", channel.Connection, project.ExplainTLS(err))
	}
	return nil
}
