package embedded

import (
	"errors"
	"fmt"
	"runtime"

	"github.com/ebitengine/purego"
)

// runEngine is `clickhouse local` with these arguments, run from the chDB library.
func runEngine(library string, args []string) error {
	runtime.LockOSThread()
	handle, err := purego.Dlopen(library, purego.RTLD_NOW|purego.RTLD_GLOBAL)
	if err != nil {
		return fmt.Errorf("open the ClickHouse engine: %w", err)
	}
	var run func(argc int32, argv **byte) uintptr
	var failure func(result uintptr) string
	purego.RegisterLibFunc(&run, handle, "chdb_query_cmdline")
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
