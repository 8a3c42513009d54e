package notify

import (
	"cmp"
	"encoding/json"
	"net/http"
	"strconv"
	"strings"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project"
)

// answer has the fields in which chat robots refuse a message under the status 200. Their types differ from one service to the next.
type answer struct {
	// DingTalk and WeCom write errcode, Feishu code, and Slack ok.
	Errcode, Code, OK, Success  json.RawMessage
	Errmsg, Msg, Message, Error json.RawMessage
}

// refusal reads the answer whatever the format, since a channel that points at a robot may not say so.
func refusal(format string, body []byte) error {
	var a answer
	_ = json.Unmarshal(body, &a) // a webhook may answer anything
	errcode, text := textOf(a.Errcode), cmp.Or(textOf(a.Errmsg), textOf(a.Msg), textOf(a.Message), textOf(a.Error))
	if errcode == "" && (format == project.DingTalkFormat || format == project.WeComFormat) {
		return message.Error("notify.not_a_robot", "format", format)
	}
	// Receivers of their own making write 1 or 200 for success, or any code beside a word that says so.
	code, _ := strconv.Atoi(textOf(a.Code))
	verdict := cmp.Or(textOf(a.OK), textOf(a.Success))
	accepted := code >= 0 && code < http.StatusMultipleChoices || verdict == "true" || strings.EqualFold(text, "success") || strings.EqualFold(text, "ok")
	if accepted && cmp.Or(errcode, "0") == "0" && verdict != "false" {
		return nil
	}
	return message.Error("notify.robot_refused", "reason", strings.TrimSpace(cmp.Or(errcode, textOf(a.Code))+" "+text))
}

// textOf is a string's text, any other value as it is written, and empty for null.
func textOf(field json.RawMessage) (text string) {
	if json.Unmarshal(field, &text) != nil {
		return string(field)
	}
	return text
}
