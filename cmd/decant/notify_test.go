package main

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"io"
	"mime/quotedprintable"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/emersion/go-smtp"
)

// mailbox is the webhooks and the mail server of a test. It keeps what each has got.
type mailbox struct {
	mu       sync.Mutex
	got      map[string][]string
	refusing atomic.Bool
}

func (m *mailbox) keep(channel string, from io.Reader) (refusing bool) {
	text, _ := io.ReadAll(from)
	m.mu.Lock()
	defer m.mu.Unlock()
	if refusing = m.refusing.Load() && channel == "/wecom"; !refusing {
		m.got[channel] = append(m.got[channel], string(text))
	}
	return refusing
}

func (m *mailbox) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	mac := hmac.New(sha256.New, []byte("SECabc"))
	mac.Write([]byte(r.FormValue("timestamp") + "\nSECabc"))
	if r.URL.Path == "/feishu" {
		m.takeFeishu(w, r)
	} else if r.URL.Path == "/dingtalk" && (r.FormValue("sign") != base64.StdEncoding.EncodeToString(mac.Sum(nil)) || r.FormValue("access_token") != "t0ken") {
		_, _ = io.WriteString(w, `{"errcode":310000,"errmsg":"sign not match"}`)
	} else if m.keep(r.URL.Path, r.Body) {
		_, _ = io.WriteString(w, `{"errcode":45009,"errmsg":"api freq out of limit"}`)
	} else {
		_, _ = io.WriteString(w, `{"errcode":0,"errmsg":"ok"}`)
	}
}

// takeFeishu demands Feishu's signature, whose key is the time and the secret.
func (m *mailbox) takeFeishu(w http.ResponseWriter, r *http.Request) {
	var posted struct {
		Timestamp, Sign string
		Content         struct{ Text string }
	}
	_ = json.NewDecoder(r.Body).Decode(&posted)
	if posted.Sign != base64.StdEncoding.EncodeToString(hmac.New(sha256.New, []byte(posted.Timestamp+"\nSECabc")).Sum(nil)) || r.Header.Get("Authorization") != "" {
		_, _ = io.WriteString(w, `{"code":19021,"msg":"sign match fail"}`)
		return
	}
	m.keep(r.URL.Path, strings.NewReader(posted.Content.Text))
	_, _ = io.WriteString(w, `{"code":0,"msg":"success"}`)
}

func (*mailbox) Reset()                               {}
func (*mailbox) Logout() error                        { return nil }
func (*mailbox) Mail(string, *smtp.MailOptions) error { return nil }
func (*mailbox) Rcpt(string, *smtp.RcptOptions) error { return nil }
func (m *mailbox) Data(r io.Reader) error {
	raw, err := io.ReadAll(r)
	m.keep("raw", bytes.NewReader(raw))
	m.keep("mail", quotedprintable.NewReader(bytes.NewReader(raw)))
	return err
}

// takes demands that a channel has got one message with each piece of text, and empties it.
func (m *mailbox) takes(t *testing.T, channel string, want ...string) {
	t.Helper()
	m.mu.Lock()
	defer m.mu.Unlock()
	got := m.got[channel]
	delete(m.got, channel)
	if len(got) != len(want) {
		t.Fatalf("%s got %q, want %q", channel, got, want)
	}
	for i, piece := range want {
		if !strings.Contains(got[i], piece) {
			t.Errorf("%s got %s, which lacks %s", channel, got[i], piece)
		}
	}
}

func (m *mailbox) count(channel string) int {
	m.mu.Lock()
	defer m.mu.Unlock()
	return len(m.got[channel])
}

func newMailbox(t *testing.T) (m *mailbox, settings string) {
	m = &mailbox{got: map[string][]string{}}
	hooks := httptest.NewServer(m)
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	must(t, err)
	post := smtp.NewServer(smtp.BackendFunc(func(*smtp.Conn) (smtp.Session, error) { return m, nil }))
	go func() { _ = post.Serve(listener) }()
	t.Cleanup(func() {
		hooks.Close()
		_ = post.Close()
	})
	return m, strings.NewReplacer("HOOKS", hooks.Listener.Addr().String(), "POST", listener.Addr().String()).Replace(`connections:
  plain: {url: "http://HOOKS/plain"}
  slack: {url: "http://HOOKS/slack"}
  dingtalk: {url: "http://:SECabc@HOOKS/dingtalk?access_token=t0ken"}
  wecom: {url: "http://HOOKS/wecom?key=t0ken"}
  feishu: {url: "http://:SECabc@HOOKS/feishu"}
  mail: {url: "smtp://POST"}
notify:
  - {connection: plain}
  - {connection: slack, format: slack}
  - {connection: dingtalk, format: dingtalk}
  - {connection: wecom, format: wecom}
  - {connection: mail, to: ops@example.com, from: decant@example.com}
`)
}

func TestEachChannelHearsOfATroubleOnceAndOfItsEnd(t *testing.T) {
	t.Parallel()
	m, settings := newMailbox(t)
	u := newStall(t, files{"decant.yaml": settings, "jobs/j.yaml": `steps: [{check: "SELECT count() > 0 FROM sales WHERE '<!here>' != ''"}]`})
	u.does("connections", "test", "plain", "mail")
	m.takes(t, "/plain", "Notices arrive here")
	m.takes(t, "mail", "Notices arrive here")

	m.refusing.Store(true)
	u.exits(exitFailed, "jobs", "run", "j").says("45009").hides("t0ken")
	m.refusing.Store(false)
	u.exits(exitFailed, "jobs", "run", "j")
	u.exits(exitFailed, "status", "--notify")
	m.takes(t, "/plain", `"subject":"job j","state":"failing"`)
	m.takes(t, "/slack", `\u0026lt;!here\u0026gt;`)
	m.takes(t, "/dingtalk", `"msgtype":"text"`)
	m.takes(t, "/wecom", "run 2 failed")
	m.takes(t, "mail", "What to do: decant jobs logs j")

	t.Log("a hold, and the job's recovery, through serve")
	u.Write(files{"inbox/1.csv": header + "1,2024-01-01,5\n", "inbox/2.csv": header + "2,x,5\n"})
	u.exits(exitFailed, "run")
	u.Write(files{"jobs/j.yaml": "every: 1s\nsteps: [{check: SELECT true}]"})
	s := u.serves()
	eventually(t, "the news is out", func() bool { return m.count("mail") == 2 })
	s.stop()
	m.takes(t, "/plain", `of sales","state":"held"`, `"subject":"job j","state":"recovered"`)
}
