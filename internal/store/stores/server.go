package stores

import (
	"context"
	"errors"

	"github.com/ClickHouse/clickhouse-go/v2"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// CheckServer looks at what ClickHouse must allow Decant. It takes a hundred statements, so it is not a part of Check.
func (s *Stores) CheckServer(ctx context.Context) []Finding {
	findings := []Finding{{Check: "clickhouse account", Detail: message.Text("store.grants_complete"), Err: s.checkAccount(ctx)}}
	if s.Reader != s.Warehouse {
		findings = append(findings, Finding{Check: "clickhouse reader", Detail: message.Text("store.grants_complete"), Err: s.checkReader(ctx)})
	}
	return append(findings, Finding{Check: "clickhouse views", Detail: message.Text("store.views_replaced"), Err: s.Warehouse.CheckExchange(ctx)})
}

func (s *Stores) checkAccount(ctx context.Context) error {
	return s.Warehouse.CheckAccount(ctx, s.Warehouse.LoaderGrants(s.scratchName(trialScratch), s.scratchName(ProofScratch)))
}

func (s *Stores) checkReader(ctx context.Context) error {
	if s.Reader == s.Warehouse {
		return nil
	}
	return s.Reader.CheckAccount(ctx, s.Reader.ReaderGrants())
}

// isDenied tells whether ClickHouse has refused a statement for the account's grants or profile.
func isDenied(err error) bool {
	refusal, direct := errors.AsType[*warehouse.Error](err)
	exception, _ := errors.AsType[*clickhouse.Exception](err)
	return direct && warehouse.Denies(refusal.Code) || exception != nil && warehouse.Denies(int(exception.Code))
}
