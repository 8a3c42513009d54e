package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// lastBatch is the number of a feed's newest.
func (u *operator) lastBatch(feed string) string {
	u.t.Helper()
	last := ""
	for _, id := range u.does("batches", feed).rows("id") {
		if len(id) > len(last) || len(id) == len(last) && id > last {
			last = id
		}
	}
	return last
}

func TestDiscardingAnUploadPutsBackWhatItReplaced(t *testing.T) {
	t.Parallel()
	shops := func(n int) (text string) {
		for i := range n {
			text += fmt.Sprintf("s%d,1\n", i)
		}
		return "shop,floor\n" + text
	}
	u := newOperator(t, files{
		"decant.yaml":             "api: {rate: 10000}",
		"dictionaries/shops.yaml": workshop["dictionaries/shops.yaml"], "reference/shops.csv": shops(21),
		"feeds/stock.yaml": workshop["feeds/stock.yaml"], "stock/all.csv": workshop["stock/all.csv"],
	})
	u.does("run")
	v := u.logsIn(u.servesWhenReady(), "li", "--role operator")
	holds := func(feed, file string) string {
		t.Helper()
		v.posts("/upload/send?feed="+feed, "replace", "on", "file", file).says("Held")
		return u.lastBatch(feed)
	}
	has := func(path, want string) {
		t.Helper()
		if got := u.read(path); got != want {
			t.Errorf("%s has %q, want %q", path, got, want)
		}
	}
	copies := func(want int) {
		t.Helper()
		found, _ := filepath.Glob(filepath.Join(u.Dir, ".decant/replaced/*/*"))
		beside, _ := filepath.Glob(filepath.Join(u.Dir, "*/.upload-*"))
		if len(found) != want || beside != nil {
			t.Fatalf("the copies are %v and %v, want %d", found, beside, want)
		}
		for _, path := range found {
			if content, _ := os.ReadFile(path); !strings.HasPrefix(string(content), "age-encryption.org") {
				t.Errorf("%s is not encrypted", path)
			}
		}
	}

	t.Log("of two held uploads in a row, the file before both comes back")
	holds("shops", "shops.csv\n"+shops(5))
	held := holds("shops", "shops.csv\n"+shops(6))
	copies(1)
	v.posts("/batches/" + held + "/discard").says("is back in place").hides(`id="reload"`)
	has("reference/shops.csv", shops(21))
	copies(0)
	u.does("dict", "set", "shops", "shop=s20", "floor=2").has("status loaded", "published 1")

	t.Log("the command does the same, but never overwrites a newer file")
	u.does("batches", "discard", holds("stock", "all.csv\nitem\nnail\n"))
	has("stock/all.csv", workshop["stock/all.csv"])
	u.does("run", "stock").has("id")
	held = holds("stock", "all.csv\nitem\nbolt\n")
	u.Write(files{"stock/all.csv": "item\nnail\nscrew\nbolt\nnut\n"})
	u.does("batches", "discard", held)
	has("stock/all.csv", "item\nnail\nscrew\nbolt\nnut\n")
	copies(0)

	t.Log("a release keeps the upload, and no copy")
	u.does("batches", "release", holds("stock", "all.csv\nitem\nscrew\n"))
	has("stock/all.csv", "item\nscrew\n")
	copies(0)
}

func TestTheConsoleOffersAndAdvisesOnlyWhatCanWork(t *testing.T) {
	t.Parallel()
	u := newOperator(t, files{
		"decant.yaml":      "api: {rate: 10000}",
		"feeds/sales.yaml": "source: {files: inbox/*.csv}\ncolumns: [{name: id, type: int}, {name: shop, type: string}]\nmax_rejects: 50%",
		"inbox/1.csv":      "id,shop\n1,a\n2,a\nx,a\n",
	})
	u.does("run")
	s := u.servesWhenReady()
	v := u.logsIn(s, "wang", "--role admin")
	first := "/batches/" + u.lastBatch("sales")
	v.posts(first + "/undo").says(`id="reload"`)
	v.posts(first + "/reload").says("2 loaded").hides(`id="reload"`)

	const withdraw = "Withdraw earlier files"
	v.posts("/upload/send?feed=sales", "file", "2.csv\nid,shop\ny,a\n").says("Held")
	held := "/batches/" + u.lastBatch("sales")
	v.opens(held).says(`id="release"`).hides(withdraw)
	v.opens("/").says("press “Release” or “Discard”")
	u.logsIn(s, "zhao", "--role operator --scope shop=a").opens("/").says("an operator without a scope").hides("Release", "Discard")
	v.posts(held + "/discard").says(`id="reload"`)
	v.posts("/upload/send?feed=sales", "replace", "on", "file", "1.csv\nid,shop\n3,a\n").says("Held")
	v.opens("/batches/" + u.lastBatch("sales")).says(withdraw)

	export := v.opens("/rejects?feed=sales&format=csv&lang=zh-CN").stdout
	v.posts("/rejects/upload", "feed", "sales", "file", "修正.csv\n"+export).says("修正.csv 缺少表头", "“下载工作簿”").hides("rejects export", "worksheet.csv", "header lacks")
	v.opens("/?lang=en")
	v.posts("/users/save?edit=wang", "name", "wang", "roles", "operator").says("cannot take the role admin from yourself")
}
