package freeport_test

import (
	"fmt"
	"net"
	"runtime"
	"testing"

	"gotest.tools/v3/assert"

	"github.com/decant-etl/decant/internal/base/freeport"
)

func TestAReservedPortIsFreeAndNobodyElseGetsIt(t *testing.T) {
	port, err := freeport.Reserve(0)
	assert.NilError(t, err)
	const lastOutgoing = 60999 // Linux's default
	assert.Assert(t, port > lastOutgoing, "an outgoing connection may take port %d", port)
	runtime.GC() // which closes a socket that nothing refers to
	other, err := freeport.Reserve(port)
	assert.NilError(t, err)
	assert.Assert(t, other != port)
	server, err := new(net.ListenConfig).Listen(t.Context(), "tcp", fmt.Sprint("127.0.0.1:", port))
	assert.NilError(t, err)
	assert.NilError(t, server.Close())
}

func TestThePreferredPortIsGivenOnlyIfNothingListensOnIt(t *testing.T) {
	server, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	assert.NilError(t, err)
	preferred := server.Addr().(*net.TCPAddr).Port
	port, err := freeport.Reserve(preferred)
	assert.NilError(t, err)
	assert.Assert(t, port != preferred)

	assert.NilError(t, server.Close())
	port, err = freeport.Reserve(preferred)
	assert.NilError(t, err)
	assert.Equal(t, port, preferred)
}
