package database

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	gomysql "github.com/go-mysql-org/go-mysql/mysql"
	"github.com/go-mysql-org/go-mysql/replication"
	"golang.org/x/text/encoding/htmlindex"

	"github.com/decant-etl/decant/internal/base/coltype"
	"github.com/decant-etl/decant/internal/base/message"
)

// watch gathers the keys in a binlog's events. A change that names no keys has the whole table compared.
type watch struct {
	*binlog
	keySet
	key []Column
	// mapped counts how often the current statement has opened the table for writing.
	mapped int
	// names and schemas find the table and its parents in a statement.
	names, schemas *regexp.Regexp
	// reached has every transaction that has begun.
	reached gomysql.GTIDSet
	done    bool
}

func (b *binlog) newWatch(from gomysql.GTIDSet) *watch {
	w := &watch{binlog: b, key: b.keyColumns(), reached: from}
	names, schemas := []string{b.table.Name}, []string{b.table.schema}
	for _, c := range w.parents {
		names, schemas = append(names, c.parent.Name), append(schemas, c.parent.schema)
	}
	w.names, w.schemas = anyWord(names), anyWord(schemas)
	return w
}

func anyWord(words []string) *regexp.Regexp {
	return regexp.MustCompile(`(?i)(^|[^\w$])(` + joined(words, "|", regexp.QuoteMeta) + `)($|[^\w$])`)
}

// mayChange tells whether a logged statement can have touched the table.
// The rows of an XA transaction are logged when it is prepared, which may be runs before it commits.
func (w *watch) mayChange(statement *replication.QueryEvent) bool {
	return bytes.HasPrefix(statement.Query, []byte("XA COMMIT")) ||
		w.names.Match(statement.Query) && (w.schemas.Match(statement.Schema) || w.schemas.Match(statement.Query))
}

func isTable(logged *replication.TableMapEvent, t Table) bool {
	return string(logged.Table) == t.Name && string(logged.Schema) == t.schema
}

// decode passes over the rows of all other tables. It runs beside note, and reads only what never changes.
func (w *watch) decode(event *replication.RowsEvent, data []byte) error {
	at, err := event.DecodeHeader(data)
	if err != nil || !isTable(event.Table, w.table) && !slices.ContainsFunc(w.parents, func(c cascade) bool { return isTable(event.Table, c.parent) }) {
		return err
	}
	return event.DecodeData(at, data)
}

func (w *watch) note(event *replication.BinlogEvent) error {
	switch event := event.Event.(type) {
	case gomysql.BinlogGTIDEvent:
		next, err := event.GTIDNext()
		if err != nil {
			return err
		}
		if w.done = w.reached.Contain(w.end) || w.full(); !w.done && w.end.Contain(next) {
			return w.reached.Update(next.String())
		}
	case *replication.XIDEvent, *replication.HeartbeatEvent:
		w.done = w.reached.Contain(w.end)
	case *replication.TransactionPayloadEvent:
		for _, inner := range event.Events {
			if err := w.note(inner); err != nil {
				return err
			}
		}
	case *replication.QueryEvent:
		if w.mayChange(event) {
			w.giveUp("the binlog has a statement, such as TRUNCATE or ALTER TABLE, that may have changed any row")
		}
	case *replication.ExecuteLoadQueryEvent:
		w.giveUp(message.Text("capture.load_data"))
	case *replication.TableMapEvent:
		if isTable(event, w.table) {
			w.mapped++
		}
	case *replication.RowsEvent:
		w.noteCascades(event)
		if isTable(event.Table, w.table) {
			w.noteKeys(event)
		}
		if event.Flags&replication.RowsEventStmtEndFlag != 0 {
			w.mapped = 0
		}
	}
	return nil
}

