package service

import (
	"context"
	"errors"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/operate/access"
	"github.com/decant-etl/decant/internal/store/sqlguard"
	"github.com/decant-etl/decant/internal/store/warehouse"
	"github.com/decant-etl/decant/layers"
)

const (
	// maxQueryLength is as much as the audit trail keeps.
	maxQueryLength = 10_000
	// maxResultText bounds the cells of a result together, and maxResultBlock what ClickHouse may send for them.
	maxResultText  = 16 << 20
	maxResultBlock = "268435456"
)

// Statement is a user's query.
type Statement struct {
	Query string `json:"query" doc:"One SELECT over the feeds, dictionaries and models, by their names."`
	Limit int    `json:"limit,omitempty" minimum:"0" maximum:"100000" doc:"The most rows to give. The default is 1,000."`
}

// Result has the first rows of a query.
type Result struct {
	export.Table
	// Truncated is set if the query has more.
	Truncated bool
	// Notices tell of stale models and archived months.
	Notices []string
}

// Allowed refuses anybody who is limited, since SQL can read any published row.
func (a SQL) Allowed() error { return a.r.needUnlimited(access.Operator) }

// Query runs a read-only query over the published rows.
func (a SQL) Query(ctx context.Context, s Statement) (*Result, error) {
	if err := a.Allowed(); err != nil {
		return nil, err
	} else if strings.TrimSpace(s.Query) == "" {
		return nil, invalid("query", "request.query_empty")
	} else if utf8.RuneCountInString(s.Query) > maxQueryLength {
		return nil, invalid("query", "request.query_too_long", "limit", maxQueryLength)
	} else if err := a.r.Audit(ctx, "sql", "", auditedSQL(a.r.Project.Feeds, s.Query)); err != nil {
		return nil, err
	}
	page := Page{Limit: s.Limit}
	return a.firstRows(ctx, a.r.app.Loader, page.size(), func(ctx context.Context, loader *layers.Loader, w export.Writer) error {
		return loader.Query(ctx, s.Query, w)
	})
}

// firstRows stops a query once it has given enough. It passes ClickHouse's refusal on, which may quote any row.
func (a SQL) firstRows(ctx context.Context, loader *layers.Loader, limit int, run func(context.Context, *layers.Loader, export.Writer) error) (*Result, error) {
	w := &bounded{limit: limit}
	loader = loader.As(a.r.Who.Name, func(notice string) { w.Notices = append(w.Notices, notice) })
	err := a.r.query(ctx, false, func(ctx context.Context) error {
		return run(warehouse.With(ctx, warehouse.Settings{"max_result_bytes": maxResultBlock}), loader, w)
	})
	_, refused := errors.AsType[*warehouse.Error](err)
	if _, guarded := errors.AsType[sqlguard.Refusal](err); refused || guarded {
		return nil, blame("query", err)
	} else if err != nil && !w.Truncated {
		return nil, err
	}
	return &w.Result, nil
}

// bounded keeps the rows that fit, and then refuses more.
type bounded struct {
	Result
	limit, size int
}

func (b *bounded) Row(values []export.Value) error {
	for _, value := range values {
		b.size += len(value.Text) + 1
	}
	if b.Truncated = len(b.Rows) == b.limit || b.size > maxResultText; b.Truncated {
		return io.ErrShortWrite
	}
	return b.Table.Row(values)
}
