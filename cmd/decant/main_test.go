package main

import (
	"os"
	"testing"
	"time"

	"github.com/decant-etl/decant/internal/testenv"
)

// asCommand names the variable that makes the test binary `decant` itself, for tests that kill it.
const asCommand = "DECANT_TEST_AS_COMMAND"

func TestMain(m *testing.M) {
	if os.Getenv(asCommand) != "" {
		main()
	}
	testenv.Main(m)
}

type files = testenv.Files

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func eventually(t *testing.T, what string, met func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !met(); time.Sleep(100 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("waited in vain until %s", what)
		}
	}
}
