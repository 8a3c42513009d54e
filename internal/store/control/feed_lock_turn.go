package control

import "context"

const turnKey = `hashtextextended(current_schema() || '/@turn/' || $1, 0)`

// TakeTurn waits until no other feed's lock has the turn of this name, and keeps it until EndTurns.
func (l *Lock) TakeTurn(ctx context.Context, name string) error {
	l.turns = append(l.turns, name)
	_, err := l.conn.Exec(ctx, `SELECT pg_advisory_lock(`+turnKey+`)`, name)
	return err
}

// EndTurns gives up all that were taken. If that fails, the connection is gone and so are they.
func (l *Lock) EndTurns(ctx context.Context) {
	for _, name := range l.turns {
		_, _ = l.conn.Exec(context.WithoutCancel(ctx), `SELECT pg_advisory_unlock(`+turnKey+`)`, name)
	}
	l.turns = nil
}
