package main

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/decant-etl/decant/internal/testenv/servers"
)

var startOpenSearch = sharedServer(servers.OpenSearch)

// searchNode is the OpenSearch that the tests share.
type searchNode struct {
	t   *testing.T
	url string
}

func openSearch(t *testing.T) searchNode {
	t.Helper()
	started, err := startOpenSearch()
	must(t, err)
	return searchNode{t, started.URL}
}

func (n searchNode) ask(method, path, body string) (status int, answer string) {
	a, err := exchange(n.t, http.DefaultClient, method, n.url+path, body, "Content-Type", "application/json")
	if err != nil {
		return http.StatusBadGateway, err.Error()
	}
	return a.status, a.stdout
}

func (n searchNode) does(method, path, body string) string {
	n.t.Helper()
	status, answer := n.ask(method, path, body)
	if status/100 != 2 || strings.Contains(answer, `"errors":true`) {
		n.t.Errorf("%s %s: %d %.500s", method, path, status, answer)
	}
	return answer
}

func (n searchNode) creates(index string) {
	n.t.Helper()
	n.does("DELETE", "/"+index+"?ignore_unavailable=true", "")
	n.does("PUT", "/"+index, `{"settings": {"number_of_shards": 2, "number_of_replicas": 0},
		"mappings": {"dynamic": false, "properties": {"n": {"type": "long"}, "at": {"type": "date"}, "till": {"type": "keyword"}}}}`)
}

// stores writes the documents of these numbers, each under its number, with further fields.
func (n searchNode) stores(index string, from, to int, fields string) {
	n.t.Helper()
	var bulk bytes.Buffer
	for i := from; i <= to; i++ {
		fmt.Fprintf(&bulk, "{\"index\": {\"_id\": \"%d\"}}\n{\"n\": %[1]d, %s}\n", i, fields)
	}
	n.does("POST", "/"+index+"/_bulk?refresh=true", bulk.String())
}

// behind gives the address of a proxy that answers as the function does.
func (n searchNode) behind(answer func(method, path, body string) (int, string)) string {
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		status, text := answer(r.Method, r.URL.RequestURI(), string(body))
		w.WriteHeader(status)
		_, _ = io.WriteString(w, text)
	}))
	n.t.Cleanup(proxy.Close)
	return proxy.URL
}
