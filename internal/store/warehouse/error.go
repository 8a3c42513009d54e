package warehouse

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/ClickHouse/ch-go"
	"github.com/ClickHouse/ch-go/proto"
	"github.com/ClickHouse/clickhouse-go/v2"
	"github.com/ClickHouse/clickhouse-go/v2/lib/column"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project/usersql"
)

// Error is ClickHouse's refusal of a statement, as opposed to a lost connection.
type Error struct {
	Code int
	// Message may quote values and parts of the statement.
	Message string
}

func (e *Error) Error() string { return e.Unwrap().Error() }

func (e *Error) Unwrap() error {
	refused := message.Error("clickhouse.refused", "reason", e.Message)
	switch code := proto.Error(e.Code); {
	case code == accessDenied, code == proto.ErrReadonly && strings.Contains(e.Message, "Cannot modify"):
		return message.Error("clickhouse.denied", "cause", refused)
	case code == proto.ErrUnsupportedMethod && strings.Contains(e.Message, "renameat2"), code == proto.ErrNotImplemented && strings.Contains(e.Message, "RENAME EXCHANGE"):
		return message.Error("clickhouse.cannot_exchange", "reason", e.Message)
	}
	return explainDays(e.Message, refused)
}

// explainDays adds the cause to a refusal that comes of usersql's checks of days.
func explainDays(text string, refused error) error {
	quotes := func(fault usersql.Fault) bool {
		return strings.Contains(text, "Cannot parse date here: "+string(fault))
	}
	switch {
	case quotes(usersql.NoSuchDay):
		return message.Error("clickhouse.numbers_name_no_day")
	case quotes(usersql.NotSeconds):
		return message.Error("clickhouse.day_or_seconds")
	case quotes(usersql.Unquoted):
		return message.Error("clickhouse.day_compared_with_number")
	case noDay.MatchString(text):
		return message.Error("clickhouse.no_day", "cause", refused)
	case wideMinus.MatchString(text):
		return message.Error("clickhouse.days_subtracted", "cause", refused)
	}
	return refused
}

const accessDenied = 497

var (
	// noDay matches the refusals of a text that usersql has found to name no day.
	noDay     = regexp.MustCompile(`(?:here: |string ')impossible|DateTime: unexpected word|Cannot parse datetime:|supertype for types (?:String, )?(?:Nullable\()?Date\w*(?:, String| because)`)
	wideMinus = regexp.MustCompile(`Date32.* of function minus`)
)

// Denies tells whether the code of a refusal lays it to the account's grants or profile.
func Denies(code int) bool { return code == accessDenied || code == int(proto.ErrReadonly) }

// Kind names the error and quotes nothing.
func (e *Error) Kind() string { return proto.Error(e.Code).String() }

// ErrConnection marks a failure to reach ClickHouse, or to hear it out.
var ErrConnection = message.Error("clickhouse.unreachable")

// echo is the part of a message that repeats the statement or lists the whole grammar.
var echo = regexp.MustCompile(`(?s)[.:]? ?(?:[Ii]n (?:scope|query) (?:SELECT|WITH|\().*?(\. Maybe you meant.*)?$|while executing '.*$|Expected one of: .*$)`)

func explain(ctx context.Context, err error) error {
	refusal := func(code int, text string) error {
		text, _, _ = strings.Cut(strings.TrimPrefix(text, "DB::Exception: "), " Stack trace:") // a shard's has one
		return &Error{Code: code, Message: echo.ReplaceAllString(text, "$1")}
	}
	if err == nil {
		return nil
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if e, ok := errors.AsType[*clickhouse.Exception](err); ok {
		return refusal(int(e.Code), e.Message)
	}
	if e, ok := ch.AsException(err); ok {
		return refusal(int(e.Code), e.Message)
	}
	if e, ok := errors.AsType[*column.UnsupportedColumnTypeError](err); ok { // a user's query may give any type
		return refusal(int(proto.ErrUnknownType), e.Error())
	}
	return fmt.Errorf("%w: %w", ErrConnection, err)
}
