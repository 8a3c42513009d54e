package main

import (
	"net/http"
	"path/filepath"
	"strings"
	"testing"
)

func (a answer) text() string { return a.finds(`(?s)name="text"[^>]*>\n(.*?)</textarea>`) }

func (a answer) version() string { return a.finds(`name="version" value="(\w*)"`) }

func TestTheFeedEditorMatchesPreviewsAndSaves(t *testing.T) {
	u, s := newTown(t)
	v := u.logsIn(s, "me", "--role admin")
	const (
		at     = "?path=feeds/sales.yaml"
		sample = "new.csv\nID,day,shop,card,金额,till\n1,2024-03-01,a,6222020000001234,1.5,T1\n2,2024-03-01,gone,6222020000001234,2,T2\n"
	)
	opened, before := v.opens("/editor"+at), u.does("batches").stdout
	text := "# by the tills\n" + opened.text()
	v.posts("/editor/sample"+at, "text", text, "file", sample).is(http.StatusBadRequest).says("Not in the sample", "Add as till", `selected>ID</option>`)
	page := v.posts("/editor/match"+at, "text", text, "file", sample, "from.amount", "金额", "from.id", "id", "add", "till")
	page.is(http.StatusOK).says("622202******1234", ">1.50<", ">西湖<", ">T1<", ">gone</mark>", "from: 金额", "# by the tills")

	t.Log("the preview has changed nothing")
	u.sees("SELECT * FROM sales ORDER BY id", "amount till", "10.10 absent", "7777.00 absent")
	if u.does("batches").stdout != before || u.read("feeds/sales.yaml") != town["feeds/sales.yaml"] {
		t.Error("the preview left a batch or a file behind")
	}

	v.posts("/editor/save"+at, "text", text+"\nindex: [nothing]", "version", opened.version()).is(http.StatusUnprocessableEntity).says("feeds/sales.yaml:", "index: [nothing]")
	saved := v.posts("/editor/save"+at, "text", strings.ReplaceAll(page.text(), "\n", "\r\n"), "version", opened.version())
	saved.says("is saved")
	if u.read("feeds/sales.yaml") != page.text() {
		t.Errorf("the file is\n%s", u.read("feeds/sales.yaml"))
	}
	v.posts("/editor/save"+at, "text", text, "version", opened.version()).is(http.StatusConflict).says("has changed since")
	if earlier := v.opens("/editor" + at + "&earlier=1").text(); earlier != town["feeds/sales.yaml"] {
		t.Errorf("the first version is\n%s", earlier)
	}

	v.posts("/editor/sample?path=feeds/tills.yaml", "file", sample).is(http.StatusOK).says("files: inbox/tills/*.csv", "mask: card", ">T2<")
	v.posts("/editor/sample?path=feeds/tills.yaml", "file", "t_20240305.csv\ntill_id,n\nT1,1\n").is(http.StatusOK).says("inbox/tills/t_{yyyymmdd}.csv", ">2024-03-05<").hides("Not in the sample")
	const inFolders = `source: {files: "in/{yyyymmdd}/{branch}/t.csv"}
columns: [{name: till_id, type: string}, {name: branch, from: "{branch}", type: string}]
key: till_id
load: scd2`
	v.posts("/editor/sample?path=feeds/tills.yaml", "text", inFolders, "file", "t.csv\ntill_id,n\nT1,1\n").is(http.StatusOK).says(">T1<", ">sample<", ">2299-12-31<")
	v.posts("/editor/sample?path=dictionaries/tills.yaml", "file", "tills.csv\ntill_id,opened\nT1,2024-01-01\n").is(http.StatusOK).says("load: sync", ">T1<")
}