func (w *watch) noteCascades(event *replication.RowsEvent) {
	if w.hidden != "" && w.mayCascade(event) {
		w.giveUp(message.Text("capture.cascade_unknown", "table", event.Table.Table, "parent", w.hidden))
	}
	for _, c := range w.parents {
		if !isTable(event.Table, c.parent) {
			continue
		}
		cascades, at := c.onDelete && event.Type() == replication.EnumRowsEventTypeDelete, c.place-1
		for i := 1; c.onUpdate && updates(event) && i < len(event.Rows) && !cascades; i += 2 {
			cascades = at < 0 || at >= len(event.Rows[i]) ||
				!slices.Contains(event.SkippedColumns[i], at) && fmt.Sprint(event.Rows[i][at]) != fmt.Sprint(event.Rows[i-1][at])
		}
		if cascades {
			w.giveUp(message.Text("capture.cascade_unlogged", "table", c.parent.Name))
		}
	}
}

// mayCascade judges without knowing the foreign keys. MariaDB opens each table that a cascade can reach, once more if that is the changed one.
func (w *watch) mayCascade(event *replication.RowsEvent) bool {
	switch {
	case event.Type() == replication.EnumRowsEventTypeInsert:
		return false
	case w.flavor != gomysql.MariaDBFlavor:
		return true
	case isTable(event.Table, w.table):
		return w.mapped > 1
	}
	return w.mapped > 0
}

// updates tells whether the rows come in pairs, before and after. A partial JSON update has no type of its own.
func updates(event *replication.RowsEvent) bool {
	return event.Type() != replication.EnumRowsEventTypeInsert && event.Type() != replication.EnumRowsEventTypeDelete
}

func (w *watch) noteKeys(event *replication.RowsEvent) {
	key := make([][]byte, len(w.key))
	for n, row := range event.Rows {
		for i, c := range w.key {
			at := c.place - 1
			// A minimal image leaves out of an update's second half what did not change.
			skipped := slices.Contains(event.SkippedColumns[n], at)
			if skipped && updates(event) && n%2 == 1 {
				continue
			}
			known := !skipped && len(row) >= w.columns[len(w.columns)-1].place
			if known {
				key[i], known = w.spell(c, row[at])
			}
			if !known {
				w.giveUp(message.Text("capture.key_unreadable", "column", c.Name))
				return
			}
		}
		w.add(key)
	}
}

// spell gives a logged value the text that a SELECT would. The log has bare bits and bytes; the catalogue says what they mean.
func (w *watch) spell(c Column, value any) (text []byte, known bool) {
	if raw, ok := value.([]byte); ok {
		value = string(raw)
	}
	spelt := fmt.Sprint(value)
	switch {
	case value == nil:
		return nil, true
	case c.kind == coltype.Int && c.unsigned && strings.HasPrefix(spelt, "-"):
		bits := map[string]int{"tinyint": 8, "smallint": 16, "mediumint": 24, "int": 32, "bigint": 64}[c.base]
		n, err := strconv.ParseInt(spelt, 10, 64)
		return strconv.AppendUint(nil, uint64(n)<<(64-bits)>>(64-bits), 10), err == nil
	case c.kind.Exact() && c.base != "bit" || c.kind.Temporal():
		err := (&cell{typeClass: c.typeClass, offset: w.db.offset, into: &text}).Scan(spelt)
		return text, err == nil
	case c.base == "binary" || c.base == "varbinary":
		if c.base == "binary" { // the log drops the padding
			spelt += strings.Repeat("\x00", max(0, c.size-len(spelt)))
		}
		return hex.AppendEncode([]byte{}, []byte(spelt)), true
	case strings.HasSuffix(c.base, "char") || strings.HasSuffix(c.base, "text"):
		charset, _, _ := strings.Cut(c.collation, "_")
		if strings.HasPrefix(charset, "utf8") {
			return append([]byte{}, spelt...), true
		}
		if encoding, err := htmlindex.Get(charset); err == nil && !strings.HasPrefix(charset, "utf") {
			decoded, err := encoding.NewDecoder().String(spelt)
			return append([]byte{}, decoded...), err == nil
		}
	}
	return nil, false
}
