package stream

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"crypto/subtle"
	"errors"
	"net"
	"sync"
	"time"

	"golang.org/x/net/netutil"

	"github.com/decant-etl/decant/ingest"
	"github.com/decant-etl/decant/internal/base/hj212"
	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project"
)

const (
	// maxBadFrames in a row end a connection, so that something which is no device cannot fill the spool.
	maxBadFrames = 100
	replyTimeout = 10 * time.Second
)

// Devices is a listener for HJ 212.
type Devices struct {
	net.Listener
	source    *project.Source
	passwords map[string]string
	keys      hj212.Keys
}

// Listen binds the feed's address.
func Listen(ctx context.Context, p *project.Project, feed *project.Feed) (d *Devices, err error) {
	d = &Devices{source: &feed.Source}
	if d.passwords, err = ingest.DevicePasswords(p, feed); err != nil {
		return nil, err
	}
	if d.keys, err = ingest.DeviceKeys(p, feed); err != nil {
		return nil, err
	}
	if d.Listener, err = new(net.ListenConfig).Listen(ctx, "tcp", feed.Source.Listen); err != nil {
		return nil, err
	}
	d.Listener = netutil.LimitListener(d.Listener, feed.Source.MaxConnections)
	return d, nil
}

// Receive spools what devices send, until the context ends.
func (d *Devices) Receive(ctx context.Context, spool *Spool) {
	var connections sync.WaitGroup
	defer connections.Wait()
	context.AfterFunc(ctx, func() { _ = d.Close() })
	for ctx.Err() == nil {
		conn, err := d.Accept()
		if err != nil {
			if ctx.Err() == nil {
				spool.notify(message.Text("stream.device_cannot_connect", "cause", err))
				time.Sleep(roomPoll)
			}
			continue
		}
		connections.Go(func() {
			defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
			d.converse(ctx, conn, spool)
			_ = conn.Close()
		})
	}
}

// converse answers a packet once it is on disk. A bad one is spooled too, to become a reject, and gets no answer.
func (d *Devices) converse(ctx context.Context, conn net.Conn, spool *Spool) {
	from, _, _ := net.SplitHostPort(conn.RemoteAddr().String())
	frames := bufio.NewScanner(conn)
	frames.Split(hj212.Split)
	for bad := 0; bad < maxBadFrames; {
		_ = conn.SetReadDeadline(time.Now().Add(time.Duration(d.source.MaxIdle))) // a closed connection fails the read
		if !frames.Scan() || spool.awaitRoom(ctx) != nil {
			return
		}
		entry := &Entry{Message: ingest.Message{From: from, Format: "hj212", Body: bytes.Clone(frames.Bytes())}}
		reply, sound := d.examine(entry)
		bad++
		if sound {
			bad = 0
		}
		done := spool.Append(entry)
		if reply == nil {
			continue
		} else if <-done != nil {
			return
		}
		_ = conn.SetWriteDeadline(time.Now().Add(replyTimeout))
		if _, err := conn.Write(reply); err != nil {
			return
		}
	}
}

// examine gives the reply that a packet wants, in its own CRC, and notes a wrong password as the entry's fault.
func (d *Devices) examine(entry *Entry) (reply []byte, sound bool) {
	for _, crc := range d.source.AcceptedCRCs() {
		segment, err := hj212.Open(entry.Body, d.keys, crc)
		if errors.Is(err, hj212.ErrKeyMissing) || errors.Is(err, hj212.ErrKeyWrong) {
			// The key may be there by the time that the packet is loaded, so its password is checked now.
			d.admit(entry, hj212.ClearHeader(entry.Body))
			return nil, false
		} else if err != nil {
			continue
		}
		packet, err := hj212.Parse(segment)
		if err != nil || !d.admit(entry, packet.Header) {
			return nil, false
		}
		if reply = packet.Reply(); reply != nil {
			reply = hj212.Frame(reply, crc)
		}
		return reply, true
	}
	return nil, false
}

func (d *Devices) admit(entry *Entry, header hj212.Fields) bool {
	password := cmp.Or(d.passwords[string(header.Get("MN"))], d.passwords[hj212.AnyDevice])
	if d.passwords != nil && (password == "" || subtle.ConstantTimeCompare([]byte(password), header.Get("PW")) != 1) {
		entry.Fault = message.New("stream.device_refused")
	}
	return entry.Fault == nil
}
