package main

import "testing"

// Keys above all earlier ones are not searched for, so every way to hide an old key from that rule is tried.
func TestAKeyIsFoundHoweverTheKeysHaveRisen(t *testing.T) {
	t.Parallel()
	const feed = orders + "key: [id, day]\nmax_rejects: 100%\n"
	u := newOperator(t, files{"feeds/orders.yaml": feed, "inbox/1.csv": header + "9,2024-01-01,1\n-20,2024-01-01,1\n"})
	u.does("run")
	for _, step := range []struct{ file, rows, counts string }{
		{"inbox/2.csv", "1000,2024-01-01,1\n9,2024-01-02,1\n", "2 0"},
		{"inbox/3.csv", "1,2023-01-01,1\n", "1 0"},
		{"inbox/4.csv", "1000,2024-01-01,1\n9,2024-01-02,1\n-20,2024-01-01,1\n1001,2024-01-02,1\n", "1 3"},
	} {
		u.Write(files{step.file: header + step.rows})
		u.does("run").has("loaded duplicate", step.counts)
	}
	u.Write(files{"feeds/orders.yaml": feed + "load: replace\nmax_deletes: 100%", "only.csv": header + "2,2020-01-01,1\n"})
	u.does("undo", u.does("load", "orders", "only.csv").rows("id")[0])
	u.Write(files{"feeds/orders.yaml": feed, "inbox/5.csv": header + "1001,2024-01-02,1\n"})
	u.does("run").has("loaded duplicate", "0 1")
}
