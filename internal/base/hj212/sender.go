package hj212

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"net"
	"time"

	"github.com/decant-etl/decant/internal/base/message"
)

// replyTimeout is how long a device waits before it sends again.
const replyTimeout = 10 * time.Second

// Sender plays a device: it uploads readings, each until it is acknowledged.
type Sender struct {
	Address, MN, Password string

	conn    net.Conn
	replies *bufio.Scanner
}

// Upload sends the factors of one moment, written as w01018-Rtd=42.5;…, and connects again as often as it takes.
func (s *Sender) Upload(ctx context.Context, at time.Time, factors string) error {
	request := "QN=" + at.Format("20060102150405") + "000;"
	packet := Frame(fmt.Appendf(nil, "%sST=32;CN=2011;PW=%s;MN=%s;Flag=5;CP=&&DataTime=%s;%s&&", request, s.Password, s.MN, at.Format("20060102150405"), factors), Standard)
	for {
		err := s.exchange(ctx, packet, request+"ST=91;CN=9014;")
		if err == nil {
			return nil
		}
		s.Close()
		select {
		case <-ctx.Done():
			return fmt.Errorf("%w: %w", context.Cause(ctx), err)
		case <-time.After(200 * time.Millisecond):
		}
	}
}

func (s *Sender) exchange(ctx context.Context, packet []byte, wanted string) (err error) {
	if s.conn == nil {
		if s.conn, err = new(net.Dialer).DialContext(ctx, "tcp", s.Address); err != nil {
			return err
		}
		s.replies = bufio.NewScanner(s.conn)
		s.replies.Split(Split)
	}
	conn := s.conn
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	_ = conn.SetDeadline(time.Now().Add(replyTimeout)) // a closed connection fails the write
	if _, err := conn.Write(packet); err != nil {
		return err
	}
	if !s.replies.Scan() {
		return cmp.Or(s.replies.Err(), io.EOF)
	}
	reply, err := Open(s.replies.Bytes(), nil, Standard)
	if err == nil && !bytes.HasPrefix(reply, []byte(wanted)) {
		return message.Error("hj212.reply_mismatch", "reply", Redact(reply))
	}
	return err
}

// Close hangs up.
func (s *Sender) Close() {
	if s.conn != nil {
		_ = s.conn.Close()
	}
	s.conn = nil
}
