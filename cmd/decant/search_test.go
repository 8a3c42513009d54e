package main

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
)

func indexProject(address, source, more string) files {
	return files{
		"decant.yaml": fmt.Sprintf("connections: {logs: {url: '%s'}}", address),
		"feeds/sales.yaml": "source: {connection: logs, " + source + "}\n" + more +
			"\ncolumns: [{name: n, type: int}, {name: id, from: _id, type: string}, {name: till, type: int, default: 0}]",
	}
}

const tenOClock = `"at": "2024-03-05T10:00:00.123Z"`

func TestAnIndexIsReadPastTenThousandEqualTimes(t *testing.T) {
	n := openSearch(t)
	n.creates("ties")
	n.stores("ties", 1, 10_001, tenOClock)
	n.stores("ties", -1, -1, `"till": "none"`)
	n.stores("ties", -2, -2, `"at": "2099-01-01"`)
	n.stores("ties", -3, -3, `"till": "99"`)
	u := newOperator(t, indexProject(n.url, "index: ties, where: 'NOT till:99', increment: {cursor: at, overlap: 1m}, cut_at: 300kB, every: 1s", ""))
	if batches := u.does("run").rows("status"); len(batches) != 2 {
		t.Errorf("batches %q, want two", batches)
	}
	const tally = "SELECT count() AS rows, uniqExact(id) AS ids FROM sales WHERE id = toString(n)"
	u.sees(tally, "rows ids", "10002 10002")
	u.does("run").has("read")

	n.stores("ties", 10_002, 10_002, tenOClock)
	n.stores("ties", 10_003, 10_003, `"at": "2024-03-05T09:59:30Z"`)
	n.stores("ties", 10_004, 10_004, `"at": "2024-03-05T11:00:00Z"`)
	u.does("run").has("id read loaded", "3 3 3")
	u.does("connections", "test").says("opensearch 3.", "from at 2024-03-05T10:59:00Z; documents: 3")
	u.does("rejects", "list").has("class values.till", "invalid none")
	u.does("undo", "3")
	s := u.serves()
	u.comesToSee(tally, "rows ids", "10005 10005")
	s.stop()
	if strings.Contains(n.does("GET", "/_search/point_in_time/_all", ""), "pit_id") {
		t.Error("a point in time was left open")
	}
}

func TestAnIndexIsReadAsItWasAtOnePointInTime(t *testing.T) {
	n := openSearch(t)
	n.creates("moving")
	n.stores("moving", 1, 5, tenOClock)
	var change sync.Once
	u := newOperator(t, indexProject(n.behind(func(method, path, body string) (int, string) {
		if strings.Contains(body, "search_after") {
			change.Do(func() {
				n.stores("moving", 6, 6, tenOClock)
				n.does("DELETE", "/moving/_doc/5?refresh=true", "")
			})
		}
		return n.ask(method, path, body)
	}), "index: moving, page_size: 2", "key: [id]\nload: sync"))
	u.does("run")
	u.sees(allSales, "n", "1 2 3 4 5")
	u.does("run").has("loaded unchanged deleted", "1 4 1")
	u.does("run").has("read")
	u.does("run", "sales", "--resnapshot").has("unchanged", "5")
	for source, message := range map[string]string{
		"index: absent":                            "no such index",
		"index: 'absent-*'":                        "no index matches",
		"index: moving, where: 'n:('":              "Failed to parse",
		"index: moving, increment: {cursor: ta}":   "no field of the index",
		"index: moving, increment: {cursor: till}": "it is keyword",
	} {
		u.Write(indexProject(n.url, source, "key: [id]"))
		u.exits(exitFailed, "run").says(message)
	}
}

