package control

import (
	"errors"

	"github.com/jackc/pgx/v5/pgconn"
)

// IsFault tells whether an error is PostgreSQL's own, or that of a connection to it.
func IsFault(err error) bool {
	_, refused := errors.AsType[*pgconn.PgError](err)
	_, unreachable := errors.AsType[*pgconn.ConnectError](err)
	return refused || unreachable || errors.Is(err, pgconn.ErrConnClosed)
}
