package console

import (
	"strings"
	"testing"

	"github.com/decant-etl/decant/internal/base/message"
)

func TestAdviceNamesTheButtonInBothLanguages(t *testing.T) {
	for _, c := range []struct{ text, english, chinese string }{
		{message.Text("status.advice_held", "batch", 7), "press “Release” or “Discard”", "请打开该批次，点击“放行”或“丢弃”"},
		{message.Text("status.advice_job_logs", "job", "nightly"), "press “Resume” there", "排除原因后，点击“从失败处继续”。"},
		{message.Text("status.advice_resume", "job", "nightly"), "press “Resume”", "点击“从失败处继续”。"},
		{message.Text("status.advice_run", "feed", "sales"), "fix the cause; use “Load now” on the page Today", "使用“今日概览”页面上的“"},
		{message.Text("load.skipped_unpublished", "batch", 7, "status", "undone"), "; “Load again” on the batch's page, or “Upload”, takes", "用批次页面上的“重新加载”按钮"},
		{message.Text("correction.not_the_workbook", "file", "a.xlsx", "columns", "_id"), "the workbook from “Download the workbook” can", "通过“下载工作簿”按钮得到"},
	} {
		if got := english.say(c.text); !strings.Contains(got, c.english) || strings.Contains(got, "decant") {
			t.Errorf("%q is said as %q", c.text, got)
		}
		if got := chinese().say(c.text); !strings.Contains(got, c.chinese) || strings.Contains(got, "decant") {
			t.Errorf("%q is said as %q", c.text, got)
		}
	}
}
