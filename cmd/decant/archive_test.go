package main

import (
	"path/filepath"
	"testing"
)

func TestArchivingAsAnOperator(t *testing.T) {
	t.Parallel()
	for name, key := range map[string]string{"keyed": "key: id\n", "keyless": ""} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			u := newOperator(t, files{"feeds/orders.yaml": orders + key, "inbox/a.csv": header + "1,2001-01-31,1\n2,2001-02-01,2\n3,2200-01-01,4\n"})
			u.does("run")
			due := []string{"orders dw 2001-01 1", "orders dw 2001-02 1"}
			u.does("archive", "run", "--dry-run").has("feed layer month rows", due...)
			u.does("archive", "list").has("key")
			archived := u.does("archive", "run").has("feed layer month rows", due...).rows("key")
			u.does("sql", "SELECT id FROM orders").has("id", "3").says("2001-01 to 2001-02 are archived")
			u.does("reconcile", "orders").has("key.id reason", "1 archived", "2 archived")
			u.does("doctor")

			restore := []string{"archive", "restore", "orders", "--from", "2001-02-10", "--to", "2001-03"}
			u.exits(exitUsage, append(restore, "--hold", "soon")...).says("--hold")
			u.does(restore...).has("month rows", "2001-02 1")
			u.does(restore...).has("month rows", "2001-02 0")
			u.does("archive", "run").has("month")
			u.does("archive", "rebuild").has("month status", "2001-01 archived", "2001-02 restored")
			u.does("archive", "verify").has("status", "ok", "ok")
			u.Remove(filepath.Join(".decant/archive", archived[0]))
			u.exits(exitFailed, "archive", "verify", "orders").has("status", "missing", "ok")
			u.exits(exitFailed, "archive", "restore", "orders", "--from", "2001-01", "--to", "2001-01").says(archived[0])
			u.sees("SELECT id FROM orders ORDER BY id", "id", "2", "3")
		})
	}
}

func TestRetentionIsCheckedAsItIsTyped(t *testing.T) {
	t.Parallel()
	u := newOperator(t, files{"feeds/orders.yaml": orders})
	for retention, message := range map[string]string{"{dw: 5}": "5y", "{ods_err: 1m}": "1mo", "{lock: forever}": "needs an end", "{backups: 1d}": "decant.yaml"} {
		u.Write(files{"feeds/orders.yaml": orders + "retention: " + retention})
		u.exits(exitUsage, "validate").says("orders.yaml:7", message)
	}
}
