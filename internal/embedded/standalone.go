package embedded

import "os/exec"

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
