package console

import (
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/decant-etl/decant/internal/operate/access"
	"github.com/decant-etl/decant/internal/project"
)

// quoted finds the first group of a pattern in the files that match any of some globs.
func quoted(t *testing.T, pattern string, globs ...string) (found []string) {
	t.Helper()
	for _, glob := range globs {
		files, _ := filepath.Glob(glob)
		for _, file := range files {
			text, err := os.ReadFile(file)
			if err != nil {
				t.Fatal(err)
			}
			for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(string(text), -1) {
				found = append(found, match[1])
			}
		}
	}
	if found == nil {
		t.Fatalf("%s is nowhere in %s", pattern, globs)
	}
	return found
}

func TestBothLanguagesHaveEveryPhrase(t *testing.T) {
	chinese, verbs := chinese().phrases, regexp.MustCompile(`%.`)
	used := slices.Concat(quoted(t, `[{(]t "([^"]*)"`, "pages/*"), quoted(t, `\.t\("([^"]*)"`, "*.go"))
	for _, phrase := range used {
		if chinese[phrase] == "" || !slices.Equal(verbs.FindAllString(phrase, -1), verbs.FindAllString(chinese[phrase], -1)) {
			t.Errorf("%q is %q in Chinese", phrase, chinese[phrase])
		}
	}
	for phrase := range maps.Keys(chinese) {
		if !slices.Contains(used, phrase) {
			t.Errorf("%q is translated, but not used", phrase)
		}
	}
}

func TestBothLanguagesHaveEveryTerm(t *testing.T) {
	names := slices.Concat(access.Roles, project.Grains, periods, comparisonSuffixes,
		quoted(t, `\s(?:Status|State|Kind|StepKind|Mode)\s+= "([^"]+)"`, "../../../internal/store/control/*.go", "../../../internal/operate/status/*.go", "../../../internal/project/*.go"),
		quoted(t, `\s(?:Class|State|state)[A-GI-Z]\w+\s+= "([^"]+)"`, "../../../internal/feed/feedtable/*.go", "../../../layers/rejects/*.go"),
		quoted(t, `\{"(\w+)", add\w+\}`, "../../routes.go"),
		quoted(t, `\{(?:term|template "state") "([^"]+)"`, "pages/*"),
		strings.Split(strings.Join(quoted(t, `terms "\w+" \(list "([^)]+)"\)`, "pages/*"), `" "`), `" "`))
	for _, folder := range project.Folders {
		names = append(names, folder+"/")
	}
	isHan := func(r rune) bool { return unicode.Is(unicode.Han, r) }
	for _, name := range names {
		if english, chinese := english.term(name), chinese().term(name); !strings.ContainsFunc(chinese, isHan) {
			t.Errorf("the term %q is %q and %q", name, english, chinese)
		}
	}
}

func TestThousandsArePartedWithoutLosingADigit(t *testing.T) {
	for digits, want := range map[string]string{
		"0": "0", "-123": "-123", "-1234.50": "-1,234.50", "123456": "123,456", "1e+21": "1e+21",
		"12345678901234567890.123456": "12,345,678,901,234,567,890.123456",
	} {
		if got := grouped(digits); got != want {
			t.Errorf("%s is shown as %s, want %s", digits, got, want)
		}
	}
}
