package embedded

import (
	"context"
	"fmt"
	"os/exec"
)

// PostgresCommand prepares a PostgreSQL under dir that no supervisor watches, as a source for tests and benchmarks.
// The options override the store's own. Call stop once the command has started, to end it.
func PostgresCommand(dir string, options ...string) (cmd *exec.Cmd, stop func(), err error) {
	bin, err := FindPostgres()
	if err != nil {
		return nil, nil, err
	}
	if cmd, stop, err = (&postgresStore{dir: dir, bin: bin}).command(); err == nil {
		cmd.Args = append(cmd.Args, options...)
	}
	return cmd, stop, err
}

// ClickHouseCommand prepares an engine under dir that no supervisor watches, and names its address. It merges
// dir's config.d and users.d, as the server does. It may be spoken to once ready says so.
func ClickHouseCommand(ctx context.Context, dir string) (cmd *exec.Cmd, address string, ready func() bool, stop func(), err error) {
	store := &clickhouseStore{dir: dir, database: "none"}
	if store.library, err = FindEngine(ctx, func(string) {}); err == nil {
		cmd, stop, err = store.command()
	}
	return cmd, fmt.Sprint("127.0.0.1:", store.access.Port), func() bool { return store.ready(0) }, stop, err
}
