package console

import (
	"cmp"
	"fmt"
	"io/fs"
	"strings"
	"sync"
	"time"

	"github.com/dustin/go-humanize"
	"go.yaml.in/yaml/v3"
	tags "golang.org/x/text/language"

	"github.com/decant-etl/decant/internal/base/message"
)

const languageCookie = "decant_language"

// language spells the console's words. A phrase goes by its English text, and a term by the name that the code gives it.
type language struct {
	tag     string
	spoken  tags.Tag
	phrases map[string]string
}

var (
	english = &language{tag: "en", spoken: tags.English}
	chinese = sync.OnceValue(func() *language {
		l := &language{tag: "zh-CN", spoken: tags.Chinese, phrases: map[string]string{}}
		files, _ := fs.Glob(embedded, "words/*.yaml") // the pattern is valid
		for _, file := range files {
			text, err := embedded.ReadFile(file)
			if err = cmp.Or(err, yaml.Unmarshal(text, &l.phrases)); err != nil {
				panic(err) // the files are part of the binary
			}
		}
		return l
	})
)

// chooseLanguage goes by the address, then by the last choice, and then by the browser.
func (r *request) chooseLanguage() {
	if r.language = english; message.Spoken(r.query.Get("lang"), r.cookie(languageCookie), r.Header.Get("Accept-Language")) != tags.English {
		r.language = chinese()
	}
	if r.query.Has("lang") {
		r.setCookie(languageCookie, r.tag, 365*24*time.Hour)
	}
}

// say gives Decant's own sentences, such as a reason or an error, in the language.
func (l *language) say(text string) string {
	return cmp.Or(l.steps(text), l.withButtons(message.Reword(text, l.spoken)))
}

// t translates a phrase, and fills it in as Sprintf does.
func (l *language) t(phrase string, args ...any) string {
	return fmt.Sprintf(cmp.Or(l.phrases[phrase], phrase), args...)
}

// term spells a state, a class or the like. One that is not the console's own stays as it is.
func (l *language) term(name string) string { return message.Term(name, l.spoken) }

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
