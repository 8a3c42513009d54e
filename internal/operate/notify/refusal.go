package notify

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project"
)

// answer has the fields in which chat robots refuse a message under the status 200. Their types differ from one service to the next.
type answer struct {
	// DingTalk and WeCom write errcode, Feishu code, and Slack ok.
	Errcode, Code, Status, OK, Success  json.RawMessage
	Errmsg, Msg, Message, Error, Errors json.RawMessage
}

// refusal reads the answer whatever the format, since a channel that points at a robot may not say so.
func refusal(format string, body []byte) error {
	var a answer
	_ = json.Unmarshal(bytes.TrimPrefix(body, []byte("\uFEFF")), &a) // a webhook may answer anything
	errcode, code, status := textOf(a.Errcode), textOf(a.Code), textOf(a.Status)
	if errcode == "" && (format == project.DingTalkFormat || format == project.WeComFormat) || code == "" && format == project.FeishuFormat {
		return message.Error("notify.not_a_robot", "format", format)
	}
	fault, verdict := cmp.Or(faultOf(a.Error), faultOf(a.Errors)), cmp.Or(textOf(a.OK), textOf(a.Success))
	text := cmp.Or(textOf(a.Errmsg), textOf(a.Msg), textOf(a.Message), fault)
	refused := cmp.Or(errcode, "0") != "0" || verdict == "false" || failure.MatchString(status)
	// Receivers of their own making write any code beside a word that says that all is well.
	praised := verdict == "true" || fault == "" && (success.MatchString(text) || success.MatchString(status))
	if !refused && (praised || fault == "" && (code == "" || goodCode.MatchString(code) || success.MatchString(code))) {
		return nil
	}
	return message.Error("notify.robot_refused", "reason", fmt.Sprintf("%.200s", strings.TrimSpace(cmp.Or(errcode, code, status)+" "+text)))
}

var (
	goodCode = regexp.MustCompile(`^(0+|2\d\d)$`)
	success  = regexp.MustCompile(`(?i)^(ok|success(ful)?|succeeded|accepted|sent|queued|(操作|请求|发送)?成功)[.!。！]?$`)
	failure  = regexp.MustCompile(`(?i)^(err|fail|false|invalid|denied|forbidden|unauthori|reject|refus|失败|错误|-\d|[45]\d\d$)`)
)

// faultOf is the text of a field for errors, or empty if it says that there is none.
func faultOf(field json.RawMessage) string {
	text := textOf(field)
	if slices.Contains([]string{"false", "0", "[]", "{}"}, strings.Join(strings.Fields(text), "")) || success.MatchString(text) {
		return ""
	}
	return text
}

// textOf is a string's text, any other value as it is written, and empty for null.
func textOf(field json.RawMessage) (text string) {
	if json.Unmarshal(field, &text) != nil {
		return string(field)
	}
	return text
}
