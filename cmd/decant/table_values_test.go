package main

import (
	"net/url"
	"testing"

	"github.com/decant-etl/decant/internal/testenv"
)

func TestPostgresValuesArriveExactlyOrAreRejected(t *testing.T) {
	b := newBusiness(t, postgres)
	b.livesIn("Europe/Berlin")
	b.writes(`CREATE SCHEMA "Shop"`,
		`CREATE TABLE "Shop"."odd one" (id bigint PRIMARY KEY, "Net, ""€""" numeric(16, 2), wide numeric(38, 10), open numeric, ratio real,
			ok bool, day date, at timestamptz, raw bytea, tags int[], note text)`,
		`INSERT INTO "Shop"."odd one" VALUES (-9223372036854775808, 99999999999999.99, 1234567890123456789012345678.0123456789, 1.234, 0.1,
			true, '1900-01-01', '2024-10-27 01:30:00+00', '\x00ff', '{1,2}', E'a\tb\n\\N\\')`,
		`INSERT INTO "Shop"."odd one" (id, open) VALUES (1, 'NaN'), (2, 0.12345678901)`,
		`INSERT INTO "Shop"."odd one" (id, day, at) VALUES (3, 'infinity', NULL), (4, '2024-03-05 BC', NULL), (5, NULL, '9998-12-31')`)
	b.does("connections", "discover", "core").has("table kind", "Shop.odd one table")
	b.discovers("Shop.odd one")
	b.does("run").has("loaded rejected", "1 5")
	b.sees("SELECT * FROM Shop_odd_one", "id Net wide open ratio ok day at raw tags note",
		"-9223372036854775808 99999999999999.99 1234567890123456789012345678.0123456789 1.2340000000 0.1 true 1900-01-01 2024-10-27T02:30:00+01:00 00ff {1,2} a\tb\n\\N\\")
}

func TestMariaDBValuesArriveExactlyOrAreRejected(t *testing.T) {
	b := newBusiness(t, mariadb)
	b.livesIn("Europe/Berlin")
	b.writes("CREATE TABLE odd (id int unsigned PRIMARY KEY, big bigint unsigned, net decimal(16, 2), ratio float, flags bit(8), "+
		"day date, at timestamp(3) NULL, raw varbinary(9), size enum('S', 'L'), name varchar(9) CHARSET gbk)",
		"INSERT INTO odd VALUES (4294967295, 18446744073709551615, 99999999999999.99, 16777215, b'101', '1900-01-01', '2024-10-27 01:30:00.5', 0x00ff, 'L', '杭州')",
		"INSERT INTO odd (id, day, at) VALUES (1, '0000-00-00', NULL), (2, '2024-00-10', NULL), (3, NULL, 0)")
	b.discovers("odd")
	b.does("run").has("loaded rejected", "1 3")
	b.sees("SELECT * FROM odd", "id big net ratio flags day at raw size name",
		"4294967295 18446744073709551615 99999999999999.99 16777215 5 1900-01-01 2024-10-27T02:30:00.5+01:00 00ff L 杭州")
}

func TestSQLiteMayMixTypesInAColumn(t *testing.T) {
	b := newBusiness(t, sqlite)
	b.writes("CREATE TABLE odd (id integer PRIMARY KEY, n int, net decimal(9, 2), at datetime, note text)",
		`INSERT INTO odd VALUES (1, 9007199254740993, 0.1, '2024-03-05T10:00:00Z', 7), (2, '12', '1.50', '2024-03-05 10:00', NULL),
			(3, 'many', 1, NULL, NULL), (4, 1.5, 1, NULL, NULL), (5, 1, 0.1 + 0.2, NULL, NULL), (6, 1, 1, NULL, x'ff')`)
	b.discovers("odd")
	b.does("run").has("loaded rejected", "2 4")
	b.sees("SELECT * FROM odd ORDER BY id", "n net at note", "9007199254740993 0.10 2024-03-05T10:00:00Z 7", "12 1.50 2024-03-05T10:00:00Z null")
}

func TestClickHouseIsASource(t *testing.T) {
	u := newOperator(t, nil)
	address, err := url.Parse(testenv.Addresses(t).ClickHouse)
	must(t, err)
	_, stores := u.Open()
	writes := func(statements ...string) {
		must(t, stores.Warehouse.Exec(t.Context(), statements...))
	}
	table := "core_" + u.Name + ".odd"
	writes("CREATE DATABASE core_"+u.Name,
		"CREATE TABLE "+table+" (id UInt64, net Nullable(Decimal(16, 2)), at DateTime64(6, 'Asia/Tokyo'), tag LowCardinality(String)) ENGINE = MergeTree ORDER BY id",
		"INSERT INTO "+table+" SELECT 18446744073709551615, '99999999999999.99', '2024-03-05 10:00:00.123456', 'a'")
	t.Setenv("CORE_URL", address.String())
	u.Write(files{"decant.yaml": "connections: {core: {url: '${CORE_URL}'}}"})
	file := u.does("connections", "discover", "core", table).rows("file")[0]
	u.Write(files{"feeds/odd.yaml": "source: {connection: core, table: " + table + ", increment: {cursor: at}}\n" +
		"columns: [{name: id, type: decimal, scale: 0, precision: 38}, {name: net, type: decimal, scale: 2}, {name: at, type: datetime}]"})
	u.does("run").has("loaded", "1", "1")
	u.Remove(file)
	writes("INSERT INTO " + table + " SELECT 1, NULL, '2024-03-05 10:00:00.123457', 'b'")
	u.does("run").has("read", "1")
	u.sees("SELECT * FROM odd ORDER BY at", "id net at", "18446744073709551615 99999999999999.99 2024-03-05T01:00:00.123456Z", "1 null 2024-03-05T01:00:00.123457Z")
}
