package warehouse

import (
	"fmt"
	"os"
	"regexp"
	"time"
)

var (
	tracing = os.Getenv("DECANT_TRACE") != ""
	// secrets are the keys of keyed hashes, the only hexadecimal numbers in Decant's SQL.
	secrets = regexp.MustCompile(`0x[0-9a-f]{16}`)
)

// trace prints a statement and its duration when DECANT_TRACE is set. Call the result at the end.
func trace(statement string) func() {
	start := time.Now()
	return func() {
		if tracing {
			fmt.Fprintf(os.Stderr, "-- %s\n%s\n", time.Since(start).Round(100*time.Microsecond), secrets.ReplaceAllString(statement, "KEY"))
		}
	}
}
