package warehouse

import (
	"context"
	"errors"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/ClickHouse/clickhouse-go/v2"
)

func TestABadAddressIsRefusedWithoutItsPassword(t *testing.T) {
	for _, address := range []string{"clickhouse://etl:secret%@127.0.0.1:9000", "clickhouse://etl:secret@127.0.0.1:port", "http://etl:secret@127.0.0.1:8123"} {
		if _, err := Open(address, "shop", time.UTC); err == nil || strings.Contains(err.Error(), "secret") {
			t.Errorf("%s: got %v", address, err)
		}
	}
}

func TestAnAddressCannotUnpinASetting(t *testing.T) {
	c, err := Open("clickhouse://127.0.0.1:9000?async_insert=1&cluster=main", "shop", time.UTC)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = c.Close() }()
	if settings := c.options.Settings; settings["async_insert"] != "0" || settings["cluster"] != nil || !c.Sharded() {
		t.Errorf("the settings are %v", settings)
	}
}

func TestARefusalIsToldFromALostConnection(t *testing.T) {
	refused := &clickhouse.Exception{Code: 47, Message: "DB::Exception: Unknown identifier `amout` in scope SELECT hash('key', amout). Maybe you meant: ['amount'] Stack trace: 0x1"}
	err := explain(t.Context(), refused)
	if refusal, ok := errors.AsType[*Error](err); !ok || refusal.Message != "Unknown identifier `amout`. Maybe you meant: ['amount']" || errors.Is(err, ErrConnection) {
		t.Errorf("a refusal became %v", err)
	}
	if err := explain(t.Context(), io.EOF); !errors.Is(err, ErrConnection) {
		t.Errorf("a lost connection became %v", err)
	}
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if err := explain(cancelled, io.EOF); !errors.Is(err, context.Canceled) || errors.Is(err, ErrConnection) {
		t.Errorf("a cancellation became %v", err)
	}
}

func TestQuotingCannotBeEndedFromWithin(t *testing.T) {
	for got, want := range map[string]string{Text(`a\' OR 1`): `'a\\\' OR 1'`, Text("\x00"): `'\0'`, Table{"a.b", "c\\`"}.String(): "`a.b`.`c\\\\\\``"} {
		if got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
