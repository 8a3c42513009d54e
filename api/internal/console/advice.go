package console

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/decant-etl/decant/internal/base/message"
)

// command finds one that a sentence advises, with the spaces around it. Commands are spelled alike in every language.
var command = regexp.MustCompile("( ?)(?:(run |use |运行 ?)?`decant ([^`]+)`( ?)|\\bdecant ([a-z][^`;,；，。）)\\n]*))")

// withButtons puts the console's own controls in the place of the commands that they stand for. Any other command stays.
func (l *language) withButtons(text string) string {
	if !strings.Contains(text, "decant ") && !strings.Contains(text, "--") {
		return text
	}
	text = command.ReplaceAllStringFunc(text, func(found string) string {
		parts := command.FindStringSubmatch(found)
		before, verb, quoted, after, bare := parts[1], parts[2], parts[3], parts[4], parts[5]
		control, isPage := l.controlFor(quoted + bare)
		switch {
		case control == "":
			return found
		case verb == "" && bare == "":
		case isPage:
			control = l.t("open %v", control)
		default:
			control = l.t("use %v", control)
		}
		if l != english { // Chinese has spaces only around Latin letters
			return control
		}
		return before + control + after
	})
	return strings.NewReplacer("release --replace", l.t("a release with “%v”", l.t("Withdraw earlier files of the same names"))).Replace(text)
}

// ofAnyName matches a message whole, whatever batch or job it names.
func ofAnyName(text string) *regexp.Regexp {
	return regexp.MustCompile("^" + strings.ReplaceAll(regexp.QuoteMeta(text), "@", `\S+`) + "$")
}

var (
	heldAdvice      = sync.OnceValue(func() *regexp.Regexp { return ofAnyName(message.Text("status.advice_held", "batch", "@")) })
	failedJobAdvice = sync.OnceValue(func() *regexp.Regexp { return ofAnyName(message.Text("status.advice_job_logs", "job", "@")) })
	cutJobAdvice    = sync.OnceValue(func() *regexp.Regexp { return ofAnyName(message.Text("status.advice_resume", "job", "@")) })
)

// steps words anew the advice that is a row of commands, since a row of controls is no sentence. It is empty for any other text.
func (l *language) steps(text string) string {
	switch {
	case heldAdvice().MatchString(text):
		return l.t("Open the batch, and press “%v” or “%v”. Or fix the cause, and run it again.", l.t("Release"), l.t("Discard"))
	case failedJobAdvice().MatchString(text):
		return l.t("Open the job's last run, and read its log. Once the cause is fixed, press “%v” there.", l.t("Resume"))
	case cutJobAdvice().MatchString(text):
		return l.t("Open the job's last run, and press “%v”.", l.t("Resume"))
	}
	return ""
}

// controlFor is empty for a command that the console has nothing for.
func (l *language) controlFor(typed string) (control string, isPage bool) {
	page := func(name string) (string, bool) { return l.t("the page %v", name), true }
	button := func(label, name string) (string, bool) {
		return l.t("“%[1]v” on the page %[2]v", label, name), false
	}
	is := func(starts ...string) bool {
		return slices.ContainsFunc(starts, func(start string) bool { return strings.HasPrefix(typed+" ", start+" ") })
	}
	switch {
	case strings.Contains(typed, "--dry-run"):
	case is("run") && strings.Contains(typed, "--date"):
		return button(l.t("Load this day"), l.t("Calendar"))
	case is("run"):
		return button(l.t("Load now"), l.t("Today"))
	case is("load"):
		return l.t("“%v” on the batch's page, or “%v”,", l.t("Load again"), l.t("Upload")), false
	case is("model build"):
		return button(l.t("Build"), l.t("Models"))
	case is("reprocess") && strings.Contains(typed, "--stale"):
		return button(l.t("Mend"), l.t("Today"))
	case is("batches show"):
		return l.t("the batch's page"), true
	case is("batches"):
		return page(l.t("Batches"))
	case typed == "rejects export":
		return l.t("“%v”", l.t("Download the workbook")), false
	case is("rejects"):
		return page(l.t("Rejects"))
	case is("dict"):
		return page(l.t("Dictionaries"))
	case is("jobs resume"):
		return l.t("“%v” on the page of the job's last run", l.t("Resume")), false
	case is("jobs"):
		return page(l.t("Jobs"))
	case is("connections test"):
		return button(l.t("Test"), l.t("Connections"))
	case is("archive restore"):
		return button(l.t("Restore"), l.t("Archive"))
	case is("archive list"):
		return page(l.t("Archive"))
	case is("rebuild", "drop"):
		return button(l.term(strings.Fields(typed)[0]), l.t("Plan"))
	case is("approvals"):
		return page(l.t("Approvals"))
	case is("plan"):
		return page(l.t("Plan"))
	case is("token list"):
		return page(l.t("Tokens"))
	}
	return "", false
}
