// Package embedded runs a project's own ClickHouse and PostgreSQL.
//
// The first command that needs them starts a supervisor, which is this binary under a hidden
// command. Each command holds a lease on it: an open connection to its socket, which the kernel
// closes however the command ends. The supervisor restarts a store that dies, and stops both
// when the last lease has gone.
package embedded

import (
	"fmt"
	"os"
)

const (
	supervisorCommand = "__supervise"
	engineCommand     = "__clickhouse"

	socketFile = "supervisor.sock"
	lockFile   = "supervisor.lock"
	logFile    = "supervisor.log"
)

// Dispatch runs a hidden command and exits, if this process was started as one.
// Call it first in main, and in TestMain.
func Dispatch() {
	if len(os.Args) < 3 {
		return
	}
	var err error
	switch os.Args[1] {
	case supervisorCommand:
		err = supervise(os.Args[2])
	case engineCommand:
		err = runEngine(os.Args[2], os.Args[3:])
	default:
		return
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}

// Request says which stores a command needs.
type Request struct {
	// Database is where the project publishes; the reader account sees nothing else.
	Database   string
	ClickHouse bool
	Postgres   bool

	// Engine and PostgresBin are filled in by Acquire.
	Engine      string
	PostgresBin string
}

// grant answers a Request, once the stores are ready.
type grant struct {
	ClickHouseURL string
	ReaderURL     string
	Error         string
}

// through names a file by way of an open folder. The result is short enough for a socket,
// however deep the project lies.
func through(folder *os.File, name string) string {
	return fmt.Sprintf("/proc/self/fd/%d/%s", folder.Fd(), name)
}