func TestAnAdminSetsUpAJobADictionaryAndAUser(t *testing.T) {
	t.Parallel()
	u, s := newTown(t)
	v := u.logsIn(s, "me", "--role admin")
	const at = "?path=jobs/late.yaml"
	text := v.posts("/editor/step"+at, "kind", "load", "subject", "sales", "step", "first", "schedule", "0 3 1 1 *").is(http.StatusOK).text()
	text = v.posts("/editor/step"+at, "text", text, "kind", "wait_file", "subject", "go.txt", "after", "first").is(http.StatusOK).text()
	v.posts("/editor/save"+at, "text", text).says("is saved")
	eventually(t, "the job is served", func() bool { return v.opens("/jobs/late").status == http.StatusOK })
	run := v.posts("/jobs/late/run").at
	shows := func(piece string) {
		eventually(t, "the run shows "+piece, func() bool { return strings.Contains(v.opens(run).stdout, piece) })
	}
	shows("<title>wait_file: Running</title>")
	v.posts(run + "/cancel")
	shows(">Resume</button>")
	u.Write(files{"go.txt": ""})
	v.posts(run + "/resume")
	shows("<title>wait_file: Succeeded</title>")

	v.posts("/dictionaries/shops/edit", "edit", "set", "cell.shop", "nowhere", "cell.district", "西湖").says("1 loaded")
	v.opens("/dictionaries/shops/history?key=nowhere").says("district = 西湖")
	unmatched := v.opens("/rejects?class=unmatched").finds(`name="picked" value="([^"]+)"`)
	v.posts("/rejects/replay", "picked", unmatched).says("1 loaded, 0 rejected")
	sheet := v.follows(v.opens("/rejects?where=id%3D4"), "Download the workbook")
	keepsAsText(t, sheet.stdout, "7777x")
	corrected := strings.Replace(v.opens("/worksheet?feed=sales&where=id%3D4&format=csv").stdout, ",7777x,", ",4,", 1)
	undone := v.posts("/rejects/upload", "feed", "sales", "file", "fixed.CSV\n"+corrected).finds(`href="(/batches/\d+)">Open the batch`)
	u.sees("SELECT amount FROM sales WHERE id IN (4, 5) ORDER BY id", "amount", "4.00", "7777.00")
	v.posts(undone + "/undo").says("Undone")
	u.sees("SELECT id FROM sales WHERE id IN (4, 5)", "id", "5")

	v.posts("/connections/add", "name", "second", "url", "sqlite:absent.db").says("is saved")
	v.posts("/connections/test", "connection", "second").says("second does not work")
	v.posts("/users/save", "name", "li", "password", "short", "roles", "regulator", "scope", "district = 西湖").is(http.StatusBadRequest).says("district = 西湖</textarea>")
	v.posts("/users/save", "name", "li", "password", "long enough", "roles", "regulator", "scope", "district = 西湖\r\n").says("li is saved")
	u.does("user", "list").has("name scope", `li {"district":["西湖"]}`, "me {}")
	v.opens("/audit?action=save").says("jobs/late.yaml", "decant.yaml", "save user")
}

func TestAnOperatorReleasesAHoldAndRestoresAMonth(t *testing.T) {
	t.Parallel()
	u := newOperator(t, files{
		"feeds/sales.yaml": "source: {files: inbox/*.csv}\ncolumns: [{name: day, type: date}, {name: amount, type: int}]\ntime: day\nretention: {dw: 1y}",
		"inbox/1.csv":      "day,amount\n2020-01-05,1\n2020-01-06,many\n",
	})
	u.exits(exitFailed, "run")
	s := u.servesWhenReady()
	v := u.logsIn(s, "me", "--role operator")
	held := v.follows(v.opens("/"), "Batch 1")
	held.says("Held", "Not published")
	v.follows(v.opens(held.finds(`href="([^"]*class=rejected[^"]*)"`)), "Line 3").says(`value="many"`)
	v.posts(held.at + "/release").says("1 loaded, 1 rejected")

	u.does("archive", "run")
	u.sees("SELECT amount FROM sales", "amount")
	v.opens("/archive").says("2020-01", "Archived")
	v.posts("/archive/restore", "feed", "sales", "from", "2020-01-01", "to", "2020-01-31").says("Months restored: 1. Rows that came back: 1.", "In DW until")
	u.sees("SELECT amount FROM sales", "amount", "1")
}

func TestAFormThatCannotBeReadNamesTheCause(t *testing.T) {
	u := newOperator(t, files{"feeds/orders.yaml": orders})
	v := u.logsIn(u.servesWhenReady(), "me", "--role admin")
	const editor = "/editor/sample?path=feeds/tills.yaml"
	v.sends(http.MethodPost, editor, "--cut\r\nContent-Disposition: form-data; name=text\r\n\r\nhalf a", "Content-Type", "multipart/form-data; boundary=cut").is(http.StatusBadRequest).says("did not arrive whole")
	v.posts(editor, "text", strings.Repeat("#", 11<<20)).is(http.StatusBadRequest).says("too large")
	t.Setenv("TMPDIR", filepath.Join(u.Dir, "absent"))
	v.posts(editor, "file", "small.csv\nid\n1\n").is(http.StatusServiceUnavailable).says("temporary folder")
	v.posts(editor, "file", "large.csv\nid\n"+strings.Repeat("1\n", 1<<20)).is(http.StatusServiceUnavailable).says("temporary folder")
	v.logs("absent/decant-spool")
}
