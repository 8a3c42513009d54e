package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"testing"
)

func TestSQLOnlyReadsPublishedRows(t *testing.T) {
	t.Parallel()
	u := newOperator(t, files{"feeds/orders.yaml": orders + "max_rejects: 100%", "secret.txt": "not for SQL"})
	u.sees(allOrders, orderCells)
	u.Write(files{"inbox/a.csv": header + "1,2024-01-01,1\n2,2024-01-01,x\n"})
	u.does("run")
	secret := filepath.Join(u.Dir, "secret.txt")
	for _, query := range []string{
		"INSERT INTO orders VALUES (2, '2024-01-01', 2)", "DROP TABLE orders", "SET readonly = 0", "SELECT 1; DROP TABLE orders",
		"SELECT file('" + secret + "')", "SELECT * FROM file('" + secret + "', LineAsString)", "SELECT arrayMap(file, ['" + secret + "'])",
		"SELECT * FROM orders INTO OUTFILE '" + secret + ".out'", "SELECT 1 SETTINGS readonly = 0",
		"SELECT * FROM " + u.Name + "_ods.rejects", "SELECT 1 WHERE 1 IN " + u.Name + "_ods.rejects", "SELECT * FROM merge('" + u.Name + "_ods', '')",
		"SELECT * FROM " + u.Name + "_dw.orders", "SELECT query FROM system.processes", "SHOW TABLES FROM " + u.Name + "_ods",
	} {
		if o := u.types("sql", query); o.status == exitDone || o.stdout != "" {
			t.Errorf("%s: exit %d\n%s", query, o.status, o.stdout)
		}
	}
	u.sees(allOrders, orderCells, "1 1.00")

	u.Write(files{"feeds/orders.yaml": orders + "rules: [{name: r, check: \"file('" + secret + "') != ''\"}]"})
	u.exits(exitUsage, "validate").says("feeds/orders.yaml:7", "file() is not allowed")
}

func TestSQLCannotReachTheNetwork(t *testing.T) {
	t.Parallel()
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a query reached the server") }))
	defer server.Close()
	u := newOperator(t, files{"feeds/orders.yaml": orders})
	for _, query := range []string{"SELECT * FROM url('%s', LineAsString)", "SELECT 1 WHERE 'a' IN url('%s', LineAsString)", "SELECT * FROM s3('%s/b/k', CSV)"} {
		u.exits(exitFailed, "sql", fmt.Sprintf(query, server.URL)).says("is not allowed")
	}
}
