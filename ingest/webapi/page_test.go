package webapi

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/decant-etl/decant/ingest/internal/poll"
	"github.com/decant-etl/decant/ingest/internal/web"
	"github.com/decant-etl/decant/ingest/pull"
	"github.com/decant-etl/decant/internal/project"
)

func TestOnlyALastPageEndsTheRun(t *testing.T) {
	for body, want := range map[string]string{
		`{"data": null, "errcode": 42001}`:                    `"errcode"`,
		`{"data": [], "success": false}`:                      `"success"`,
		`{"data": null, "code": 500, "msg": "busy"}`:          `500 at "code"`,
		`{"data": [], "code": "-1"}`:                          `-1 at "code"`,
		`{"data": [{}], "has_more": true}`:                    `"has_more"`,
		`{"data": [{}], "pageInfo": {"hasNextPage": true}}`:   `"pageInfo.hasNextPage"`,
		`{"data": [{"has_more": true}], "has_more": false}`:   "",
		`{"data": [], "code": 200, "errcode": 0, "ok": true}`: "",
		`{"data": [], "code": 20000, "status": "done"}`:       "",
	} {
		p, err := readPage(&web.Answer{Body: []byte(body)}, "data")
		if err == nil {
			err = p.checkComplete()
		}
		if (err == nil) != (want == "") || !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s gives %v, want a failure with %q", body, err, want)
		}
	}
}

func TestMoreMayWaitOnlyIfTheCursorLeadsToIt(t *testing.T) {
	feed := &project.Feed{Load: project.Append}
	feed.Source.API = "orders?since={cursor}"
	a := &api{settings: &feed.Source, cursor: []string{"id"}, poll: &poll.Poll{Request: pull.Request{Feed: feed}}}
	for records, fails := range map[string]bool{`{"id": 1}, {"id": 2}`: false, `{"id": 2}, {"id": 1}`: true, `{"id": 2}, {"id": 2}`: true} {
		p, err := readPage(&web.Answer{Header: http.Header{}, Body: []byte(`{"has_more": true, "data": [` + records + `]}`)}, "data")
		if err != nil {
			t.Fatal(err)
		}
		if _, err := a.after(p); (err != nil) != fails {
			t.Errorf("a page of %s gives %v", records, err)
		}
	}
}
