package servers

import (
	"io"
	"net"
)

// relay stands before an engine, and never resets a connection to it. A coordinator does that
// when a statement fails, which a server logs and the embedded engine does not survive.
func (c *Cluster) relay(port int) (front int, err error) {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		return 0, err
	}
	c.relays = append(c.relays, listener)
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			go carry(client, port)
		}
	}()
	return listener.Addr().(*net.TCPAddr).Port, nil
}

func carry(client net.Conn, port int) {
	defer func() { _ = client.Close() }()
	engine, err := net.DialTCP("tcp", nil, &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: port})
	if err != nil {
		return
	}
	defer func() { _ = engine.Close() }()
	go func() {
		_, _ = io.Copy(engine, client)
		_ = engine.CloseWrite()
	}()
	_, _ = io.Copy(client, engine)
	_, _ = io.Copy(io.Discard, engine)
}
