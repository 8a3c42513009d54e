// Package freeport finds loopback ports for servers that run as other processes.
package freeport

import (
	"fmt"
	"math/rand/v2"
	"net"
	"sync"

	"github.com/decant-etl/decant/internal/base/message"
)

// Linux gives ports below these to outgoing connections, which could take one before its server starts, or while it restarts.
const first, last = 61000, 65535

// claims are abstract sockets, one for each port. The kernel frees them when this process ends.
var claims struct {
	sync.Mutex
	held []net.PacketConn
}

// Reserve gives a port that nothing listens on: the preferred one if that is not 0 and is free.
// No other call gives the same one while this process lives, in this process or in another.
func Reserve(preferred int) (int, error) {
	if preferred != 0 && claim(preferred) == nil {
		return preferred, nil
	}
	var err error
	for _, offset := range rand.Perm(last - first + 1) {
		if err = claim(first + offset); err == nil {
			return first + offset, nil
		}
	}
	return 0, message.Error("serve.no_free_port", "first", first, "last", last, "cause", err)
}

func claim(port int) error {
	socket, err := net.ListenPacket("unixgram", fmt.Sprint("@decant-port-", port))
	if err != nil {
		return err
	}
	trial, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", port))
	if err != nil {
		_ = socket.Close()
		return err
	}
	claims.Lock()
	defer claims.Unlock()
	claims.held = append(claims.held, socket)
	return trial.Close()
}
