package embedded

import (
	"errors"
	"os/signal"
	"runtime"
	"syscall"

	"github.com/ebitengine/purego"

	"github.com/decant-etl/decant/internal/base/message"
)

const entryPoint = "chdb_query_cmdline"

// runEngine is `clickhouse local` with these arguments, run from the chDB library.
func runEngine(library string, args []string) error {
	runtime.LockOSThread()
	handle, err := purego.Dlopen(library, purego.RTLD_NOW|purego.RTLD_GLOBAL)
	if err != nil {
		return message.Error("embedded.engine_open_failed", "cause", err)
	}
	signal.Ignore(syscall.SIGXFSZ) // a limit on the size of files is then a failed write like any other
	if err := guardWrites(library, handle); err != nil {
		return message.Error("embedded.write_guard_failed", "cause", err)
	}
	var run func(argc int32, argv **byte) uintptr
	var failure func(result uintptr) string
	purego.RegisterLibFunc(&run, handle, entryPoint)
	purego.RegisterLibFunc(&failure, handle, "chdb_result_error")

	var argv []*byte
	for _, arg := range append([]string{"clickhouse"}, args...) {
		argv = append(argv, &append([]byte(arg), 0)[0])
	}
	argv = append(argv, nil)
	result := run(int32(len(argv)-1), &argv[0])
	runtime.KeepAlive(argv)
	if message := failure(result); message != "" {
		return errors.New(message)
	}
	return nil
}