func TestPartialResultsFailTheBatch(t *testing.T) {
	n := openSearch(t)
	for i, index := range []string{"part-a", "part-b"} {
		n.creates(index)
		n.stores(index, 3*i+1, 3*i+3, tenOClock)
	}
	var spoil atomic.Pointer[func(method, path, body string) (int, string)]
	u := newOperator(t, indexProject(n.behind(func(method, path, body string) (int, string) {
		if strings.Contains(body, "search_after") {
			return (*spoil.Load())(method, path, body)
		}
		return n.ask(method, path, body)
	}), "index: 'part-*', page_size: 2, increment: {cursor: n}", ""))
	rewritten := func(pattern, as string) {
		spoil.Store(new(func(method, path, body string) (int, string) {
			status, answer := n.ask(method, path, body)
			return status, regexp.MustCompile(pattern).ReplaceAllString(answer, as)
		}))
	}
	rewritten(`"timed_out":false`, `"timed_out":true`)
	u.exits(exitFailed, "run").has("status", "failed").says("timed out")
	rewritten(`"hits":\[.*\]`, `"hits":[]`)
	u.exits(exitFailed, "run").says("6 documents match, and 2 came")

	// The node answers 200 when a search fails on some shards only, as this one does where the field is a number.
	n.does("PUT", "/part-b/_mapping", `{"properties": {"odd": {"type": "long"}}}`)
	spoil.Store(new(func(method, path, body string) (int, string) {
		return n.ask(method, path, strings.Replace(body, `"bool":{`, `"bool": {"should": {"term": {"odd": "x"}}, `, 1))
	}))
	u.exits(exitFailed, "run").says("only 2 of 4 shards")
	spoil.Store(new(func(method, path, body string) (int, string) {
		n.ask("DELETE", "/part-b", "")
		return n.ask(method, path, body)
	}))
	u.exits(exitFailed, "run").says("part-b")
	u.sees(allSales, "n", "")
	u.does("run").has("loaded", "3")
	n.stores("part-a", 7, 7, tenOClock)
	u.does("run").has("read loaded", "1 1")
}

// No Elasticsearch is packaged. A proxy gives OpenSearch its version, and its documented routes for a point in time.
func TestOtherVersionsAreAskedInTheirOwnWords(t *testing.T) {
	n := openSearch(t)
	n.creates("versions")
	n.stores("versions", 1, 3, tenOClock)
	n.stores("versions", 4, 7, `"at": null`)
	posing := func(version string, requests, answers *strings.Replacer) *operator {
		return newOperator(t, indexProject(n.behind(func(method, path, body string) (int, string) {
			if path == "/" {
				return http.StatusOK, `{"version": {` + version + `}}`
			}
			status, answer := n.ask(method, requests.Replace(path), requests.Replace(body))
			if status/100 != 2 {
				t.Errorf("%s %s %s: %s", method, path, body, answer)
			} else if path != "/_search" {
				answer = answers.Replace(answer)
			}
			return status, answer
		}), "index: versions, page_size: 2, increment: {cursor: at}", ""))
	}
	same := strings.NewReplacer()
	posing(`"number": "2.19.1", "distribution": "opensearch"`, strings.NewReplacer("_shard_doc", "unknown"), same).does("run").has("loaded", "7")
	posing(`"number": "8.15.0"`, strings.NewReplacer("/_pit", "/_search/point_in_time", "point_in_time", "unknown", `{"id": `, `{"pit_id": `),
		strings.NewReplacer(`"pit_id"`, `"id"`)).does("run").has("loaded", "7")
	posing(`"number": "7.10.2"`, same, same).exits(exitFailed, "run").says("needs Elasticsearch 7.12")
}

func TestAnAccountNeedNotSeeTheVersion(t *testing.T) {
	t.Parallel()
	n := openSearch(t)
	n.creates("hidden")
	n.stores("hidden", 1, 3, tenOClock)
	n.stores("hidden", 4, 5, `"at": null`)
	// The real server answers all but the root, also the requests that it does not know.
	asking := func(requests, answers *strings.Replacer) (*operator, *atomic.Bool) {
		byID := new(atomic.Bool)
		return newOperator(t, indexProject(n.behind(func(method, path, body string) (int, string) {
			if path == "/" {
				return http.StatusForbidden, `{"error": {"type": "security_exception", "reason": "action [cluster:monitor/main] is unauthorized"}}`
			}
			byID.CompareAndSwap(false, strings.Contains(body, `"_id"`))
			status, answer := n.ask(method, requests.Replace(path), requests.Replace(body))
			if path != "/_search" {
				answer = answers.Replace(answer)
			}
			return status, answer
		}), "index: hidden, page_size: 2, increment: {cursor: at}", "")), byID
	}
	same := strings.NewReplacer()
	u, byID := asking(same, same)
	if u.does("run").has("loaded", "5"); byID.Load() {
		t.Error("a server that has _shard_doc was made to sort by _id")
	}
	u.does("connections", "test").says("does not tell this account its version")
	u, _ = asking(strings.NewReplacer("_shard_doc", "unknown"), same)
	u.does("connections", "test").says("documents: 5")
	u, _ = asking(strings.NewReplacer("/_pit", "/_search/point_in_time", "point_in_time", "unknown", `{"id": `, `{"pit_id": `), strings.NewReplacer(`"pit_id"`, `"id"`))
	u.does("connections", "test").says("documents: 5")
	u, _ = asking(strings.NewReplacer("point_in_time", "unknown"), same)
	u.exits(exitFailed, "run").says("needs Elasticsearch 7.12 or OpenSearch 2.4")
}
