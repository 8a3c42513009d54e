package stream

import (
	"bufio"
	"bytes"
	"crypto/tls"
	"encoding/binary"
	"io"
	"net"
	"net/url"

	mqtt "github.com/eclipse/paho.mqtt.golang"
)

// longestPacket has room for any topic, a packet's number, and a message that is just too long.
const longestPacket = 2 + 65535 + 2 + MaxMessage + 1

// cutConn shortens the broker's packets to longestPacket, since the client holds each one whole, twice, up to MQTT's 256 MiB.
type cutConn struct {
	net.Conn
	from *bufio.Reader
	// packet is what is left to pass on of the current one, and surplus is what follows that.
	packet  io.Reader
	surplus int
}

func dialBroker(address *url.URL, options mqtt.ClientOptions) (conn net.Conn, err error) {
	dialer := &net.Dialer{Timeout: options.ConnectTimeout}
	if address.Scheme == "mqtt" {
		conn, err = dialer.Dial("tcp", address.Host)
	} else {
		conn, err = tls.DialWithDialer(dialer, "tcp", address.Host, options.TLSConfig)
	}
	if err != nil {
		return nil, err
	}
	return &cutConn{Conn: conn, from: bufio.NewReader(conn), packet: bytes.NewReader(nil)}, nil
}

func (c *cutConn) Read(buffer []byte) (int, error) {
	if n, err := c.packet.Read(buffer); n > 0 || err != io.EOF {
		return n, err
	}
	if _, err := c.from.Discard(c.surplus); err != nil {
		return 0, err
	}
	kind, err := c.from.ReadByte()
	if err != nil {
		return 0, err
	}
	length, err := binary.ReadUvarint(c.from)
	if err != nil {
		return 0, err
	}
	kept := min(length, longestPacket)
	c.packet, c.surplus = io.MultiReader(bytes.NewReader(binary.AppendUvarint([]byte{kind}, kept)), io.LimitReader(c.from, int64(kept))), int(length-kept)
	return c.packet.Read(buffer)
}
