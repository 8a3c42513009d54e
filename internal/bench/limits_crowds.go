package main

import (
	"context"
	"fmt"
	"io"
	"maps"
	"net"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/decant-etl/decant/internal/base/hj212"
)

// atOnce counts the answers by their status, as in "3 times 413".
func atOnce(senders int, send sending) sending {
	return func(ctx context.Context) (string, error) {
		var crowd errgroup.Group
		answers, counts := make([]string, senders), map[string]int{}
		for i := range answers {
			crowd.Go(func() (err error) {
				answers[i], err = send(ctx)
				return err
			})
		}
		err := crowd.Wait()
		for _, answer := range answers {
			status, _, _ := strings.Cut(answer, " ")
			counts[status]++
		}
		var words []string
		for _, status := range slices.Sorted(maps.Keys(counts)) {
			words = append(words, fmt.Sprintf("%d times %s", counts[status], status))
		}
		return strings.Join(words, ", "), err
	}
}

const waitedItsTurn = "it waited until another had ended"

// goodPacket asks for a reply.
var goodPacket = string(hj212.Frame([]byte("QN=20240305100000000;ST=32;CN=2011;PW=1;MN=1;Flag=5;CP=&&DataTime=20240305100000;w1-Rtd=1&&"), hj212.Standard))

// behind has so many connections answered and keeps them open. It tells what becomes of the next.
func behind(connections int, address, question string) sending {
	return func(ctx context.Context) (string, error) {
		open := make([]net.Conn, connections+1)
		for i := range open {
			conn, err := new(net.Dialer).DialContext(ctx, "tcp", address)
			if err != nil {
				return "", err
			}
			defer func() { _ = conn.Close() }()
			open[i] = conn
			if _, err := io.WriteString(conn, question); err != nil {
				return "", err
			}
		}
		for i, conn := range open[:connections] {
			if !answered(conn, patience) {
				return fmt.Sprintf("connection %d got no answer", i+1), nil
			}
		}
		if answered(open[connections], time.Second) {
			return "it was answered at once", nil
		} else if err := open[0].Close(); err != nil || !answered(open[connections], patience) {
			return "it was never answered", err
		}
		return waitedItsTurn, nil
	}
}

func answered(conn net.Conn, within time.Duration) bool {
	_ = conn.SetReadDeadline(time.Now().Add(within)) // a closed connection fails the read
	_, err := conn.Read(make([]byte, 1))
	return err == nil
}
