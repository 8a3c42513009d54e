package message

import (
	"io/fs"
	"maps"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/language"
)

func TestChineseHasEveryMessageWithItsArguments(t *testing.T) {
	english, chinese := argumentsIn(t, "en"), argumentsIn(t, "zh")
	for code, names := range english {
		if own, found := chinese[code]; !found || !slices.Equal(own, names) {
			t.Errorf("%s needs a line in catalogue/zh with the arguments %q", code, names)
		}
	}
	for code := range chinese {
		if _, found := english[code]; !found {
			t.Errorf("%s is only in Chinese", code)
		}
	}
}

// Two codes may have one English text, and then either's Chinese will do.
func TestEveryMessageIsFoundAgainInItsText(t *testing.T) {
	arguments, wanted := argumentsIn(t, "en"), map[string][]string{}
	for _, p := range patterns() {
		var args []any
		for _, name := range arguments[string(p.code)] {
			args = append(args, name, map[bool]string{true: "7", false: "x_" + name}[name == "count"])
		}
		m := New(p.code, args...)
		text := m.Error()
		wanted[text] = append(wanted[text], m.In(language.Chinese))
	}
	for _, text := range slices.Sorted(maps.Keys(wanted)) {
		if got := Reword(text, language.Chinese); !slices.Contains(wanted[text], got) {
			t.Errorf("%s\n is %s\nwant %s", text, got, wanted[text])
		}
	}
	if files := must(fs.Glob(files, "catalogue/en/*")); len(wanted) < 10*len(files) {
		t.Errorf("only %d messages were tried", len(wanted))
	}
}

func TestRewordingLeavesNamesAndValuesAlone(t *testing.T) {
	for text, want := range map[string]string{
		`sales is held: 2 of 3 rows were rejected, and max_rejects is 10% (line 2, amount: not a number)`: `sales 已暂扣：3 行中有 2 行被拒，而 max_rejects 为 10%（第 2 行，amount：不是数字）`,
		`memo "x; not a number; y": does not match ^a; rank: a value is required`:                         `memo "x; not a number; y": 不符合 ^a; rank: 此项必填`,
		`feeds/a.yaml:3: unknown column "rank"; did you mean "share"?`:                                    `feeds/a.yaml:3: 未知的列 "rank"；是否应为 "share"？`,
		"in/a.csv: the file is empty: it has not even a header\ncheck: disk error":                        "in/a.csv: 文件为空，连表头也没有\ncheck: disk error",
		`shop: dictionary shops has no entry for this shop`:                                               `shop: 字典 shops 中没有此 shop 的条目`,
		`day "2026-13-05": not a number`:                                                                  `day "2026-13-05": 不是数字`,
		`ch "web": not one of "atm", "pos"; amount "x": not a number`:                                     `ch "web": 不在 "atm", "pos" 之中; amount "x": 不是数字`,
		`unknown feed or dictionary "a"; choose from "b"`:                                                 `未知的数据源或字典 "a"；可选 "b"`,
		`ClickHouse: Number of columns is wrong`:                                                          `ClickHouse: Number of columns is wrong`,
		`金额不能为负`:                                                                                          `金额不能为负`,
	} {
		if got := Reword(text, language.Chinese); got != want {
			t.Errorf("%s\n is %s\nwant %s", text, got, want)
		} else if Reword(text, language.English) != text {
			t.Errorf("%s changes in English", text)
		}
	}
	if long := Reword(strings.Repeat("a: not a number; ", 300), language.Chinese); strings.Count(long, "不是数字") != 300 {
		t.Errorf("a long text is %.200s", long)
	}
}

func TestALocaleOrAHeaderNamesTheLanguage(t *testing.T) {
	for wish, chinese := range map[string]bool{"zh_CN.UTF-8": true, "zh_TW.UTF-8": true, "zh-CN,zh;q=0.9,en;q=0.8": true, "en_US.UTF-8": false, "C.UTF-8": false, "": false, "de": false} {
		if got := Spoken(wish); (got == language.Chinese) != chinese {
			t.Errorf("%q gives %v", wish, got)
		}
	}
}
