package database

import (
	"bytes"
	"context"
	"slices"
	"time"

	"github.com/jackc/pglogrepl"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/decant-etl/decant/internal/base/message"
)

// decoder gathers the keys in a slot's stream, up to the end of the snapshot.
type decoder struct {
	*slot
	keySet
	key []Column
	// relations has the places of the key's cells in the tuples of the table and of each partition.
	relations map[uint32][]int
	// reached moves at commits only, since the changes within a transaction can share an LSN.
	reached pglogrepl.LSN
	// stalled is set from the first commit that is in the log and not yet in the snapshot. The next run starts before it.
	stalled             bool
	inTransaction, more bool
	done                bool
}

func (d *decoder) read(ctx context.Context, from pglogrepl.LSN) error {
	conn, err := d.replicate(ctx)
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close(ctx) }()
	options := pglogrepl.StartReplicationOptions{PluginArgs: []string{"proto_version '1'", "publication_names '" + d.owned + "'"}}
	if err := pglogrepl.StartReplication(ctx, conn, d.owned, from, options); err != nil {
		return err
	}
	// A server that has nothing to send says how far it is only when asked. It is told no more than what is committed.
	const askEvery = 100 * time.Millisecond
	for !d.done {
		asking, cancel := context.WithTimeout(ctx, askEvery)
		for err == nil && !d.done {
			var message pgproto3.BackendMessage
			if message, err = conn.ReceiveMessage(asking); err == nil {
				err = d.receive(message)
			}
		}
		cancel()
		if err != nil && (ctx.Err() != nil || !pgconn.Timeout(err)) {
			return err
		}
		if err = pglogrepl.SendStandbyStatusUpdate(ctx, conn, pglogrepl.StandbyStatusUpdate{WALWritePosition: from, ReplyRequested: true}); err != nil {
			return err
		}
	}
	return nil
}

func (d *decoder) receive(message pgproto3.BackendMessage) error {
	if refusal, ok := message.(*pgproto3.ErrorResponse); ok {
		return pgconn.ErrorResponseToPgError(refusal)
	}
	data, ok := message.(*pgproto3.CopyData)
	if !ok {
		return nil
	}
	if data.Data[0] == pglogrepl.PrimaryKeepaliveMessageByteID {
		alive, err := pglogrepl.ParsePrimaryKeepaliveMessage(data.Data[1:])
		if err == nil && !d.inTransaction && alive.ServerWALEnd >= d.end {
			d.finish()
		}
		return err
	}
	wal, err := pglogrepl.ParseXLogData(data.Data[1:])
	if err != nil {
		return err
	}
	change, err := pglogrepl.Parse(wal.WALData)
	if err == nil {
		d.note(change)
	}
	return err
}

func (d *decoder) finish() {
	d.done = true
	if !d.stalled {
		d.reached = max(d.reached, d.end)
	}
}

func (d *decoder) note(change pglogrepl.Message) {
	switch change := change.(type) {
	case *pglogrepl.BeginMessage:
		d.inTransaction = true
		if change.FinalLSN >= d.end {
			d.finish()
		}
		d.stalled = d.stalled || !d.sees(change.Xid)
	case *pglogrepl.CommitMessage:
		d.inTransaction = false
		if !d.stalled {
			d.reached, d.more, d.done = change.TransactionEndLSN, d.full(), d.full()
		}
	case *pglogrepl.RelationMessage:
		var places []int
		for _, c := range d.key {
			places = append(places, slices.IndexFunc(change.Columns, func(logged *pglogrepl.RelationMessageColumn) bool {
				return logged.Name == c.Name && logged.Flags&1 != 0
			}))
		}
		d.relations[change.RelationID] = places
	case *pglogrepl.InsertMessage:
		d.noteKey(change.RelationID, change.Tuple, nil)
	case *pglogrepl.UpdateMessage:
		d.noteKey(change.RelationID, change.OldTuple, nil)
		d.noteKey(change.RelationID, change.NewTuple, change.OldTuple)
	case *pglogrepl.DeleteMessage:
		d.noteKey(change.RelationID, change.OldTuple, nil)
	case *pglogrepl.TruncateMessage:
		d.giveUp(message.Text("capture.truncated"))
	}
}

// noteKey takes a cell that is stored out of line and unchanged from the old tuple.
func (d *decoder) noteKey(relation uint32, tuple, old *pglogrepl.TupleData) {
	if tuple == nil {
		return
	}
	places := d.relations[relation]
	key := make([][]byte, len(places))
	for i, at := range places {
		if at < 0 || tuple.Columns[at].DataType == pglogrepl.TupleDataTypeToast && old == nil {
			d.giveUp(message.Text("capture.key_missing"))
			return
		}
		cell := tuple.Columns[at]
		if cell.DataType == pglogrepl.TupleDataTypeToast {
			cell = old.Columns[at]
		}
		key[i] = cell.Data
		if d.key[i].binary {
			key[i] = bytes.TrimPrefix(cell.Data, []byte(`\x`))
		}
	}
	d.add(key)
}
