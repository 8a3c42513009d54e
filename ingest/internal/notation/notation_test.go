package notation

import (
	"strings"
	"testing"
)

func TestSpellingsOfAPath(t *testing.T) {
	for path, want := range map[string]string{
		"data.items": "data|items", "/data/items/": "data|items", "$.data[].items[*]": "data|items", "/pm2.5/*": "pm2.5|*", "$": "",
	} {
		if got := strings.Join(Steps(path), "|"); got != want {
			t.Errorf("%s has the steps %s, want %s", path, got, want)
		}
	}
}
