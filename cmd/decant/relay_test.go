package main

import (
	"io"
	"net"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
)

// acceptEach listens on loopback until the test ends. Any goroutine may call it.
func acceptEach(t *testing.T, serve func(net.Conn)) (address string) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Error(err)
		return ""
	}
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for near, err := listener.Accept(); err == nil; near, err = listener.Accept() {
			go serve(near)
		}
	}()
	return listener.Addr().String()
}

// link is a way to a store that a test can cut.
type link struct {
	address     string
	mu          sync.Mutex
	cut         bool
	connections []net.Conn
}

func linkTo(t *testing.T, network, address string) *link {
	l := &link{}
	l.address = acceptEach(t, func(near net.Conn) { l.join(near, network, address) })
	return l
}

func (l *link) join(near net.Conn, network, address string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.cut {
		_ = near.Close()
	} else if far, err := net.Dial(network, address); err == nil {
		l.connections = append(l.connections, near)
		for _, ends := range [][2]net.Conn{{near, far}, {far, near}} {
			go func() {
				_, _ = io.Copy(ends[0], ends[1])
				_ = ends[0].Close()
			}()
		}
	}
}

func (l *link) setCut(cut bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for l.cut = cut; cut && len(l.connections) > 0; l.connections = l.connections[1:] {
		_ = l.connections[0].Close()
	}
}

// line stands between Decant and a server, and breaks once the server has sent more than its budget of bytes.
type line struct {
	t      *testing.T
	budget atomic.Int64
}

func (p *place) overLine() *line {
	l := &line{t: p.t}
	p.url.Host = "127.0.0.1:" + l.relay(p.url.Port())
	return l
}

// passivePort is how an FTP server names the port of a transfer, which must go over the line too.
var passivePort = regexp.MustCompile(`^229 .*\|\|\|(\d+)\|`)

func (l *line) relay(to string) (port string) {
	return portOf(acceptEach(l.t, func(client net.Conn) { l.carry(client, to) }))
}

func (l *line) carry(client net.Conn, to string) {
	defer func() { _ = client.Close() }()
	server, err := net.Dial("tcp", "127.0.0.1:"+to)
	if err != nil {
		return
	}
	go func() {
		_, _ = io.Copy(server, client)
		_ = server.Close()
	}()
	for buffer := make([]byte, 32<<10); err == nil; {
		var n int
		n, err = server.Read(buffer)
		text := string(buffer[:n])
		// FTP's word that a transfer starts can be overtaken by the transfer.
		if l.budget.Add(int64(-n)) < 0 && !strings.HasPrefix(text, "150 ") {
			return
		}
		if found := passivePort.FindStringSubmatch(text); found != nil {
			text = strings.Replace(text, "|"+found[1], "|"+l.relay(found[1]), 1)
		}
		_, _ = io.WriteString(client, text)
	}
}
