package project

import (
	"fmt"
	"strings"
	"testing"
)

func TestANameIsSuggestedOnlyWhenItIsNear(t *testing.T) {
	valid := []string{"api", "key", "id", "separator", "skip_last", "max_rejects", "金额_元", "encoding", "sheet"}
	for typed, want := range map[string]string{
		"kye": "key", "KEY": "key", "ｋｅｙ": "key", "idd": "id", "seperator": "separator", "sep": "separator", "skiplast": "skip_last",
		"rejects": "max_rejects", "金额": "金额_元", "encode": "encoding", "sheet_name": "sheet",
		"escape": "", "x": "", "delimiter": "", "charset": "", "城市": "", "": "",
	} {
		if got, near := Nearest(typed, valid); got != want || near != (want != "") {
			t.Errorf("%q: got %q, want %q", typed, got, want)
		}
	}
}

func TestWithoutANearNameTheValidOnesAreListed(t *testing.T) {
	if got, want := UnknownName("noun.key", "escape", []string{"api", "files"}).Error(), `unknown key "escape"; choose from "api", "files"`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	var many []string
	for i := range 100 {
		many = append(many, fmt.Sprint("table", i))
	}
	if got := UnknownName("noun.table", "x", many).Error(); !strings.HasSuffix(got, `"table79", and 20 more`) {
		t.Errorf("got %s", got)
	}
}
