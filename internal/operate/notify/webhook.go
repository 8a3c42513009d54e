package notify

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"crypto/tls"
	"encoding/base64"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project"
)

// longestDetail leaves room for the rest within WeCom's 2,048 bytes.
const longestDetail = 1200

var (
	slackEscaper = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")
	// WeCom and Feishu make mentions and links of angle brackets, and have no way to escape them.
	robotEscaper = strings.NewReplacer("<", "＜", ">", "＞")
)

type slackMessage struct {
	Text     string `json:"text"`
	Markdown bool   `json:"mrkdwn"`
}

// robotMessage is the form that DingTalk's and WeCom's group robots share.
type robotMessage struct {
	Type string `json:"msgtype"`
	Text struct {
		Content string `json:"content"`
	} `json:"text"`
}

// feishuMessage has its signature in the body.
type feishuMessage struct {
	Timestamp string `json:"timestamp,omitempty"`
	Sign      string `json:"sign,omitempty"`
	Type      string `json:"msg_type"`
	Content   struct {
		Text string `json:"text"`
	} `json:"content"`
}

func signature(key, text string) string {
	mac := hmac.New(sha256.New, []byte(key))
	mac.Write([]byte(text))
	return base64.StdEncoding.EncodeToString(mac.Sum(nil))
}

func bodyOf(format, secret string, m Message) ([]byte, error) {
	if format == project.PlainFormat {
		return json.Marshal(m)
	}
	if len(m.Detail) > longestDetail {
		m.Detail = strings.ToValidUTF8(m.Detail[:longestDetail], "") + "…"
	}
	if format == project.SlackFormat {
		return json.Marshal(slackMessage{Text: slackEscaper.Replace(m.text())})
	}
	if format == project.FeishuFormat {
		robot := feishuMessage{Type: "text"}
		if robot.Content.Text = robotEscaper.Replace(m.text()); secret != "" {
			robot.Timestamp = strconv.FormatInt(m.At.Unix(), 10)
			robot.Sign = signature(robot.Timestamp+"\n"+secret, "")
		}
		return json.Marshal(robot)
	}
	robot := robotMessage{Type: "text"}
	robot.Text.Content = robotEscaper.Replace(m.text())
	return json.Marshal(robot)
}

func post(ctx context.Context, address *url.URL, secure *tls.Config, format string, m Message) error {
	secret, signed := address.User.Password()
	body, err := bodyOf(format, secret, m)
	if err != nil {
		return err
	}
	if signed && format == project.DingTalkFormat {
		stamp, query := strconv.FormatInt(m.At.UnixMilli(), 10), address.Query()
		query.Set("timestamp", stamp)
		query.Set("sign", signature(secret, stamp+"\n"+secret))
		address.RawQuery = query.Encode()
	}
	if format == project.DingTalkFormat || format == project.FeishuFormat {
		address.User = nil // a signing secret is never sent
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address.String(), bytes.NewReader(body))
	if err != nil {
		return errors.Unwrap(err)
	}
	request.Header.Set("Content-Type", "application/json")
	client := http.Client{
		Transport:     &http.Transport{Proxy: http.ProxyFromEnvironment, TLSClientConfig: secure, DisableKeepAlives: true},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	response, err := client.Do(request)
	if err != nil {
		return errors.Unwrap(err)
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode >= http.StatusMultipleChoices {
		return message.Error("notify.webhook_refused", "status", response.Status)
	}
	answer, err := io.ReadAll(io.LimitReader(response.Body, 1<<16))
	if err != nil {
		return message.Error("notify.answer_unreadable", "cause", err)
	}
	return refusal(format, answer)
}
