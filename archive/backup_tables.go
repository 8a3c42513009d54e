package archive

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"strings"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// table is one of ClickHouse's in a backup.
type table struct {
	// ODS is false for a table of DW.
	ODS  bool   `json:"ods"`
	Name string `json:"name"`
	// Definition is what follows the name in CREATE TABLE.
	Definition string `json:"definition"`
	// Columns leaves out those that ClickHouse computes.
	Columns []string `json:"columns"`
	total
	// Bytes is its size on ClickHouse's disk.
	Bytes      int64                `json:"bytes"`
	Partitions map[string]partition `json:"partitions"`
}

func (t table) in(w *warehouse.Client) warehouse.Table {
	if t.ODS {
		return warehouse.Table{Database: w.ODS, Name: t.Name}
	}
	return warehouse.Table{Database: w.DW, Name: t.Name}
}

// shared tells whether the migrations make the table.
func (t table) shared() bool { return t.ODS && !strings.Contains(t.Name, "@") }

func (p pass) tables(ctx context.Context) (tables []table, err error) {
	w := p.stores.Warehouse
	query := fmt.Sprintf(`SELECT toBool(database = %[1]s), name, create_table_query, columns FROM system.tables JOIN (
			SELECT database, table AS name, groupArray(column) AS columns
			FROM (SELECT database, table, name AS column FROM system.columns WHERE database IN (%[1]s, %[2]s) AND default_kind IN ('', 'DEFAULT'))
			GROUP BY database, table
		) AS listed USING (database, name)
		WHERE database IN (%[1]s, %[2]s) AND engine IN ('MergeTree', 'Distributed') AND NOT endsWith(name, '@0@doomed') AND NOT (database = %[1]s AND name = 'schema_migrations') ORDER BY database, name`,
		warehouse.Text(w.ODS), warehouse.Text(w.DW))
	err = w.Each(ctx, query, nil, func(row warehouse.Row) error {
		var t table
		err := row.Scan(&t.ODS, &t.Name, &t.Definition, &t.Columns)
		if err == nil && strings.Contains(t.Definition, "ENGINE = Distributed(") {
			t.Definition, err = p.localDefinition(ctx, t.in(w))
		}
		_, rest, _ := strings.Cut(t.Definition, "(") // no name has one
		t.Definition = "(" + rest
		tables = append(tables, t)
		return err
	})
	return tables, err
}

var replicatedEngine = regexp.MustCompile(`ReplicatedMergeTree\([^)]*\)`)

// localDefinition is that of a sharded table on one server, so that a backup can be restored anywhere.
func (p pass) localDefinition(ctx context.Context, sharded warehouse.Table) (definition string, err error) {
	w := p.stores.Warehouse
	local, err := w.Local(ctx, sharded)
	if err != nil || local == sharded {
		return "", cmp.Or(err, message.Error("backup.cluster_missing", "table", sharded))
	}
	err = w.One(ctx, fmt.Sprintf("SELECT create_table_query FROM system.tables WHERE database = %s AND name = %s",
		warehouse.Text(local.Database), warehouse.Text(local.Name)), &definition)
	return replicatedEngine.ReplaceAllString(definition, "MergeTree"), err
}

// ownPrefix begins the names of this package's tables in STG. No feed's name can begin so.
const ownPrefix = "_backup_"

func frozen(w *warehouse.Client, index int) warehouse.Table {
	return warehouse.Table{Database: w.STG, Name: fmt.Sprint(ownPrefix, index)}
}

// freeze links the parts of each table into one that nothing changes. Only the rows of a sharded table are copied.
func (p pass) freeze(ctx context.Context) ([]table, error) {
	if err := p.dropFrozen(ctx); err != nil {
		return nil, err
	}
	tables, err := p.tables(ctx)
	w := p.stores.Warehouse
	for i := 0; i < len(tables) && err == nil; i++ {
		err = w.Exec(ctx, fmt.Sprintf("CREATE TABLE %s %s", frozen(w, i), tables[i].Definition),
			fmt.Sprintf("ALTER TABLE %s MODIFY SETTING max_bytes_to_merge_at_max_space_in_pool = 1", frozen(w, i)))
		if err == nil {
			err = w.Attach(ctx, tables[i].in(w), frozen(w, i))
		}
	}
	return tables, err
}

// dropFrozen drops this package's tables, also those of a killed pass.
func (a *Archiver) dropFrozen(ctx context.Context) error {
	w := a.stores.Warehouse
	names, err := w.Strings(ctx, fmt.Sprintf("SELECT name FROM system.tables WHERE database = %s AND startsWith(name, '%s')", warehouse.Text(w.STG), ownPrefix))
	for _, name := range names {
		if err == nil {
			err = w.Exec(ctx, warehouse.Drop(warehouse.Table{Database: w.STG, Name: name}))
		}
	}
	return err
}

func (t table) create(w *warehouse.Client) string {
	return fmt.Sprintf("CREATE TABLE IF NOT EXISTS %s %s", t.in(w), t.Definition)
}

// check demands that a restored table comes to its total, under this hash of a row.
func (t table) check(ctx context.Context, w *warehouse.Client, hash string) error {
	var got total
	err := w.One(ctx, fmt.Sprintf("SELECT toInt64(count()), sum(%s) FROM %s SETTINGS max_block_size = 8192", hash, t.in(w)), &got.Rows, &got.Checksum)
	if err == nil && got != t.total {
		return message.Error("backup.table_differs", "table", t.Name, "cause", errAltered)
	}
	return err
}
