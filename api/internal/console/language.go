package console

import (
	"cmp"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/dustin/go-humanize"
	"go.yaml.in/yaml/v3"
	tags "golang.org/x/text/language"
)

const languageCookie = "decant_language"

// language spells the console's words. A phrase goes by its English text, and a term by the name that the code gives it.
type language struct {
	tag            string
	phrases, terms map[string]string
}

// languages has English and then Chinese, in the order of spoken.
var (
	spoken    = tags.NewMatcher([]tags.Tag{tags.English, tags.SimplifiedChinese})
	languages = sync.OnceValue(func() [2]*language {
		both := [2]*language{{tag: "en", terms: map[string]string{}}, {tag: "zh-CN", terms: map[string]string{}}}
		both[1].phrases = readWords[string]("zh.yaml", "zh_setup.yaml", "zh_plan.yaml", "zh_quality.yaml", "zh_models.yaml", "zh_reports.yaml")
		for name, spellings := range readWords[[2]string]("terms.yaml") {
			both[0].terms[name], both[1].terms[name] = spellings[0], spellings[1]
		}
		return both
	})
)

func readWords[T string | [2]string](files ...string) map[string]T {
	words := map[string]T{}
	for _, file := range files {
		text, err := embedded.ReadFile("words/" + file)
		if err = cmp.Or(err, yaml.Unmarshal(text, &words)); err != nil {
			panic(err) // the files are part of the binary
		}
	}
	return words
}

// chooseLanguage goes by the address, then by the last choice, and then by the browser.
func (r *request) chooseLanguage() {
	_, at := tags.MatchStrings(spoken, r.query.Get("lang"), r.cookie(languageCookie), r.Header.Get("Accept-Language"))
	r.language = languages()[at]
	if r.query.Has("lang") {
		r.setCookie(languageCookie, r.tag, 365*24*time.Hour)
	}
}

// spoken is the language as the catalogue of messages knows it.
func (l *language) spoken() tags.Tag {
	if l == languages()[0] {
		return tags.English
	}
	return tags.Chinese
}

// t translates a phrase, and fills it in as Sprintf does.
func (l *language) t(phrase string, args ...any) string {
	return fmt.Sprintf(cmp.Or(l.phrases[phrase], phrase), args...)
}

// term spells a state, a class or the like. One that is not the console's own stays as it is.
func (l *language) term(name string) string { return cmp.Or(l.terms[name], name) }

func (l *language) ago(t *time.Time) string {
	if t == nil {
		return l.t("never")
	}
	switch since := time.Since(*t); {
	case since < time.Minute:
		return l.t("just now")
	case since < time.Hour:
		return l.t("%v min ago", int(since.Minutes()))
	case since < 48*time.Hour:
		return l.t("%v h ago", int(since.Hours()))
	default:
		return l.t("%v days ago", int(since.Hours()/24))
	}
}

func (l *language) lasted(seconds float64) string {
	switch whole := int(seconds); {
	case seconds < 60:
		return l.t("%v s", humanize.FtoaWithDigits(seconds, 2))
	case seconds < 3600:
		return l.t("%v min %v s", whole/60, whole%60)
	default:
		return l.t("%v h %v min", whole/3600, whole%3600/60)
	}
}

// between is how long something took, or has taken so far.
func (l *language) between(start, end *time.Time) string {
	if start == nil {
		return ""
	}
	return l.lasted(cmp.Or(end, new(time.Now())).Sub(*start).Truncate(time.Second).Seconds())
}

func when(t *time.Time) string {
	if t == nil {
		return "–"
	}
	return t.Format(time.DateTime)
}

func count(n int64) string { return humanize.Comma(n) }

// grouped parts the thousands of a number's exact digits.
func grouped(digits string) string {
	start, end := len(digits)-len(strings.TrimLeft(digits, "+-")), strings.IndexAny(digits+".", ".eE")
	for at := end - 3; at > start; at -= 3 {
		digits = digits[:at] + "," + digits[at:]
	}
	return digits
}
