package notify

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/decant-etl/decant/internal/project"
)

func TestARefusalUnderStatus200IsNoDelivery(t *testing.T) {
	const plain, slack, wecom = project.PlainFormat, project.SlackFormat, project.WeComFormat
	for _, c := range []struct{ format, answer, refusal string }{
		{plain, `{"errcode":300001,"errmsg":"param error"}`, "300001 param error"},
		{slack, `{"errcode":"40008","errmsg":"invalid message type"}`, "40008 invalid message type"},
		{plain, `{"code":19002,"msg":"params error","data":{}}`, "19002 params error"},
		{plain, `{"code":-1,"message":"busy"}`, "-1 busy"},
		{slack, `{"ok":false,"error":"channel_not_found"}`, "channel_not_found"},
		{plain, `{"success":false}`, "refused"},
		{wecom, `{"errcode":45009,"errmsg":"api freq out of limit"}`, "45009"},
		{wecom, `<html>Log in</html>`, "not that of a wecom robot"},
		{wecom, `{"errcode":null}`, "not that of a wecom robot"},
		{wecom, `{"errcode":0,"errmsg":"ok"}`, ""},
		{plain, `{"code":1,"msg":"failed"}`, "1 failed"},
		{plain, `{"code":"InvalidToken"}`, "InvalidToken"},
		{plain, `{"status":"error"}`, "error"},
		{plain, `{"status":401}`, "401"},
		{plain, `{"error":"invalid token"}`, "invalid token"},
		{plain, `{"errors":[{"text":"no room"}]}`, "no room"},
		{plain, "\uFEFF" + `{"errcode":1}`, "message: 1"},
		{wecom, "\uFEFF" + `{"errcode":0}`, ""},
		{plain, `{"code":1,"msg":"发送成功"}`, ""},
		{plain, `{"code":0,"msg":"done","error":false,"errors":[]}`, ""},
		{plain, `{"status":"queued"}`, ""},
		{plain, `{"status":1}`, ""},
		{slack, `ok`, ""},
		{plain, ``, ""},
		{plain, `[1]`, ""},
		{plain, `{"code":0,"msg":"success"}`, ""},
		{plain, `{"code":200,"error":null}`, ""},
		{plain, `{"code":20000,"message":"Success"}`, ""},
		{plain, `{"code":1000,"success":true}`, ""},
	} {
		robot := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, c.answer) }))
		err := post(t.Context(), &url.URL{Scheme: "http", Host: robot.Listener.Addr().String()}, nil, c.format, Message{})
		robot.Close()
		if (err == nil) != (c.refusal == "") || !strings.Contains(fmt.Sprint(err), c.refusal) {
			t.Errorf("%s, answered %s: got %v, want the refusal %q", c.format, c.answer, err, c.refusal)
		}
	}
}
