package main

import (
	"fmt"
	"path/filepath"
	"runtime/debug"
	"testing"
)

func TestVersionNamesTheCommitOfEachKindOfInstall(t *testing.T) {
	t.Parallel()
	clone := func(modified string) []debug.BuildSetting {
		return []debug.BuildSetting{{Key: "vcs.revision", Value: "0a1b2c"}, {Key: "vcs.modified", Value: modified}}
	}
	for want, build := range map[string]debug.BuildInfo{
		"0a1b2c":       {Settings: clone("false")},
		"0a1b2c-dirty": {Settings: clone("true")},
		"0123456789ab": {Main: debug.Module{Version: "v0.0.0-20260102030405-0123456789ab"}},
		"v1.2.0":       {Main: debug.Module{Version: "v1.2.0"}},
		"unknown":      {Main: debug.Module{Version: "(devel)"}},
	} {
		if got := commitOf(&build); got != want {
			t.Errorf("commit = %q, want %q", got, want)
		}
	}
}

func TestVersionNamesTheStoreFormats(t *testing.T) {
	t.Parallel()
	postgres, _ := filepath.Glob("../../migrations/postgres/*.sql")
	clickhouse, _ := filepath.Glob("../../migrations/clickhouse/*.sql")
	newOperator(t, nil).does("version").has("postgres_format clickhouse_format", fmt.Sprint(len(postgres), len(clickhouse)))
}

func TestAStoreOfANewerDecantIsRefused(t *testing.T) {
	t.Parallel()
	for _, store := range []string{"postgres", "clickhouse"} {
		u := newOperator(t, files{"feeds/orders.yaml": orders})
		_, s := u.Open()
		if store == "postgres" {
			u.rewrites("UPDATE schema_migrations SET version = 999")
		} else {
			must(t, s.Warehouse.Exec(t.Context(), "INSERT INTO "+s.Warehouse.ODS+".schema_migrations VALUES (999, 0, toUnixTimestamp64Nano(now64(9)))"))
		}
		u.exits(exitFailed, "run").says(store, "newer Decant")
	}
}
