package servers

import (
	"context"
	"fmt"
	"net"
	"time"

	"github.com/decant-etl/decant/internal/base/freeport"
)

func listening(address string) func(context.Context) error {
	return func(ctx context.Context) error {
		conn, err := new(net.Dialer).DialContext(ctx, "tcp", address)
		if err != nil {
			return err
		}
		return conn.Close()
	}
}

// FreeAddress is a port on loopback that nothing listens on.
func FreeAddress() (string, error) {
	ports, err := freePorts(1)
	return loopback(ports[0]), err
}

func loopback(port int) string { return fmt.Sprint("127.0.0.1:", port) }

// freePorts gives so many different ones.
func freePorts(count int) ([]int, error) {
	ports := make([]int, count)
	for i := range ports {
		var err error
		if ports[i], err = freeport.Reserve(0); err != nil {
			return ports, err
		}
	}
	return ports, nil
}

// await gives a server a minute to get ready, and then fails with its last excuse.
func await(ctx context.Context, ready func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	err := ready(ctx)
	for ; err != nil && ctx.Err() == nil; err = ready(ctx) {
		time.Sleep(30 * time.Millisecond)
	}
	return err
}
