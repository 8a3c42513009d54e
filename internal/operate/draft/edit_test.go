package draft

import (
	"reflect"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
)

type settings struct{ Connections map[string]map[string]string }

func decoded[T settings | job](t *testing.T, text string, err error) (value T) {
	t.Helper()
	if err == nil {
		err = yaml.Unmarshal([]byte(text), &value)
	}
	if err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	return value
}

func TestSetKeepsTextAsText(t *testing.T) {
	for _, before := range []string{"", "# only a comment\n", "connections:\n", "connections: {erp: {url: 1}}"} {
		for _, value := range []string{"no", "007", "null", "a: b # c", "*x", "${URL}", "two\nlines", ""} {
			text, err := Set(before, value, "connections", "erp", "url")
			if got := decoded[settings](t, text, err).Connections["erp"]; !reflect.DeepEqual(got, map[string]string{"url": value}) {
				t.Errorf("%q in %q reads back as %q", value, before, got)
			}
		}
	}
}

func TestSetLosesNothingElse(t *testing.T) {
	const before = "# the plant\nconnections:\n  erp: &erp {url: a, user: etl} # main\n  copy: *erp\n"
	text, err := Set(before, "b", "connections", "copy", "url")
	want := map[string]map[string]string{"erp": {"url": "a", "user": "etl"}, "copy": {"url": "b", "user": "etl"}}
	if got := decoded[settings](t, text, err).Connections; !reflect.DeepEqual(got, want) || !strings.Contains(text, "# the plant") || !strings.Contains(text, "# main") {
		t.Errorf("got\n%s", text)
	}
}

func TestATextThatIsNoMappingIsRefused(t *testing.T) {
	for _, text := range []string{"- a", "words", "a: [b"} {
		if changed, err := Set(text, "x", "key"); err == nil {
			t.Errorf("%q became %q", text, changed)
		}
	}
}

type job struct {
	Steps []struct {
		Name, Check string
		Load, After []string
	}
}

func TestAStepKeepsItsPunctuation(t *testing.T) {
	const query = `SELECT count() > 0, '}' FROM "a" # b: c`
	text, err := AddStep("", Step{Kind: "load", Subject: "订单，stock, 2024"})
	if err == nil {
		text, err = AddStep(text, Step{Name: "yes", Kind: "check", Subject: query, After: []string{"load"}})
	}
	steps := decoded[job](t, text, err).Steps
	if len(steps) != 2 || strings.Join(steps[0].Load, "|") != "订单|stock|2024" || steps[1].Name != "yes" || steps[1].Check != query || len(steps[1].After) != 1 {
		t.Errorf("got\n%s", text)
	}
}
