package dropfolder

import (
	"cmp"
	"context"
	"net"
	"net/url"
	"strings"
	"time"
)

// patience is how long a server may be silent.
const patience = time.Minute

// socket gives up on a silent server, and closes when its context ends.
type socket struct {
	net.Conn
	release func() bool
}

func connect(ctx context.Context, address string) (net.Conn, error) {
	conn, err := (&net.Dialer{Timeout: patience / 4}).DialContext(ctx, "tcp", address)
	if err != nil {
		return nil, err
	}
	return &socket{conn, context.AfterFunc(ctx, func() { _ = conn.Close() })}, nil
}

func (s *socket) Read(buffer []byte) (int, error) {
	_ = s.SetDeadline(time.Now().Add(patience)) // a closed socket says so on reading
	return s.Conn.Read(buffer)
}

func (s *socket) Write(buffer []byte) (int, error) {
	_ = s.SetDeadline(time.Now().Add(patience))
	return s.Conn.Write(buffer)
}

func (s *socket) Close() error {
	s.release()
	return s.Conn.Close()
}

func hostOf(address *url.URL, usualPort string) string {
	return net.JoinHostPort(address.Hostname(), cmp.Or(address.Port(), usualPort))
}

// rootOf is the folder that a URL names. With no path, or one that starts with /~, it is under the account's own.
func rootOf(address *url.URL) string {
	if rest, home := strings.CutPrefix(address.Path, "/~"); home || rest == "" {
		return "." + rest
	}
	return address.Path
}
