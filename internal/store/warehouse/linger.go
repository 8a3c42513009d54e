package warehouse

import (
	"cmp"
	"context"
	"io"
	"net"
	"sync"
	"time"
)

const (
	// lingerFor bounds the wait for ClickHouse to close its side.
	lingerFor          = time.Minute
	defaultDialTimeout = 30 * time.Second
)

// lingerDialer makes connections that are never reset. A cancelled statement closes its connection while the answer is on its way.
// The embedded engine aborts on the network error that follows, where a server only logs it.
type lingerDialer struct{ net.Dialer }

func newLingerDialer(timeout time.Duration) *lingerDialer {
	return &lingerDialer{net.Dialer{Timeout: cmp.Or(timeout, defaultDialTimeout)}}
}

// DialContext is not cancelled halfway either.
func (d *lingerDialer) DialContext(ctx context.Context, network, address string) (net.Conn, error) {
	conn, err := d.Dialer.DialContext(context.WithoutCancel(ctx), network, address)
	if tcp, is := conn.(*net.TCPConn); is {
		return &lingerConn{TCPConn: tcp}, nil
	}
	return conn, err
}

type lingerConn struct {
	*net.TCPConn
	once sync.Once
}

// Close returns at once, and ends pending reads. A copy of the socket takes in what ClickHouse still sends.
func (c *lingerConn) Close() error {
	c.once.Do(func() {
		file, err := c.File()
		if err != nil {
			return
		}
		rest, err := net.FileConn(file)
		if _ = file.Close(); err != nil {
			return
		}
		_ = c.CloseWrite() // the other side may be gone already
		go func() {
			_ = rest.SetReadDeadline(time.Now().Add(lingerFor))
			_, _ = io.Copy(io.Discard, rest)
			_ = rest.Close()
		}()
	})
	return c.TCPConn.Close()
}
